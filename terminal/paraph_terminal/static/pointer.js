// The page as the pad: draws what a finger or pen writes, and sends each sample to the terminal.

import { post } from "./link.js";

const [UP, DOWN, PALM] = [0, 1, 2];
const GATHER_MS = 20;
const BEAT_MS = 500;
const BATCH_SAMPLES = 200;
const round = (value) => Math.round(value * 1e5) / 1e5;

export class Pointer {
  #page = crypto.randomUUID();
  #number = 0;
  #unsent = [];
  #sending = Promise.resolve();
  #timer = 0;
  #writer = null; // the pointer that is down
  #sheet = null;
  #area = null; // wider than the sheet where the page has room
  #hasPen = false;
  #isSigning = false;

  constructor(canvas, ink) {
    this.canvas = canvas;
    this.ink = ink;
    // Else Chromium takes a quick last stroke for a fling, and swallows the next tap on a button.
    canvas.parentElement.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    addEventListener("pointerdown", (event) => this.#press(event));
    addEventListener("pointermove", (event) => this.#move(event));
    addEventListener("pointerup", (event) => this.#lift(event, UP));
    // The browser takes back what it finds to be a resting hand.
    addEventListener("pointercancel", (event) => this.#lift(event, PALM));
  }

  // An accept may come before the last stroke, which still belongs to the signature.
  show(state) {
    this.#isSigning = state === "signing";
    if (state !== "accept") [this.#sheet, this.#hasPen] = [null, false];
  }

  // Resolves once the terminal has all the ink so far.
  flush() {
    clearTimeout(this.#timer);
    this.#timer = this.#writer ? setTimeout(() => this.flush(), BEAT_MS) : 0;
    return (this.#sending = this.#sending.then(async () => {
      while (this.#unsent.length || this.#writer) {
        const samples = this.#unsent.splice(0, BATCH_SAMPLES);
        const batch = { page: this.#page, number: this.#number++, sent_ms: performance.now(), samples };
        await post("pointer", batch).catch(() => {}); // the gap in the numbers tells
        if (samples.length < BATCH_SAMPLES) break;
      }
    }));
  }

  #press(event) {
    if (this.#isSigning && this.canvas.checkVisibility()) {
      this.#sheet = this.canvas.getBoundingClientRect();
      this.#area = this.canvas.parentElement.getBoundingClientRect();
    } else if (this.#isSigning) return;
    const { clientX: x, clientY: y, pointerType: type } = event;
    const area = this.#sheet && this.#area;
    if (!area || event.button || x < area.left || x > area.right || y < area.top || y > area.bottom) return;
    if (type === "pen" && this.#writer?.pointerType === "touch") this.#lift(this.#writer, PALM, event.timeStamp);
    if (this.#writer || (this.#hasPen && type === "touch")) return;
    this.#hasPen ||= type === "pen";
    this.#writer = event;
    this.#writer.sheet = this.#sheet;
    this.#write(event, true);
  }

  #move(event) {
    if (event.pointerId !== this.#writer?.pointerId) return;
    const all = event.getCoalescedEvents?.() ?? [];
    for (const each of all.length ? all : [event]) this.#write(each, false);
  }

  #lift(event, state, time = event.timeStamp) {
    if (event.pointerId !== this.#writer?.pointerId) return;
    this.#writer = null;
    this.#unsent.push([round(time), 0, 0, 0, state]);
    this.flush();
  }

  #write(event, starts) {
    const { left, top, width } = this.#writer.sheet;
    const [x, y] = [event.clientX - left, event.clientY - top].map((place) => round(place / width));
    if (this.#isSigning) this.ink.add([[x, y, starts]]);
    if (this.#unsent.push([round(event.timeStamp), x, y, round(event.pressure), DOWN]) === 1) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.flush(), GATHER_MS);
    }
  }
}
