// Choosing a service, a person and a day, and then one of the free times.

import { get } from "./api.js";
import { button, fill, h, icon } from "./dom.js";
import { field, form, offer } from "./panel.js";
import { shop } from "./shop.js";
import { addDays, clock, isDay, longDay } from "./times.js";
import { dotted, say, words } from "./words.js";

// The refusals that the desk may overrule, by what overrules them.
const OVERRULES = {
  hours: ["passed", "closed", "off", "overruns", "service_hours", "no_class", "busy", "held"],
  twice: ["twice"],
  went_through: ["booked_already"],
};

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

/** A service that has left the business file stays on offer to the booking that has it. */
export function serviceList(chosen) {
  const services = shop.services.map(({ name, minutes, price }) =>
    [name, dotted(name, say("minutes", { count: minutes }), price)]);
  const isListed = services.some(([name]) => name === chosen);
  return offer(h("select"), isListed ? services : [[chosen, chosen || "—"], ...services], chosen);
}

/** The time of a booking that is `moving` counts as free. `alone` says that its visit stays. */
export function picker(wanted, moving = null, alone = null) {
  const isOffered = shop.services.some(({ name }) => name === wanted.service);
  const first = moving || isOffered ? wanted.service : usualService(wanted.staff);
  const service = serviceList(first ?? "");
  const staff = h("select");
  const day = h("input", { type: "date", value: wanted.day, required: true, max: "2999-12-31" });
  const time = h("input", { type: "time", value: wanted.time ?? "", required: true });
  const times = h(".times", { role: "group", ariaLabel: words.free_times });
  const caption = h("span");
  const chosenService = () => (service.value !== moving?.service && service.value) || null;
  let latest;

  function listStaff(chosen) {
    const names = staffFor(service.value).map(({ name }) => [name, name]);
    const isBound = moving && !moving.is_for_anyone && names.some(([name]) => name === moving.staff);
    offer(staff, isBound ? names : [["", words.anyone], ...names], chosen);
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
    const mine = (latest = get("openings", { ...query, moving: moving?.id, alone: alone?.checked }));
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
  alone?.addEventListener("input", load);
  listStaff(wanted.staff);
  load();
  return {
    load,
    service,
    fields: [
      shop.services.length > 0 && !moving?.rest.length && field(words.service, service),
      shop.staff.length > 0 && field(words.with, staff),
      h(".pair",
        h(".stepper",
          field(words.date, day),
          step("back", words.day_before, -1),
          step("forward", words.day_after, 1)),
        field(words.time, time)),
      h(".field", caption, times),
    ],
    chosen: () => ({
      start: `${day.value}T${time.value}:00`,
      staff: staff.value || null,
      service: chosenService(),
    }),
  };
}

/** After a refusal that the desk may overrule, this form offers to, and `place` is told which. */
export function placingForm(fields, label, place, afterRefusal = null) {
  const anyway = h("button.quiet", { hidden: true });
  let despite = [];
  const node = form(fields, [h("button.primary", label), anyway], async (submitter) => {
    if (submitter === anyway) despite.push(anyway.value);
    try {
      await place(despite);
    } catch (error) {
      const overrule = Object.keys(OVERRULES).find((key) => OVERRULES[key].includes(error.code));
      if (error.code !== "unreachable") anyway.hidden = !overrule;
      if (overrule) fill(anyway, words.overrules[overrule]).value = overrule;
      afterRefusal?.();
      throw error;
    }
  });
  node.addEventListener("input", () => {
    anyway.hidden = true;
    despite = [];
    fill(node.querySelector(".problem"));
  });
  return node;
}
