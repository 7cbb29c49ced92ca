// A page's link to its server: the key, requests, and the feed of views and ink.

import { beforeRetry, readLines, send } from "./lines.js";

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

const request = (path, options) => send(path, sessionStorage.getItem(slot), options);

export const get = async (path) => (await request(path)).json();

export async function post(path, body = {}) {
  const response = await request(path, { method: "POST", body: JSON.stringify(body) });
  return response.status === 204 ? null : response.json();
}

// Calls onLine with each line of the feed. After a break, it reconnects unless onLost says false.
export async function follow(onLine, onLost, stopped = new AbortController().signal) {
  for (;;) {
    const cause = await readLines("feed", sessionStorage.getItem(slot), onLine, stopped).catch((error) => error);
    if (stopped.aborted || (await onLost(cause)) === false) return;
    await beforeRetry();
  }
}
