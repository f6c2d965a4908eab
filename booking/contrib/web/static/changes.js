// What the desk changed without a message. The conversation would otherwise end on a booking that
// no longer stands. It is said until the conversation goes on.

import { when } from "./appointments.js";
import { byId, drawEach, element, words } from "./dom.js";
import { load, save } from "./storage.js";

const KEY = "told";

// The id of the last line that this browser has shown.
export const lastSeen = () => load(KEY)?.line ?? "";

// Returns whether there is anything new to see.
export function drawChanges({ exchanges, appointments, now }) {
  const line = exchanges.at(-1)?.id ?? "";
  const times = appointments.flatMap(({ parts, starts, zone }) =>
    parts.map((id, place) => ({ id, starts_at: starts[place], zone })),
  );
  const told = load(KEY)?.line === line ? load(KEY) : save(KEY, { line, times });
  const changes = told.times.flatMap((old) => {
    const current = times.find(({ id }) => id === old.id);
    if (current?.starts_at === old.starts_at) return [];
    if (!current && new Date(old.starts_at) <= new Date(now)) return []; // it has simply begun
    const sentence = current ? words.was_moved.replace("{new}", when(current)) : words.was_cancelled;
    return [sentence.replace("{old}", when(old))];
  });
  const before = byId("changes").textContent;
  drawEach(byId("changes"), changes, (text) => element("p", {}, text));
  return byId("changes").textContent !== before;
}
