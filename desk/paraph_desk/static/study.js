import { find, findAll, make } from "./dom.js";
import { Ink } from "./ink.js";
import { get, post } from "./link.js";
import { button, confirmed, fillList, handling, name, plural, say } from "./parts.js";
import { placed, setGuide, usePad } from "./signing.js";

const REPLAY_ASPECT = 0.5;
const TAKEN = { genuine: "Saved as genuine", forgery: "Saved as a forgery", practice: "Not saved" };
const replay = new Ink(find("#replay"));
let study, writer, model, lastSaved, frame;
let turn = 0;

export function prepareStudy(about) {
  study = about.study;
  find("#add-writer").hidden = find("#study .list").hidden = !study;
  find("#study-note").textContent = study
    ? `Take 10 to 15 signatures from each writer, and let others forge them. Then run: paraph evaluate ${study.folder}`
    : "To measure this site’s own error rates, start the desk as: paraph desk --study FOLDER";
}

export async function loadStudy() {
  if (!study) return;
  const writers = await get("study");
  const cells = (each) => [
    name(each.writer),
    plural(each.genuine, "signature"),
    `${each.forgery} ${each.forgery === 1 ? "forgery" : "forgeries"}`,
    [
      Object.assign(button("Open", () => choose(each.writer)), { ariaPressed: each.writer === writer }),
      button("Erase", () => erase(each.writer), "danger"),
    ],
  ];
  fillList("study", ["Writer", "Genuine", "Forged", ""], writers, cells, "The study has no writer yet.");
  const chosen = writers.find((each) => each.writer === writer);
  find("#writer").hidden = !chosen;
  find("#writer h2").textContent = writer;
  for (const step of findAll("#watch, [data-take=practice], [data-take=forgery]")) {
    // A forgery counts as skilled only after the forger has watched.
    step.disabled = !chosen?.genuine || (step.id !== "watch" && !model);
  }
  const saved = chosen ? await post("study/signatures", { writer }) : [];
  const figure = ({ file, picture }) =>
    make("figure", {}, make("img", { src: picture, alt: file }), make("figcaption", {}, file), button("Remove", () => drop(file), "danger"));
  find("#saved").replaceChildren(...saved.map(figure));
}

async function drop(file) {
  await post("study/drop", { writer, file });
  if (file === lastSaved) showTaken(null);
  await loadStudy();
}

async function choose(chosen) {
  [writer, model, turn] = [chosen, null, 0];
  cancelAnimationFrame(frame);
  replay.wipe();
  find("#replay-note").textContent = "Watch replays a genuine signature here.";
  showTaken(null);
  await loadStudy();
  scrollTo(0, 0);
}

function showTaken(taken, label) {
  lastSaved = taken?.file;
  Object.assign(find("#taken"), { src: taken?.picture ?? "data:,", hidden: !taken });
  const note = taken && `${TAKEN[label]}, ${taken.duration_s.toFixed(1)} s.`;
  find("#taken-note").textContent = note ?? "The last signature shows here.";
  find("#drop").disabled = !lastSaved;
}

async function take(label) {
  setGuide(label === "practice" ? model : null);
  try {
    showTaken(await usePad("study/take", { writer, label }), label);
  } finally {
    setGuide(null);
  }
  await loadStudy();
}

async function watch() {
  model = await post("study/watch", { writer, turn: turn++ });
  const { points, duration_s } = model;
  const height = 2 * points.reduce((most, [, , y]) => Math.max(most, y), 0.01);
  const size = 0.8 * Math.min(1, REPLAY_ASPECT / height);
  const start = performance.now();
  let shown = 0;
  const advance = () => {
    const from = shown;
    while (shown < points.length && points[shown][0] * 1000 <= performance.now() - start) shown++;
    replay.add(placed(points.slice(from, shown), size, REPLAY_ASPECT));
    if (shown < points.length) frame = requestAnimationFrame(advance);
    else find("#replay-note").textContent = `Genuine, at its real speed: ${duration_s.toFixed(1)} s.`;
  };
  cancelAnimationFrame(frame);
  replay.wipe();
  find("#replay-note").textContent = "Replaying…";
  advance();
  await loadStudy();
}

async function erase(chosen) {
  const warning = "Their signatures, and all forgeries of them, are deleted from the study.";
  if (!(await confirmed(`Erase ${chosen}?`, warning, "Erase"))) return;
  await post("study/erase", { writer: chosen });
  await choose(chosen === writer ? null : writer);
}

find("#watch").onclick = handling(watch);
for (const each of findAll("[data-take]")) each.onclick = handling(() => take(each.dataset.take));

find("#drop").onclick = handling(() => drop(lastSaved));

find("#add-writer").onclick = handling(async () => {
  if (!(await confirmed("The writer’s consent", `“${study.consent}”`, "The writer agrees"))) return;
  await choose((await post("study/add", { consent: true })).writer);
  say(`Give the writer their code, ${writer}. It is the only way to find their signatures.`);
});
