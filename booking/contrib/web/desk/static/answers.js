// A booking's name and its answers to the business's questions, as the fields of a form.

import { h } from "./dom.js";
import { field, offer } from "./panel.js";
import { shop } from "./shop.js";
import { isAlike, words } from "./words.js";

const INPUT_TYPES = { phone: "tel", email: "email", number: "number" };

/** One that is made from a slot's name takes its accents from the question, as in the chat. */
export function labelOf(slot) {
  const { label, ask = "" } = shop.questions.find((each) => each.slot === slot) ?? {};
  const common = Object.hasOwn(words.slots, slot) && words.slots[slot];
  const spelt = (part) => ask.toLowerCase().split(/\P{L}/u).find((each) => isAlike(each, part)) ?? part;
  const made = slot.split("_").map(spelt).join(" ");
  return label || common || made.replace(/./, (first) => first.toUpperCase());
}

/** The business's own questions, and a phone, an email and a note whether or not it asks. */
function questions() {
  const unlessAsked = (slot, kind) => {
    const isAsked = shop.questions.some((each) => each.slot === slot || each.kind === slot);
    return isAsked ? [] : [{ slot, kind }];
  };
  return [
    ...unlessAsked("phone", "phone"),
    ...shop.questions,
    ...unlessAsked("email", "email"),
    ...unlessAsked("note", "text"),
  ];
}

function controlFor({ kind, choices }, value) {
  const blank = ["", "—"];
  if (kind === "choice") return offer(h("select"), [blank, ...choices.map((c) => [c, c])], value);
  if (kind === "yes_no") {
    return offer(h("select"), [blank, ["true", words.yes], ["false", words.no]], value);
  }
  const type = INPUT_TYPES[kind] ?? "text";
  return h("input", { type, value, step: "any", maxLength: 1000, autocomplete: "off" });
}

function answerIn({ kind }, { value }) {
  if (!value.trim()) return null;
  if (kind === "yes_no") return value === "true";
  return kind === "number" ? Number(value) : value.trim();
}

/** `service` is the list that decides which questions apply. `known` gives a question's answer. */
export function answerFields(knownName, service, known) {
  const name = h("input", {
    value: knownName ?? "", required: true, pattern: ".*\\S.*", maxLength: 200,
    autocomplete: "off", autofocus: !knownName,
  });
  const asked = questions().map((question) => {
    const control = controlFor(question, String(known(question) ?? ""));
    return { question, control, before: control.value, node: field(labelOf(question.slot), control) };
  });
  const showThoseThatApply = () => {
    for (const { question, node } of asked) {
      node.hidden = question.services?.includes(service.value) === false;
    }
  };
  service.addEventListener("input", showThoseThatApply);
  showThoseThatApply();

  const answers = (isWanted) => Object.fromEntries(asked
    .filter((each) => !each.node.hidden && isWanted(each))
    .map(({ question, control }) => [question.slot, answerIn(question, control)]));
  const phone = asked.find(({ question }) => question.kind === "phone" || question.slot === "phone");
  return {
    name,
    phone: phone.control,
    who: h(".pair", field(words.name, name), phone.node),
    others: asked.filter((each) => each !== phone).map(({ node }) => node),
    given: () => answers(({ control }) => control.value.trim()),
    changed: () => answers(({ control, before }) => control.value !== before),
  };
}
