// A PIN, typed on the screen or on a keyboard.

import { find, make } from "./dom.js";

const PIN_DIGITS = 6;

export class Keypad {
  #digits = "";

  constructor(onPin, onToggle) {
    Object.assign(this, { onPin, onToggle });
    const keys = [..."123456789", "⌫", "0"];
    find("#keys").append(...keys.map((key) => make("button", { type: "button", onclick: () => this.#press(key) }, key)));
    addEventListener("keydown", ({ key }) => {
      if (this.isOffered && /^\d$/.test(key)) this.#open(true);
      if (this.isOpen) this.#press(key === "Backspace" ? "⌫" : key);
    });
    find("#pin").onclick = () => this.#open(!this.isOpen);
  }

  get isOpen() {
    return document.body.hasAttribute("data-keypad");
  }

  offer(isOffered) {
    this.isOffered = isOffered;
    find("#pin").hidden = !isOffered;
    // A brush against the pad brings a new prompt, which must not close the keys.
    if (!isOffered) this.#open(false);
  }

  #open(isOpen) {
    if (isOpen === this.isOpen) return;
    document.body.toggleAttribute("data-keypad", isOpen);
    this.#set("");
    this.onToggle(isOpen);
  }

  #press(key) {
    if (this.#digits.length === PIN_DIGITS) return; // it has been sent
    if (key === "⌫") this.#set(this.#digits.slice(0, -1));
    else if (/^\d$/.test(key)) this.#set(this.#digits + key);
    if (this.#digits.length === PIN_DIGITS) this.onPin(this.#digits);
  }

  #set(digits) {
    this.#digits = digits;
    find("#typed").textContent = "●".repeat(digits.length).padEnd(PIN_DIGITS, "○");
  }
}
