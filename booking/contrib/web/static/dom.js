export const words = JSON.parse(document.body.dataset.words);

export const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes, so nothing that anyone typed is read as markup.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Redrawing what has not changed would take the focus from it.
const drawn = new WeakMap();

export function drawEach(parent, items, draw) {
  const state = JSON.stringify(items);
  if (drawn.get(parent) !== state) parent.replaceChildren(...items.map(draw));
  drawn.set(parent, state);
}

// Focus on the field would raise a phone's keyboard.
export function focusOnTheChat() {
  const field = matchMedia("(pointer: fine)").matches && byId("text");
  (field || byId("scroller")).focus({ preventScroll: true });
}

// If drawing removes or hides what has the focus, the focus stays in the chat.
export function keepingFocus(draw) {
  const focused = document.activeElement;
  draw();
  const isGone = !focused.isConnected || focused.closest("[hidden]");
  if (isGone) focusOnTheChat();
}

// crypto.randomUUID exists only on HTTPS and localhost.
export function randomHex(bytes) {
  const random = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
