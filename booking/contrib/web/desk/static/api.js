// Requests to the server.

import { announceChange, place } from "./state.js";
import { words } from "./words.js";

const PATIENCE_MS = 20_000;

export class Refusal extends Error {
  /** `code` is a key of the page's words, or else a sentence of the server's. */
  constructor(code) {
    super(Object.hasOwn(words.errors, code) ? words.errors[code] : code);
    this.code = code;
  }
}

export async function request(path, body) {
  let response, answer;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: { "X-Desk": "1", "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    answer = await response.json();
  } catch {
    throw new Refusal("unreachable");
  }
  if (response.ok) return answer;
  if (answer.error === "signed_out") dispatchEvent(new Event("desk-signed-out"));
  if (response.status >= 500) throw new Refusal("unreachable");
  throw new Refusal(response.status === 429 ? "too_many" : answer.error);
}

function address(name, query = {}) {
  const given = Object.entries({ business: place().business, ...query });
  return `api/${name}?${new URLSearchParams(given.filter(([, value]) => value))}`;
}

export const get = (name, query) => request(address(name, query));
/** Even a refusal is news: someone else may have taken the time. */
export const post = (name, body) => request(address(name), body).finally(announceChange);

/** Posts under one request id for as long as the body is the same, so that a retry counts once. */
export function postingOnce(name) {
  let last, id;
  return async (body) => {
    if (last !== JSON.stringify(body)) {
      last = JSON.stringify(body);
      id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    }
    const answer = await post(name, { ...body, request_id: id });
    last = undefined;
    return answer;
  };
}
