export const find = (selector, within = document) => within.querySelector(selector);
export const findAll = (selector) => [...document.querySelectorAll(selector)];

// Children that are strings become text, never markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}
