// Building the page. Text only ever enters it as text.

export const byId = (id) => document.getElementById(id);

/** h("button.quiet", { onclick }, "Label"). A child that is false or null is left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    const { vars = {}, key, ...properties } = children.shift();
    for (const [name, value] of Object.entries(vars)) node.style.setProperty(`--${name}`, value);
    if (key) node.dataset.key = key;
    Object.assign(node, properties);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const button = (style, label, onclick, more = {}) =>
  h(`button${style}`, { type: "button", onclick, ...more }, label);

/** Like `fill`, but whatever has a key keeps its focus and how far it was scrolled. */
export function redraw(node, ...children) {
  const keyed = (key) => node.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const focused = node.contains(document.activeElement) && document.activeElement.dataset.key;
  const scrolled = [...node.querySelectorAll(".scrolls")].map(
    (each) => [each.dataset.key, each.scrollLeft, each.scrollTop],
  );
  fill(node, ...children);
  for (const [key, left, top] of scrolled) keyed(key)?.scrollTo(left, top);
  if (focused) keyed(focused)?.focus({ preventScroll: true });
}

const PATHS = {
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  close: "M6 6l12 12M18 6L6 18",
  more: "M4 7h16M4 12h16M4 17h16",
  confirmed: "M5 13l4.5 4.5L19 7",
  late: "M12 7v5l3 2M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0",
  stranded: "M12 4l9 16H3zM12 10v4M12 17v.1",
  tray: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
};

export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [make("svg"), make("path")];
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = true;
  path.setAttribute("d", PATHS[name]);
  return fill(svg, path);
}
