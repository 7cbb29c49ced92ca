// The dialog that guides a person at the pad. The feed opens and closes it.
import { find, make } from "./dom.js";
import { Ink } from "./ink.js";
import { post } from "./link.js";
import { handling, say, sentence } from "./parts.js";

const dialog = find("#signing");
const ink = new Ink(find("#ink"));
const guide = new Ink(find("#guide"));
let model = null;
// Set while this tab waits for the pad, so that after a reload it can tell how that ended.
const WAITING = "waiting for the pad";
let wasReloaded = sessionStorage.getItem(WAITING) !== null;

export async function usePad(path, request) {
  sessionStorage.setItem(WAITING, "");
  try {
    const answer = await post(path, request);
    sessionStorage.removeItem(WAITING);
    return answer;
  } catch (error) {
    if (error.status) sessionStorage.removeItem(WAITING); // otherwise the page is on its way out
    throw error;
  }
}

find("#done").onclick = handling(() => post("done"));
find("#clear").onclick = handling(() => post("clear"));
find("#cancel").onclick = dialog.oncancel = handling(() => post("cancel"));

// A study's signature to trace over, or null.
export const setGuide = (animation) => (model = animation);

// The points of a study's signature as ink in the middle of a sheet, `size` shares across.
export const placed = (points, size, aspect) =>
  points.map(([, x, y, starts]) => [0.5 + x * size, aspect / 2 + y * size, starts]);

export function onFeed({ view, ink: points }) {
  if (view) show(view);
  if (points) ink.flow(points);
}

function show({ title, prompt, ended }) {
  if (wasReloaded && ended) {
    wasReloaded = false;
    sessionStorage.removeItem(WAITING);
    say(ended, "bad");
  }
  ink.wipe();
  guide.wipe();
  if (!prompt) return dialog.close();
  const { number, total, pad } = prompt;
  dialog.style.setProperty("--aspect", pad.aspect);
  find("#purpose").textContent = title;
  find("#step").textContent = total > 1 ? `Signature ${number} of ${total}` : "Sign on the pad";
  find("#steps").replaceChildren(...Array.from({ length: total > 1 ? total : 0 }, step(number)));
  Object.assign(find("#feedback"), { textContent: feedback(prompt), className: prompt.reason ? "again" : "" });
  if (!dialog.open) dialog.showModal();
  if (model) {
    const lifeSize = model.size_mm && pad.width_mm && model.size_mm / pad.width_mm;
    guide.add(placed(model.points, lifeSize || 0.4, pad.aspect));
  }
}

const step = (current) => (_, index) => {
  const className = index + 1 < current ? "done" : index + 1 === current ? "now" : "";
  return make("li", { className }, className === "done" ? "✓" : index + 1);
};

function feedback({ number, message }) {
  if (message) return sentence(message);
  if (number > 1) return "That one is good. Rest a moment, then sign again.";
  return model ? "Trace the pale line. This is not saved." : "Sign at your usual size and speed.";
}
