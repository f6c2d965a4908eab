const TIMEOUT_SECONDS = 30;
export const NO_ANSWER = 0;

// A GET, or with `message` a POST. Gives the server's view, or else the status and how long to wait.
export async function request(path, headers, message) {
  const post = message && {
    method: "POST",
    headers: { ...headers, "Content-Type": "application/json" },
    body: JSON.stringify({ message_id: message.id, text: message.text, seen: message.seen }),
  };
  try {
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const response = await fetch(path, { headers, signal, ...post });
    if (response.ok) return { view: await response.json() };
    return { status: response.status, wait: Number(response.headers.get("Retry-After")) };
  } catch {
    return { status: NO_ANSWER };
  }
}
