// One booking, block or class: what is known of it, and what can be done with it.

import { openNewBooking } from "./adding.js";
import { labelOf } from "./answers.js";
import { get, post } from "./api.js";
import { openBlockForm } from "./blocking.js";
import { badge, phoneLink, row, summary } from "./cards.js";
import { showCancel, showEdit, showHandOver, showMove } from "./changing.js";
import { button, h } from "./dom.js";
import { askFirst, closePanel, finish, openPanel, toasting } from "./panel.js";
import { staffFor } from "./picker.js";
import { eraseButton } from "./removing.js";
import { shop } from "./shop.js";
import { go, goToDay } from "./state.js";
import { dayOf, spanOf, timeOf } from "./times.js";
import { nameOf, say, words } from "./words.js";

const withAppointment = (id, use) => toasting(async () => use(await get("appointment", { id })))();

export const openAppointment = (id) =>
  withAppointment(id, (found) => (found.status === "blocked" ? showBlock : showBooking)(found));
export const proposeMove = (id, to, afterwards) =>
  withAppointment(id, (found) => showMove(found, to, afterwards));

function facts(...pairs) {
  const known = pairs.filter(([, value]) => value);
  return h("dl", known.map(([label, value]) => [h("dt", label), h("dd", value)]));
}

function shown(answer) {
  if (typeof answer === "boolean") return answer ? words.yes : words.no;
  if (Array.isArray(answer)) return answer.map(shown).join(", ");
  return typeof answer === "object" ? answer && JSON.stringify(answer) : String(answer);
}

const listed = (title, bookings) => bookings.length > 0 && [
  h("h3", title),
  h(".rows", bookings.map((each) => row(each, openAppointment))),
];

function showBooking(booking) {
  const { id, revision, customer, name, phone, details, service, staff, confirmed } = booking;
  const answers = Object.entries(details).filter(([, answer]) => answer !== phone);
  const isOpen = booking.status === "booked";
  const reopen = () => openAppointment(id);
  const posting = (name, body) => toasting(() => post(name, body).then(reopen));
  const leaveFor = (where) => () => (closePanel(), where());
  const again = () => openNewBooking({ customer, name, phone, details, service, staff });
  const talk = leaveFor(() => go({ view: "inbox", list: "", text: "", customer }));
  const locate = leaveFor(() => goToDay(dayOf(booking.start), { view: "", text: "" }));
  const confirm = posting("edit", { id, revision, confirmed: !confirmed });
  const keep = posting("tick-off", { task_id: `stranded-${id}` });
  openPanel(
    nameOf(booking),
    badge(booking),
    isOpen && booking.stranded && h("p.notice", words.why_stranded[booking.stranded]),
    booking.late_note && h("blockquote", booking.late_note),
    facts(
      [words.when, button(".link", spanOf(booking), locate)],
      [words.service, service],
      [words.with, staff],
      [words.slots.phone, phoneLink(phone)],
      ...answers.map(([slot, answer]) => [labelOf(slot), shown(answer)]),
    ),
    h(".actions",
      isOpen && [
        button(".primary", shop.staff.length > 1 ? words.move_or_reassign : words.move,
          () => showMove(booking)),
        button(".quiet", words.edit, () => showEdit(booking, reopen)),
        booking.stranded
          ? button(".quiet", words.keep_as_it_is, keep)
          : button(".quiet", confirmed ? words.unconfirm : words.confirm, confirm),
      ],
      customer && button(".quiet", words.messages, talk),
      button(".quiet", words.book_again, again),
      isOpen && button(".quiet.danger", words.cancel_booking, () => showCancel(booking, reopen))),
    listed(words.same_visit, booking.rest),
    listed(words.also_booked, booking.others),
    name && h("p", eraseButton(name, booking)),
  );
}

function showBlock(block) {
  async function lift() {
    await post("cancel", { id: block.id, revision: block.revision });
    finish(words.was_lifted);
  }
  const about = [summary(block), h("p.muted", words.what_lifting_does)];
  const ask = () => askFirst(words.lift_question, about, words.yes_lift, lift, () => showBlock(block));
  const whose = shop.staff.length > 0 && (block.staff ?? words.everyone);
  openPanel(
    nameOf(block),
    block.stranded && h("p.notice", words.why_stranded[block.stranded]),
    facts([words.when, spanOf(block)], [words.person, whose]),
    h(".actions",
      button(".primary", words.change_block, () => openBlockForm(block)),
      button(".quiet.danger", words.lift_block, ask)),
  );
}

export const placesOf = (meeting) =>
  say("places", { taken: meeting.places.length, capacity: meeting.capacity });

export function openClass(meeting, staff) {
  const { service, start, places } = meeting;
  const add = () => openNewBooking({ service, staff, day: dayOf(start), time: timeOf(start) });
  const canHandOver = places.length > 0 && staffFor(service).some(({ name }) => name !== staff);
  const handOver = () => withAppointment(places[0].id, showHandOver);
  openPanel(
    service,
    facts([words.when, spanOf(meeting)], [words.with, staff], [words.taken, placesOf(meeting)]),
    h(".actions",
      places.length < meeting.capacity && button(".primary", words.add_someone, add),
      canHandOver && button(".quiet", words.change_teacher, handOver)),
    places.length > 0 && h(".rows", places.map((place) => row(place, openAppointment))),
  );
}
