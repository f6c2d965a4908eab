// Choosing a service, a person and a day, and then one of the free times.

import { get } from "./api.js";
import { button, fill, h, icon } from "./dom.js";
import { field, form, offer } from "./panel.js";
import { shop } from "./state.js";
import { addDays, clock, isDay, longDay } from "./times.js";
import { dotted, say, words } from "./words.js";

const CAN_BE_FORCED = ["outside_hours", "busy"];

export function staffFor(service) {
  const isListed = shop.services.some((each) => each.name === service);
  return shop.staff.filter((each) => !isListed || (each.services?.includes(service) ?? true));
}

/** The first of the person's services, and a class only if they do nothing else. */
function usualService(staff) {
  const theirs = shop.services.filter(
    ({ name }) => !staff || staffFor(name).some((each) => each.name === staff),
  );
  return (theirs.find((each) => !each.is_class) ?? theirs[0])?.name;
}

/** With `moving`, an appointment's id, the service is fixed and its own time counts as free. */
export function picker(wanted) {
  const services = shop.services.map(({ name, minutes, price }) =>
    [name, dotted(name, say("minutes", { count: minutes }), price)]);
  const service = offer(h("select"), services, wanted.service ?? usualService(wanted.staff));
  const staff = h("select");
  const day = h("input", { type: "date", value: wanted.day, required: true, max: "2999-12-31" });
  const time = h("input", { type: "time", value: wanted.time ?? "", required: true });
  const times = h(".times", { role: "group", ariaLabel: words.free_times });
  const caption = h("span");
  const chosenService = () => (wanted.moving ? wanted.service : service.value);
  let latest;

  function listStaff(chosen) {
    const names = staffFor(chosenService()).map(({ name }) => [name, name]);
    // A move that names nobody stays as it was booked, even with someone since renamed.
    const isListed = names.some(([name]) => name === wanted.staff);
    const asBooked = isListed ? [] : [["", wanted.staff ?? words.anyone]];
    offer(staff, [...(wanted.moving ? asBooked : [["", words.anyone]]), ...names], chosen);
  }

  function markChosen() {
    for (const chip of times.querySelectorAll("button")) chip.ariaPressed = chip.value === time.value;
  }

  function chip(value) {
    const choose = () => {
      time.value = value;
      time.dispatchEvent(new Event("input", { bubbles: true }));
    };
    return button(".chip", clock(`${day.value}T${value}`), choose, { value });
  }

  async function load() {
    if (!isDay(day.value)) return;
    fill(times); // another day's times must not be chosen meanwhile
    const query = { day: day.value, service: chosenService(), staff: staff.value };
    const mine = (latest = get("openings", { ...query, moving: wanted.moving }));
    const shown = await mine.then(
      (free) => (free.length ? free.map(chip) : h("p.muted", words.nothing_free)),
      (refusal) => h("p.muted", refusal.message),
    );
    if (mine !== latest) return;
    fill(caption, dotted(words.free_times, longDay(query.day)));
    fill(times, shown);
    markChosen();
  }

  function step(name, label, count) {
    const move = () => {
      day.value = addDays(isDay(day.value) ? day.value : wanted.day, count);
      day.dispatchEvent(new Event("input", { bubbles: true }));
    };
    return button(".round", icon(name), move, { ariaLabel: label });
  }

  service.oninput = () => (listStaff(), load());
  staff.oninput = day.oninput = load;
  time.oninput = markChosen;
  listStaff(wanted.staff);
  load();
  return {
    load,
    service,
    fields: [
      !wanted.moving && services.length > 0 && field(words.service, service),
      shop.staff.length > 0 && field(words.with, staff),
      h(".pair",
        h(".stepper",
          field(words.date, day),
          step("back", words.day_before, -1),
          step("forward", words.day_after, 1)),
        field(words.time, time)),
      h(".field", caption, times),
    ],
    chosen: () => ({ start: `${day.value}T${time.value}:00`, staff: staff.value || null }),
  };
}

/** A form around a picker. After a refusal that the desk may overrule, it offers to. */
export function placingForm(choice, fields, label, place) {
  const anyway = h("button.quiet", { hidden: true }, words.do_it_anyway);
  const node = form(fields, [h("button.primary", label), anyway], async (submitter) => {
    try {
      await place({ ...choice.chosen(), force: submitter === anyway });
    } catch (error) {
      if (error.code !== "unreachable") anyway.hidden = !CAN_BE_FORCED.includes(error.code);
      choice.load();
      throw error;
    }
  });
  node.addEventListener("input", () => {
    anyway.hidden = true;
    fill(node.querySelector(".problem"));
  });
  return node;
}
