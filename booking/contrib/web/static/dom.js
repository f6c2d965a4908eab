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
