// Where the receptionist is. It is kept in the address, so a reload and the back button work.

import { today } from "./shop.js";
import { isDay } from "./times.js";

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
/** With no day chosen it is today, so a page that is left open turns over at midnight. */
export const shownDay = () => (isDay(place().day) ? place().day : today());

export function go(changes, { replace = false } = {}) {
  const kept = Object.entries({ ...place(), ...changes }).filter(([, value]) => value);
  const address = `#${new URLSearchParams(kept)}`;
  if (replace) location.replace(address);
  else location.hash = address;
}

export const goToDay = (day, more) => go({ day: day === today() ? "" : day, ...more });
export const announceChange = () => dispatchEvent(new Event("desk-change"));
