// A page's link to its server: the key, requests, and the feed of views and ink.

const SILENCE_MS = 6000; // three missed heartbeats
const RETRY_MS = 500;

export class Refusal extends Error {
  constructor(status, { error, message }) {
    super(message);
    this.status = status;
    this.reason = error;
  }
}

// What follows "#" in the address. It is taken out, so that it stays off the screen.
export function takeFragment() {
  const fragment = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  addEventListener("hashchange", () => location.reload());
  return fragment;
}

// Unlike a cookie, session storage is closed to servers on this host's other ports.
const slot = `key ${location.pathname}`;
export const keepKey = (key) => sessionStorage.setItem(slot, key);
export const dropKey = () => sessionStorage.removeItem(slot);
export const hasKey = () => sessionStorage.getItem(slot) !== null;

async function request(path, options) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem(slot)}` };
  const response = await fetch(path, { ...options, headers });
  if (!response.ok) throw new Refusal(response.status, await response.json());
  return response;
}

export const get = async (path) => (await request(path)).json();

export async function post(path, body = {}) {
  const response = await request(path, { method: "POST", body: JSON.stringify(body) });
  return response.status === 204 ? null : response.json();
}

// Calls onLine with each line of the feed. After a break, it reconnects unless onLost says false.
export async function follow(onLine, onLost, stopped = new AbortController().signal) {
  for (;;) {
    const cause = await read(onLine, stopped).catch((error) => error);
    if (stopped.aborted || (await onLost(cause)) === false) return;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function read(onLine, stopped) {
  const stop = new AbortController();
  let silence = setTimeout(() => stop.abort(), SILENCE_MS);
  try {
    const response = await request("feed", { signal: AbortSignal.any([stop.signal, stopped]) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk; !(chunk = await reader.read()).done; ) {
      clearTimeout(silence);
      silence = setTimeout(() => stop.abort(), SILENCE_MS);
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      for (const line of lines) onLine(JSON.parse(line));
    }
  } finally {
    clearTimeout(silence);
    stop.abort();
  }
}
