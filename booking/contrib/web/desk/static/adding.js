// The form for a new booking.

import { answerFields } from "./answers.js";
import { newId, post } from "./api.js";
import { checkbox, finish, openPanel, ticked } from "./panel.js";
import { picker, placingForm } from "./picker.js";
import { shop } from "./shop.js";
import { goToDay, shownDay } from "./state.js";
import { dayOf, when } from "./times.js";
import { say, words } from "./words.js";

/** `wanted` may give a day, time, service, staff, name, phone, customer or details. */
export function openNewBooking(wanted = {}, afterwards = null) {
  const choice = picker({ day: shownDay(), ...wanted });
  const known = ({ slot, kind, remember }) =>
    (remember ? wanted.details?.[slot] : null) ?? (kind === "phone" ? wanted.phone : null);
  const answers = answerFields(wanted.name, choice.service, known);
  const notify = checkbox(true);
  const whatsapp = checkbox(false); // a choice, since the number's owner then sees the booking
  const request_id = newId();

  async function book(despite) {
    const made = await post("book", {
      ...choice.chosen(),
      name: answers.name.value,
      phone: answers.phone.value,
      whatsapp: whatsapp.checked,
      details: answers.given(),
      customer_id: wanted.customer ?? null,
      notify: notify.checked,
      despite,
      request_id,
    });
    finish(say("booked_for", { name: made.name, when: when(made.start) }));
    if (afterwards) await afterwards();
    else goToDay(dayOf(made.start));
  }

  const telling = wanted.customer && ticked(words.tell_them, notify);
  const chat = shop.has_whatsapp && !wanted.customer && ticked(words.on_whatsapp, whatsapp);
  const fields = [answers.who, chat, choice.fields, answers.others, telling];
  openPanel(words.new_booking, placingForm(fields, words.book, book, choice.load));
}
