// The side panel: what is stored, and the step that follows from it.

import { byId, drawEach, element, words } from "./dom.js";

const BETWEEN_FLOWS = { intent: null, slots_filled: {}, step: null };
let linesBefore = new Set();

export function drawInspector(drafts) {
  byId("inspector").hidden = !drafts;
  if (!drafts) return;
  const shown = drafts.length ? drafts : [BETWEEN_FLOWS];
  drawEach(byId("drafts"), shown, section);
  linesBefore = new Set(shown.flatMap(lines));
}

function lines({ slots_filled }) {
  return Object.entries(slots_filled).map((pair) => pair.map((p) => JSON.stringify(p)).join(": "));
}

function section(draft) {
  const field = (name, kind, value) => [
    element("dt", {}, element("code", {}, name), element("span", { className: kind }, words[kind])),
    element("dd", { className: name }, value),
  ];
  return element(
    "dl",
    {},
    ...(draft.business ? field("business", "stored", JSON.stringify(draft.business)) : []),
    ...field("intent", "stored", JSON.stringify(draft.intent)),
    ...field("slots_filled", "stored", slots(draft)),
    ...field("step", "derived", steps(draft)),
  );
}

function slots(draft) {
  const rows = lines(draft).map((line, place, all) =>
    element(linesBefore.has(line) ? "span" : "mark", {}, line, place < all.length - 1 ? "," : ""),
  );
  return element("pre", {}, "{", ...rows, "}");
}

function steps({ slots_filled, step }) {
  if (!step) return "null";
  const filled = Object.keys(slots_filled).filter((slot) => slot !== step);
  return element(
    "ol",
    {},
    ...filled.map((slot) => element("li", {}, slot)),
    element("li", { ariaCurrent: "step" }, step),
  );
}
