// One appointment or class: what is known of it, and moving or cancelling it.

import { labelOf, openNewBooking } from "./adding.js";
import { get, post, postingOnce } from "./api.js";
import { badge, mayMissANotice, phoneLink, row } from "./cards.js";
import { button, h } from "./dom.js";
import { checkbox, closePanel, finish, form, openPanel, ticked, toasting } from "./panel.js";
import { picker, placingForm, staffFor } from "./picker.js";
import { go, goToDay, shop } from "./state.js";
import { clock, dayOf, spanOf, timeOf, when } from "./times.js";
import { dotted, nameOf, say, words } from "./words.js";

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

const summary = (booking) =>
  h("p.summary", h("strong", nameOf(booking)), dotted(spanOf(booking), booking.service, booking.staff));

function showBooking(booking) {
  const { customer, name, phone, details, service, staff } = booking;
  const answers = Object.entries(details).filter(([, answer]) => answer !== phone);
  const leaveFor = (where) => () => (closePanel(), where());
  const isOpen = booking.status === "booked";
  const again = () => openNewBooking({ customer, name, phone, details, service, staff });
  const talk = leaveFor(() => go({ view: "inbox", list: "", text: "", customer }));
  const locate = leaveFor(() => goToDay(dayOf(booking.start), { view: "", text: "" }));
  openPanel(
    nameOf(booking),
    badge(booking),
    booking.late_note && h("blockquote", booking.late_note),
    facts(
      [words.when, button(".link", spanOf(booking), locate)],
      [words.service, service],
      [words.with, staff],
      [words.slots.phone, phoneLink(phone)],
      ...answers.map(([slot, answer]) => [labelOf(slot), shown(answer)]),
    ),
    h(".actions",
      isOpen && button(".primary", shop.staff.length > 1 ? words.move_or_reassign : words.move,
        () => showMove(booking)),
      customer && button(".quiet", words.messages, talk),
      button(".quiet", words.book_again, again),
      isOpen && button(".quiet.danger", words.cancel_booking, () => showCancel(booking))),
    booking.others.length > 0 && [
      h("h3", words.also_booked),
      h(".rows", booking.others.map((other) => row(other, openAppointment))),
    ],
  );
}

/** The choice to tell the customer, or why there is none. */
function telling(booking) {
  const box = checkbox(Boolean(booking.customer) && booking.end > shop.now);
  const warning = (text) => h("p.notice", text, " ", phoneLink(booking.phone));
  if (!booking.customer) return [box, warning(words.cannot_tell)];
  return [box, [ticked(words.tell_them, box), mayMissANotice(booking) && warning(words.may_miss_it)]];
}

function restOfTheVisit({ visit, others }) {
  const rest = others.filter((other) => visit && other.visit === visit);
  const parts = rest.map((part) => dotted(clock(part.start), nameOf(part), part.service)).join("; ");
  return rest.length > 0 && h("p.notice", say("one_part", { parts }));
}

function showMove(booking, to = {}, afterwards = null) {
  const { id, start: was, service, staff } = booking;
  const isAble = staffFor(service).some(({ name }) => name === to.staff);
  const target = { day: dayOf(was), time: timeOf(was), ...to, staff: isAble ? to.staff : staff };
  const choice = picker({ moving: id, service, ...target });
  const unable = to.staff && !isAble && h("p.notice", say("does_not_do", { ...to, service }));
  const [notify, notifyField] = telling(booking);
  const post = postingOnce("move");
  async function move(placed) {
    const isAsItWas = placed.start.startsWith(was) && (placed.staff ?? staff) === staff;
    if (isAsItWas) return closePanel();
    const moved = await post({ ...placed, id, was, notify: notify.checked });
    finish(say("moved_to", { name: nameOf(moved), when: dotted(when(moved.start), moved.staff) }));
    await afterwards?.();
  }
  const isClass = shop.services.some((each) => each.name === service && each.is_class);
  const aboutClasses = isClass && shop.staff.length > 1 && h("p.muted", words.whole_class);
  const about = [summary(booking), restOfTheVisit(booking), unable];
  const fields = [about, choice.fields, aboutClasses, notifyField];
  openPanel(words.move_booking, placingForm(choice, fields, words.move, move));
}

function showCancel(booking) {
  const [notify, notifyField] = telling(booking);
  async function cancel() {
    await post("cancel", { id: booking.id, was: booking.start, notify: notify.checked });
    finish(say("was_cancelled", { name: nameOf(booking) }));
  }
  const buttons = [
    h("button.primary.danger", words.yes_cancel),
    button(".quiet", words.keep_it, () => showBooking(booking)),
  ];
  const fields = [summary(booking), restOfTheVisit(booking), notifyField];
  openPanel(words.cancel_question, form(fields, buttons, cancel));
}

function showBlock(block) {
  const lift = toasting(async () => {
    await post("cancel", { id: block.id, was: block.start });
    finish(words.was_lifted);
  });
  const whose = shop.staff.length > 0 && (block.staff ?? words.everyone);
  openPanel(
    nameOf(block),
    facts([words.when, spanOf(block)], [words.person, whose]),
    h(".actions", button(".quiet.danger", words.lift_block, lift)),
  );
}

export const placesOf = (meeting) =>
  say("places", { taken: meeting.places.length, capacity: meeting.capacity });

export function openClass(meeting, staff) {
  const { service, start, places } = meeting;
  const add = () => openNewBooking({ service, staff, day: dayOf(start), time: timeOf(start) });
  openPanel(
    service,
    facts([words.when, spanOf(meeting)], [words.with, staff], [words.taken, placesOf(meeting)]),
    places.length < meeting.capacity && h(".actions", button(".primary", words.add_someone, add)),
    places.length > 0 && h(".rows", places.map((place) => row(place, openAppointment))),
  );
}
