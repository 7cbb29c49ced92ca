// Pieces that every section of the desk uses.
import { find, make } from "./dom.js";

const MAX_ROWS = 200;
const MESSAGE_MS = 8000;
let fading;

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const name = (text) => make("b", {}, make("bdi", {}, text));
export const tag = (text, tone = "") => make("span", { className: `tag ${tone}` }, text);

export const scoreCell = ({ score, pass_mark }) => [
  score?.toFixed(2),
  pass_mark !== null && make("span", { className: "muted mark" }, ` needed ${pass_mark.toFixed(2)}`),
];

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const times = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "medium" });
export const day = (seconds) => dates.format(seconds * 1000);
export const moment = (seconds) => times.format(seconds * 1000);

// A trouble stays until the next action; good news fades.
export function say(text, tone = "") {
  const message = find("#message");
  if (!message) return;
  Object.assign(message, { textContent: text, className: tone });
  clearTimeout(fading);
  if (!tone) fading = setTimeout(() => (message.textContent = ""), MESSAGE_MS);
}

// The second click of a double click would land on whatever the first has put there, unseen.
const dropRepeat = (event) => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
};
addEventListener("click", dropRepeat, true);

// An event handler that runs `action`, once at a time, and shows why it failed.
export function handling(action) {
  let isRunning = false;
  return async (event) => {
    event?.preventDefault();
    if (isRunning) return;
    isRunning = true;
    say("");
    try {
      await action(event);
    } catch (error) {
      if (error.reason !== "cancelled") say(sentence(error.message), "bad");
    } finally {
      isRunning = false;
    }
  };
}

export const button = (label, action, kind = "") =>
  make("button", { className: `button ${kind}`, onclick: handling(action) }, label);

export function confirmed(heading, text, verb, mayCancel = true) {
  const dialog = find("#question");
  find("h2", dialog).textContent = heading;
  find("p", dialog).textContent = text;
  find("[value=yes]", dialog).textContent = verb;
  find("[value='']", dialog).hidden = !mayCancel;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (!dialog.open) find("h2", dialog).textContent = ""; // it may be a PIN
      resolve(dialog.returnValue === "yes");
    };
  });
}

// `cellsOf` gives an item's cells; a cell is a text, an element or a list of them.
export function fillList(section, headings, items, cellsOf, whenEmpty) {
  const row = (kind, cells) => make("tr", {}, ...cells.map((cell) => make(kind, {}, ...[cell].flat())));
  const rows = items.slice(0, MAX_ROWS).map((item) => row("td", cellsOf(item)));
  const table = make("table", {}, make("thead", {}, row("th", headings)), make("tbody", {}, ...rows));
  const list = find(`#${section} .list`);
  list.replaceChildren(items.length ? table : make("p", {}, whenEmpty));
  if (items.length > MAX_ROWS) list.append(make("p", {}, `The first ${MAX_ROWS} of ${items.length}.`));
}
