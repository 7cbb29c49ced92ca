import { find, findAll, make } from "./dom.js";
import { get, post } from "./link.js";
import { button, day, fillList, moment, name, say, scoreCell } from "./parts.js";

const VERDICTS = { accept: "recorded as genuine", reject: "recorded as forged", discard: "discarded" };
const WATCH_MS = 2000;
const LOOKING_MS = 1500;
let shown = null;

export async function loadScans() {
  hideReview();
  const reviews = await get("reviews");
  listScans(reviews);
  if (reviews.length) await compare(reviews[0]);
}

function listScans(reviews) {
  const cells = (info) => [
    moment(info.time),
    name(info.user),
    name(info.reference ?? ""),
    scoreCell(info),
    day(info.expires_at),
    button("Compare", () => compare(info)),
  ];
  fillList("scans", ["Sent", "Id", "Reference", "Score", "Expires", ""], reviews, cells, "No scan is waiting.");
}

export function hideReview() {
  shown = null;
  find("#review").hidden = true;
  find("#review").replaceChildren();
}

// A scan must not stay on the screen once it is erased or decided elsewhere.
setInterval(async () => {
  const watched = find("#review") && shown;
  const reviews = watched && (await get("reviews").catch(() => null));
  if (!reviews || shown !== watched || reviews.some(({ review }) => review === shown)) return;
  hideReview();
  listScans(reviews);
}, WATCH_MS);

// The next scan's buttons appear under the pointer, where a slow second click would judge it unseen.
function holdVerdicts() {
  for (const each of findAll("#review button")) {
    each.disabled = true;
    setTimeout(() => (each.disabled = false), LOOKING_MS);
  }
}

async function compare({ review, user, time, reference }) {
  const { scan, references } = await post("reviews/show", { review });
  const close = (verdict) => async () => {
    await post("reviews/close", { review, verdict });
    await loadScans();
    holdVerdicts();
    say(`The scan of ${user} is ${VERDICTS[verdict]}, and erased.`);
  };
  const column = (heading, content) => make("div", {}, make("h3", {}, heading), content);
  const pictures = references.map((src, index) => make("img", { src, alt: `Reference ${index + 1}` }));
  find("#review").replaceChildren(
    make("div", { className: "row" }, make("h2", {}, name(user)), make("span", { className: "muted" }, name(reference ?? ""), " ", moment(time))),
    make(
      "div",
      { className: "pair" },
      column("The scan", make("img", { src: scan, alt: "The scan", className: "questioned" })),
      column(`${references.length} references`, make("div", { className: "references" }, ...pictures)),
    ),
    make(
      "div",
      { className: "row" },
      make("div", {}, button("Genuine", close("accept")), " ", button("Forged", close("reject"))),
      button("Discard", close("discard"), "danger"),
    ),
  );
  shown = review;
  find("#review").hidden = false;
  scrollTo(0, 0);
}
