// The form that teaches the bot an answer, or changes one.

import { newId, post } from "./api.js";
import { h } from "./dom.js";
import { askFirst, field, finish, form, openPanel } from "./panel.js";
import { words } from "./words.js";

export function openTeaching({ id = newId(), questions = [], answer = "" } = {}) {
  const box = (value, maxLength, autofocus) =>
    h("textarea", { value, maxLength, autofocus, rows: 4, required: true });
  const asked = box(questions.join("\n"), 1000, !questions.length);
  const answered = box(answer, 4096, questions.length > 0);
  async function teach() {
    await post("teach", { answer_id: id, questions: asked.value, answer: answered.value });
    finish(words.was_taught);
  }
  const fields = [
    field(words.questions, asked),
    h("p.muted", words.about_questions),
    field(words.answer, answered),
  ];
  openPanel(words.teach, form(fields, h("button.primary", words.save), teach));
}

export function askToUnteach({ id, questions, answer }) {
  const about = h("p.summary", h("strong", questions.join(" · ")), answer);
  const unteach = () => post("unteach", { answer_id: id }).then(() => finish(words.was_untaught));
  askFirst(words.unteach_question, about, words.yes_remove, unteach);
}
