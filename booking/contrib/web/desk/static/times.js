// Days are "2027-01-05" and moments "2027-01-05T16:00", in the business's wall time. They are
// reckoned as UTC, so that the browser's own zone changes nothing.

import { isThisYear, today } from "./shop.js";

export const DAY = 1440;
const locale = document.documentElement.lang;
const asDate = (text) => new Date(text.length > 10 ? `${text}Z` : text);
const format = (options) => new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options });
const TIME = format({ hour: "numeric", minute: "2-digit" });
const DATED = format({ day: "numeric", month: "short", year: "numeric" });

export const dayOf = (moment) => moment.slice(0, 10);
export const timeOf = (moment) => moment.slice(11, 16);
export const minutesInto = (day, moment) => (asDate(moment) - asDate(day)) / 60_000;
export const momentAt = (day, minutes) =>
  new Date(+asDate(day) + minutes * 60_000).toISOString().slice(0, 16);
export const addDays = (day, count) => dayOf(momentAt(day, count * DAY));
export const isDay = (text) => /^(19[7-9]|2\d\d)\d-\d\d-\d\d$/.test(text) && !isNaN(asDate(text));

export function weekOf(day) {
  const monday = addDays(day, -((asDate(day).getUTCDay() + 6) % 7));
  return Array.from({ length: 7 }, (_, offset) => addDays(monday, offset));
}

/** The year is left out only if it is this one. */
function dayInWords(length) {
  const parts = { weekday: length, day: "numeric", month: length };
  const [plain, dated] = [format(parts), format({ ...parts, year: "numeric" })];
  return (day) => (isThisYear(day) ? plain : dated).format(asDate(day));
}

// A line must not break inside "4:00 PM".
export const clock = (moment) => TIME.format(asDate(moment)).replaceAll(" ", "\u00a0");
export const longDay = dayInWords("long");
export const shortDay = dayInWords("short");
export const dayRange = (first, last) => DATED.formatRange(asDate(first), asDate(last));
export const when = (moment) => `${shortDay(dayOf(moment))}, ${clock(moment)}`;
export const stamp = (moment) => moment && (dayOf(moment) === today() ? clock : when)(moment);
export const hoursOf = ({ start, end }) => `${clock(start)}–${clock(end)}`;
export const spanOf = (span) =>
  dayOf(span.start) === dayOf(span.end)
    ? `${longDay(dayOf(span.start))}, ${hoursOf(span)}`
    : `${when(span.start)} – ${when(span.end)}`;
