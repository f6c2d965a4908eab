// Messages that the server has not confirmed. Each keeps its id until it has, even across a
// reload, so sending one again can never count twice.

const KEY = `booking-outbox:${location.pathname}`;

export const waiting = restore();

export function add(text, label) {
  // crypto.randomUUID exists only on HTTPS and localhost.
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  waiting.push({ id, text, label });
  save();
}

export function removeFirst() {
  waiting.shift();
  save();
}

function restore() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY)) ?? [];
  } catch {
    return [];
  }
}

function save() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(waiting));
  } catch {
    // Where storage is forbidden, the outbox lasts as long as the page.
  }
}
