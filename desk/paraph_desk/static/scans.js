import { find, make } from "./dom.js";
import { get, post } from "./link.js";
import { button, day, fillList, moment, name, say } from "./parts.js";

const VERDICTS = { accept: "Recorded as genuine.", reject: "Recorded as forged.", discard: "Discarded." };

export async function loadScans() {
  const reviews = await get("reviews");
  const cells = (info) => [
    moment(info.time),
    name(info.user),
    name(info.reference ?? ""),
    info.score.toFixed(1),
    day(info.expires_at),
    button("Compare", () => compare(info)),
  ];
  fillList("scans", ["Sent", "Id", "Reference", "Score", "Expires", ""], reviews, cells, "No scan is waiting.");
  find("#review").hidden = true;
  find("#review").replaceChildren();
  if (reviews.length) await compare(reviews[0]);
}

async function compare({ review, user, time, reference }) {
  const { scan, references } = await post("reviews/show", { review });
  const close = (verdict) => async () => {
    await post("reviews/close", { review, verdict });
    await loadScans();
    say(`${VERDICTS[verdict]} The scan is erased.`);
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
  find("#review").hidden = false;
  scrollTo(0, 0);
}
