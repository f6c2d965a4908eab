// The forms that edit, move and cancel a booking, and that give a class another teacher.

import { answerFields } from "./answers.js";
import { newId, post } from "./api.js";
import { mayMissANotice, phoneLink, summary } from "./cards.js";
import { h } from "./dom.js";
import { askFirst, checkbox, field, finish, offer, openPanel, ticked } from "./panel.js";
import { picker, placingForm, serviceList, staffFor } from "./picker.js";
import { shop } from "./shop.js";
import { clock, dayOf, timeOf, when } from "./times.js";
import { dotted, nameOf, say, words } from "./words.js";

const isClass = (service) => shop.services.some((each) => each.name === service && each.is_class);

/** The choice to tell the customer: by a message, or by a call from the to-do list. */
function telling(booking, label = booking.customer ? words.tell_them : words.list_to_ring) {
  const box = checkbox(true);
  const doubt = booking.customer ? mayMissANotice(booking) && words.may_miss_it : words.cannot_tell;
  const warning = doubt && h("p.notice", doubt, " ", phoneLink(booking.phone));
  return [box, h(".group", { hidden: booking.end <= shop.now }, warning, ticked(label, box))];
}

/** A visit goes whole, unless this is ticked. */
function parting({ rest }) {
  const box = checkbox(false);
  const parts = rest.map((part) => dotted(clock(part.start), nameOf(part), part.service)).join("; ");
  const note = h("p.notice", say("whole_visit", { parts }));
  box.oninput = () => (note.textContent = say(box.checked ? "one_part" : "whole_visit", { parts }));
  return [box, rest.length > 0 && h(".group", note, ticked(words.only_this_part, box))];
}

export function showEdit(booking, afterwards) {
  const { id, revision, details } = booking;
  const service = serviceList(booking.service ?? "");
  const answers = answerFields(booking.name, service, ({ slot }) => details[slot]);
  const [notify, notifyField] = telling(booking);
  const isAnotherService = () => service.value !== (booking.service ?? "");
  notifyField.hidden = true;
  service.oninput = () => (notifyField.hidden = !isAnotherService());

  async function save(despite) {
    await post("edit", {
      name: answers.name.value === booking.name ? null : answers.name.value,
      service: isAnotherService() ? service.value : null,
      details: answers.changed(),
      notify: notify.checked,
      despite, id, revision,
    });
    await afterwards();
  }
  const serviceField = shop.services.length > 1 && field(words.service, service);
  const fields = [summary(booking), answers.who, serviceField, notifyField, answers.others];
  openPanel(words.edit_booking, placingForm(fields, words.save, save));
}

/** `to` may give a day, a time and a person. */
export function showMove(booking, to = {}, afterwards = null) {
  const { id, revision, start, service } = booking;
  const isAble = staffFor(service).some(({ name }) => name === to.staff);
  const staff = isAble ? to.staff : !booking.is_for_anyone && booking.staff;
  const [alone, partsField] = parting(booking);
  const target = { day: dayOf(start), time: timeOf(start), ...to, staff, service };
  const choice = picker(target, booking, alone);
  const mayHandOver = isClass(service) && staffFor(service).length > 1;
  const [notify, notifyField] = telling(booking, mayHandOver ? words.tell_everyone : undefined);
  const request_id = newId();

  async function move(despite) {
    const how = { alone: alone.checked, notify: notify.checked, despite };
    const moved = await post("move", { ...choice.chosen(), ...how, id, revision, request_id });
    finish(say("moved_to", { name: nameOf(moved), when: dotted(when(moved.start), moved.staff) }));
    await afterwards?.();
  }
  const fields = [
    summary(booking),
    partsField,
    to.staff && !isAble && h("p.notice", say("does_not_do", { ...to, service })),
    choice.fields,
    mayHandOver && h("p.muted", words.whole_class),
    notifyField,
  ];
  openPanel(words.move_booking, placingForm(fields, words.move, move, choice.load));
}

export function showCancel(booking, back) {
  const { id, revision } = booking;
  const [alone, partsField] = parting(booking);
  const [notify, notifyField] = telling(booking);
  async function cancel() {
    await post("cancel", { id, revision, alone: alone.checked, notify: notify.checked });
    finish(say("was_cancelled", { name: nameOf(booking) }));
  }
  const fields = [summary(booking), partsField, notifyField];
  askFirst(words.cancel_question, fields, words.yes_cancel, cancel, back);
}

/** `place` is any booking in the class. */
export function showHandOver(place) {
  const { id, revision, start, service } = place;
  const others = staffFor(service).filter(({ name }) => name !== place.staff);
  const teacher = offer(h("select"), others.map(({ name }) => [name, name]));
  const [notify, request_id] = [checkbox(true), newId()];
  async function handOver(despite) {
    const how = { start: `${start}:00`, staff: teacher.value, notify: notify.checked, despite };
    finish(say("now_with", await post("move", { ...how, id, revision, request_id })));
  }
  const about = summary({ ...place, name: service, service: null });
  const fields = [about, field(words.with, teacher), ticked(words.tell_everyone, notify)];
  openPanel(words.change_teacher, placingForm(fields, words.save, handOver));
}
