// The day, the week and the results of a search. Each view loads its data, and draws it.

import { get } from "./api.js";
import { openAppointment } from "./appointment.js";
import { nothing, row } from "./cards.js";
import { button, byId, fill, h, icon } from "./dom.js";
import { bookingsIn, grid } from "./grid.js";
import { shop, today } from "./shop.js";
import { go, goToDay, place, shownDay } from "./state.js";
import { minutesInto, shortDay, weekOf } from "./times.js";
import { say, words } from "./words.js";

const SEARCH_LIMIT = 50;
const titleOf = ({ staff }) => staff ?? (shop.staff.length ? words.unassigned : shop.name);
const chosenPerson = () => shop.staff.find(({ name }) => name === place().staff)?.name;

async function columnsOn(day) {
  const { columns } = await get("day", { day });
  const shown = columns.filter(({ staff }) => !chosenPerson() || staff === chosenPerson());
  return shown.map((column) => ({ ...column, day }));
}

function workload(column) {
  const count = bookingsIn(column).length;
  if (count || fullnessOf(column) !== null) return say("bookings", { count });
  if (column.hours.length) return words.blocked;
  return column.staff ? words.not_in : words.closed;
}

/** Lateness and confirmations belong to a day, so a week has only its count. */
function showTotals(columns, standings = []) {
  const bookings = columns.flatMap(bookingsIn);
  const total = (standing) => {
    const count = bookings.filter((each) => each[standing]).length;
    return count > 0 && h(`span.badge.${standing}`, icon(standing), say(`total_${standing}`, { count }));
  };
  const all = h("span.muted", say("bookings", { count: bookings.length }));
  fill(byId("totals"), all, standings.map(total));
}

export const day = {
  load: () => columnsOn(shownDay()),
  draw(columns) {
    showTotals(columns, ["confirmed", "late"]);
    const isAway = (column) => !column.hours.length && !bookingsIn(column).length;
    const thoseInFirst = columns.toSorted((a, b) => isAway(a) - isAway(b));
    return grid(`day-${shownDay()}`, thoseInFirst.map((column) => ({
      ...column,
      label: titleOf(column),
      head: [h("strong", titleOf(column)), h("span.muted", workload(column))],
    })));
  },
};

const dayButton = (date, ...below) =>
  button(
    date === today() ? ".day.today" : ".day",
    [h("strong", shortDay(date)), below],
    () => goToDay(date, { view: "" }),
    { key: `to-${date}` },
  );

export const week = {
  async load() {
    const days = [];
    // One at a time, so that the server answers customers in between.
    for (const each of weekOf(shownDay())) days.push(await columnsOn(each));
    return days;
  },
  draw(days) {
    showTotals(days.flat());
    if (days.some((columns) => columns.length > 1)) return overview(days);
    return grid(`week-${days[0][0].day}`, days.flat().map((column) => ({
      ...column,
      label: shortDay(column.day),
      head: dayButton(column.day, h("span.muted", workload(column))),
    })));
  },
};

/** The share of the bookable time that is booked, or null if there is none. */
function fullnessOf({ day, hours, appointments, classes, busy }) {
  const minutes = (span) => [minutesInto(day, span.start), minutesInto(day, span.end)];
  const spans = [
    ...appointments.map((each) => [...minutes(each), each.status === "booked" ? 1 : null]),
    ...classes.map((each) => [...minutes(each), Math.min(each.places.length / each.capacity, 1)]),
    ...busy.map((each) => [...minutes(each), null]),
  ];
  let [bookable, booked] = [0, 0];
  for (const [opens, closes] of hours.map(minutes)) {
    for (let at = opens; at < closes; at += 5) {
      const [, , share = 0] = spans.find(([start, end]) => start <= at && at < end) ?? [];
      if (share === null) continue;
      bookable += 1;
      booked += share;
    }
  }
  return bookable ? booked / bookable : null;
}

/** Everyone's week: how full each of their days is. */
function overview(days) {
  const people = new Set(days.flat().map((column) => column.staff));
  const cell = (column) => {
    if (!column) return h("td");
    const fullness = fullnessOf(column);
    const open = () => goToDay(column.day, { view: "" });
    const gauge = fullness !== null && [
      h("span.gauge", { vars: { fullness } }),
      h("span.muted", say("full", { percent: Math.round(fullness * 100) })),
      column.appointments.some(({ status }) => status === "blocked") && h("span.muted", words.partly_blocked),
    ];
    const style = gauge ? ".load" : ".load.away";
    const key = `${column.day}-${column.staff}`;
    return h("td", button(style, [h("span", workload(column)), gauge], open, { key }));
  };
  const line = (staff) => h("tr",
    h("th", { scope: "row" }, button(".link", titleOf({ staff }), () => go({ staff }))),
    days.map((columns) => cell(columns.find((column) => column.staff === staff))));
  return h(".overview.scrolls", { key: "overview" }, h("table",
    h("thead", h("tr", h("td"), days.map(([{ day }]) => h("th", { scope: "col" }, dayButton(day))))),
    h("tbody", [...people].map(line))));
}

export const search = {
  load: () => get("search", { text: place().text }),
  draw: (found) => h(".results.scrolls", { key: `found-${place().text}` },
    found.length
      ? h(".rows", found.map((each) => row(each, openAppointment)))
      : nothing(words.nothing_found, words.search_advice),
    found.length === SEARCH_LIMIT && h("p.muted", say("first_only", { count: SEARCH_LIMIT }))),
};
