// Messages that the server has not confirmed. Each keeps its id until it has, even in another tab
// or on another day, so sending one again can never count twice.

import { randomHex } from "./dom.js";
import { load, save } from "./storage.js";

export const KEY = "outbox";
const MOST_REFUSALS = 3; // then it is set aside, so as not to hold up the ones after it

export const all = () => load(KEY) ?? [];
export const isSetAside = (message) => message.refusals >= MOST_REFUSALS;
export const next = () => all().find((message) => !isSetAside(message));

// `seen` is the last line on the page, which is all that the message can be an answer to.
export function add(text, label, seen) {
  save(KEY, [...all(), { id: randomHex(16), text, label, seen, refusals: 0 }]);
}

export function remove(id) {
  save(KEY, all().filter((message) => message.id !== id));
}

export function countRefusal(id) {
  change((message) => message.id === id && { refusals: message.refusals + 1 });
}

// Each gets one more try, as if typed now.
export function restoreSetAside(seen) {
  change((message) => isSetAside(message) && { seen, refusals: MOST_REFUSALS - 1 });
}

export function discardSetAside() {
  save(KEY, all().filter((message) => !isSetAside(message)));
}

function change(changesOf) {
  save(KEY, all().map((message) => ({ ...message, ...changesOf(message) })));
}
