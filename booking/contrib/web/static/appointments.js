// Upcoming appointments: two lines each, which open to what can be done with it.

import { byId, drawEach, element, words } from "./dom.js";
import { button } from "./options.js";

export const privateLink = (token, text) =>
  element("a", { href: `visit#${token}`, target: "_blank" }, text);

// `tokenOf` gives the private link's token where no cookie will fetch the calendar entry.
export function drawAppointments(appointments, choose, tokenOf) {
  byId("appointments").hidden = !appointments.length;
  drawEach(byId("appointments"), appointments, (appointment) => {
    const { starts_at, about, buttons, link, note } = appointment;
    const summary = element(
      "summary",
      {},
      element("time", { dateTime: starts_at }, when(appointment, " · ")),
      element("span", {}, about.join(" · ")),
    );
    const actions = element(
      "div",
      { className: "actions" },
      ...Object.entries(buttons).map(([flow, value]) =>
        button(words[flow], () => choose(value, words[flow])),
      ),
      calendarLink(appointment, tokenOf(appointment)),
      link ? privateLink(link, words.private_link) : "",
    );
    const open = appointments.length === 1;
    const inside = [summary, note ? element("p", { className: "note" }, note) : "", actions];
    return element("li", {}, element("details", { name: "appointment", open }, ...inside));
  });
}

export function when({ starts_at, resumes_at = [], zone }, between = ", ") {
  const format = (at, parts) => inBusinessTime(new Date(at), { ...parts, timeZone: zone });
  const day = format(starts_at, { weekday: "short", day: "numeric", month: "short" });
  const time = (at) => format(at, { hour: "numeric", minute: "2-digit", hourCycle: words.hour_cycle });
  return day + between + [starts_at, ...resumes_at].map(time).join(" + ");
}

function calendarLink(appointment, link) {
  const query = new URLSearchParams({ id: appointment.id, ...(link && { link }) });
  const properties = {
    href: `page/appointment.ics?${query}`,
    target: window === top ? "" : "_blank", // a refusal could not be shown in the frame
    ariaLabel: `${words.add_to_calendar}: ${when(appointment)}`,
  };
  return element("a", properties, words.add_to_calendar);
}

function inBusinessTime(moment, parts) {
  try {
    return moment.toLocaleString(document.documentElement.lang, parts);
  } catch {
    return moment.toLocaleString(undefined, parts); // the locale is not one that browsers accept
  }
}
