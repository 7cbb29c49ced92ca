// Which section is on the screen. Each registers what loads it.
import { findAll } from "./dom.js";
import { hideReview } from "./scans.js";

const loaders = {};
export const onOpen = (section, loader) => (loaders[section] = loader);

export async function open(section, ...given) {
  hideReview();
  for (const each of findAll("section")) each.hidden = each.id !== section;
  const tabbed = section === "person" ? "people" : section;
  for (const tab of findAll("[data-section]")) tab.ariaCurrent = tab.dataset.section === tabbed;
  await loaders[section]?.(...given);
}
