// What outlasts the tab, and is shared with the visitor's other tabs. Where storage is forbidden
// or full, it lasts as long as the page.

const PREFIX = `booking:${location.pathname}:`;
const unsaved = new Map();

export function load(key) {
  if (unsaved.has(key)) return unsaved.get(key);
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

export function save(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
  return value;
}

export function onChangeInAnotherTab(key, listener) {
  addEventListener("storage", (event) => event.key === PREFIX + key && listener());
}
