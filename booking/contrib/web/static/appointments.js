// The visitor's upcoming appointments, each with its link for their own calendar.

import { byId, drawEach, element, words } from "./dom.js";

export function drawAppointments(appointments) {
  byId("appointments").hidden = !appointments.length;
  drawEach(byId("appointments"), appointments, card);
}

function card({ id, starts_at, zone, about }) {
  const format = (parts) => inBusinessTime(new Date(starts_at), { ...parts, timeZone: zone });
  const day = format({ weekday: "short", day: "numeric", month: "short" });
  const time = format({ hour: "numeric", minute: "2-digit", hourCycle: words.hour_cycle });
  return element(
    "li",
    {},
    element(
      "div",
      {},
      element("time", { dateTime: starts_at }, `${day} · ${time}`),
      element("p", {}, about.join(" · ")),
    ),
    element(
      "a",
      { href: `page/appointment.ics?id=${id}`, ariaLabel: `${words.add_to_calendar}: ${day} ${time}` },
      words.add_to_calendar,
    ),
  );
}

function inBusinessTime(moment, parts) {
  try {
    return moment.toLocaleString(document.documentElement.lang, parts);
  } catch {
    return moment.toLocaleString(undefined, parts); // the locale is not one that browsers accept
  }
}
