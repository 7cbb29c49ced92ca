import { Ink } from "./ink.js";
import { follow, keepKey, post, takeFragment } from "./link.js";
import { Keypad } from "./keypad.js";
import { Pointer } from "./pointer.js";

const part = (id) => document.getElementById(id);
const ink = new Ink(part("ink"));
const keypad = new Keypad(
  (digits) => post("pin", { digits }).catch(() => {}),
  (isOpen) => {
    if (isOpen) post("typing").catch(() => {});
    part("pin").lastElementChild.textContent = isOpen ? texts.pin_back : texts.pin;
    part("prompt").textContent = isOpen ? texts.pin_prompt : prompt;
  },
);
let prompt = "";
let pointer; // where the page is the pad
let drawsOwnInk = false;

// Until the terminal has sent its own.
let texts = {
  offline: "Out of service",
  offline_hint: "Reconnecting. If this stays, ask a member of staff.",
};
const UNPAIRED = {
  heading: "This screen is not set up",
  hint: "Open it through the terminal’s launcher file.",
};
const BUTTONS = ["done", "clear", "cancel"];
const WARN_S = 10; // before time runs out
let countdown;

function greet(greeting) {
  texts = { ...greeting.texts };
  if (greeting.badge) texts.idle_hint = texts.idle_badge_hint;
  document.documentElement.lang = texts.language;
  part("place").textContent = texts.place;
  for (const id of [...BUTTONS, "pin"]) part(id).lastElementChild.textContent = texts[id];
}

function show(view, age_s = 0, words = { heading: texts[view.state], hint: texts[`${view.state}_hint`] }) {
  const signing = view.state === "signing";
  prompt = signing ? texts[view.again ? "again" : view.takes_ink ? "signing_screen" : "signing"] : "";
  keypad.offer(view.takes_pin ?? false);
  const shown = {
    who: signing ? view.who : "",
    detail: view.detail,
    prompt: keypad.isOpen ? texts.pin_prompt : prompt,
    number: view.total && texts.number.replace("{number}", view.number ?? 1).replace("{total}", view.total),
    consent: view.consent,
    heading: signing ? "" : words.heading,
    name: signing ? "" : view.who,
    hint: words.hint,
    "time-left": "",
    count: view.tries_left && texts[view.tries_left === 1 ? "tries_left_one" : "tries_left"].replace("{count}", view.tries_left),
  };
  for (const [id, text] of Object.entries(shown)) {
    // A screen reader would repeat a text that is set again.
    if (part(id).textContent !== (text ?? "")) part(id).textContent = text ?? "";
  }
  part("detail").style.setProperty("--length", view.detail?.length ?? 1);
  part("consent").style.setProperty("--length", view.consent?.length ?? 1);
  part("symbol").firstElementChild.setAttribute("href", `#${view.state}`);
  document.body.style.setProperty("--aspect", view.aspect ?? 0.6);
  document.body.dataset.state = view.state;
  ink.wipe();
  drawsOwnInk = view.takes_ink;
  if (drawsOwnInk) pointer ??= new Pointer(part("ink"), ink);
  pointer?.show(view.state);
  clearInterval(countdown);
  if (view.retry_after_s) countDown("count", texts.retry_in, view.retry_after_s - age_s);
  if (view.left_s) countDown("time-left", texts.time_left, view.left_s - age_s, WARN_S);
}

function countDown(id, text, left_s, from_s = Infinity) {
  const end = performance.now() + 1000 * left_s;
  const tick = () => {
    const seconds = Math.max(0, Math.ceil((end - performance.now()) / 1000));
    const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    if (seconds <= from_s) part(id).textContent = text.replace("{time}", time);
  };
  tick();
  countdown = setInterval(tick, 250);
}

const key = takeFragment();
if (key) keepKey(key);
addEventListener("contextmenu", (event) => event.preventDefault());
// If a press is lost, the feed is too, and the page says so.
for (const id of BUTTONS) part(id).onclick = async () => {
  await pointer?.flush();
  post(id).catch(() => {});
};

follow(
  (line) => {
    if (line.greeting) greet(line.greeting);
    if (line.view) show(line.view, line.age_s);
    if (line.ink && (line.greeting || !drawsOwnInk)) ink.flow(line.ink);
  },
  (cause) => (cause?.status === 401 ? show({ state: "error" }, 0, UNPAIRED) : show({ state: "offline" })),
);
