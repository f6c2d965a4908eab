// The panel at the side, the forms in it, and the toast.

import { Refusal } from "./api.js";
import { button, byId, fill, h, icon } from "./dom.js";
import { words } from "./words.js";

const TOAST_MS = 6000;
const [panel, note] = [byId("panel"), byId("toast")];
let toastTimer;
let hasTyping = false;

// The second click of a double click would land on whatever the first has put in its place.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && !event.target.closest("input, textarea, .round")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

export function openPanel(title, ...content) {
  const heading = h("h2", { id: "panel-title", tabIndex: -1 }, title);
  const close = button(".round", icon("close"), closePanel, { ariaLabel: words.close });
  fill(panel, h("header", heading, close), h(".contents", ...content));
  hasTyping = false;
  if (!panel.open) panel.showModal();
  (panel.querySelector("[autofocus]") ?? heading).focus();
}

export const closePanel = () => panel.close();

// Neither Esc nor a stray click beside a form may lose what was typed in it.
panel.oninput = () => (hasTyping = true);
panel.addEventListener("cancel", (event) => hasTyping && event.preventDefault()); // a phone's Back
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !panel.open || !hasTyping) return;
  event.preventDefault();
  toast(words.not_saved);
});
// Back acts as Esc does. Behind the panel it could change the business that a form is sent to.
addEventListener("hashchange", ({ oldURL }) => {
  if (!panel.open) return;
  history.pushState(null, "", oldURL);
  if (hasTyping) toast(words.not_saved);
  else closePanel();
});
panel.onclick = ({ target }) => {
  if (target === panel && !panel.querySelector("form")) closePanel();
};

export function toast(...content) {
  const onTop = panel.open ? panel : document.body;
  if (note.parentNode !== onTop) onTop.append(note);
  fill(note, content);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(note), TOAST_MS);
}

export function finish(text) {
  closePanel();
  toast(text);
}

/** For a button outside any form: a refusal is shown as a toast. */
export const toasting = (action) => async () => {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    toast(error.message);
  }
};

/** Runs `action` once at a time, and shows a refusal in the form's `.problem`. */
export function onSubmit(form, action) {
  const problem = form.querySelector(".problem");
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = true;
    fill(problem);
    try {
      await action(event.submitter);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(problem, error.message);
    } finally {
      form.ariaBusy = false;
    }
  };
  return form;
}

export const form = (fields, buttons, action) =>
  onSubmit(h("form", fields, h("footer", h("p.problem", { role: "alert" }), buttons)), action);

/** Asks before something that cannot be undone. */
export function askFirst(question, about, label, action, back = closePanel) {
  const buttons = [h("button.primary.danger", label), button(".quiet", words.go_back, back)];
  openPanel(question, form(about, buttons, action));
}

export function field(label, control) {
  control.ariaLabel = label;
  return h("label.field", label, control);
}

export const checkbox = (checked) => h("input", { type: "checkbox", checked });
export const ticked = (label, box) => h("label.tick", box, label);

/** Each choice is [value, label]. The first is taken if `value` is not among them. */
export function offer(select, choices, value = select.value) {
  fill(select, choices.map(([each, label]) => new Option(label, each, false, each === value)));
  return select;
}
