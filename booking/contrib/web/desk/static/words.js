// The page's words, in its language.

export const words = JSON.parse(document.documentElement.dataset.words);

/** A word with blanks. One that is a pair has a form for a `count` of one, and one for the rest. */
export function say(key, values = {}) {
  const text = Array.isArray(words[key]) ? words[key][values.count === 1 ? 0 : 1] : words[key];
  return filled(text, values);
}

export const filled = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

/** The word in a table of them, or else the key itself. */
export const wordFor = (table, key) => (Object.hasOwn(words[table], key) ? words[table][key] : key);

export const isAlike = (a, b) => !a.localeCompare(b, "en", { sensitivity: "base", ignorePunctuation: true });
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const nameOf = (booking) =>
  booking.name || (booking.status === "blocked" ? words.blocked : words.no_name);

export function channelOf({ id }) {
  const prefix = id.split(":")[0];
  return Object.hasOwn(words.channels, prefix) ? words.channels[prefix] : "";
}

export function whoIs(customer) {
  const ending = customer.id.split(":").at(-1).slice(-4);
  const stranger = channelOf(customer) ? `${words.customer} ${ending}` : customer.id;
  return customer.name || customer.phone || stranger;
}
