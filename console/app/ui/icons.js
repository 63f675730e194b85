import { button } from "./dom.js";

/** @import { Attributes } from "./dom.js" */

const SVG = "http://www.w3.org/2000/svg";
/** @param {number} radius */
const circle = (radius) => `M${8 - radius} 8a${radius} ${radius} 0 1 0 0-.01z`;

/** Strokes on a grid of 16. */
const PATHS = {
  check: "M3 8.5l3.5 3.5L13 4.5",
  clock: `${circle(6)}M8 4.5V8l2.5 1.5`,
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  column: "M2.5 3h11v10h-11zM6.2 3v10M9.8 3v10",
  copy: "M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1",
  down: "M4 6l4 4 4-4",
  download: "M8 2.5V10M5 7.5l3 3 3-3M3 13.5h10",
  help: `${circle(6.5)}M6.2 6.3a1.8 1.8 0 1 1 2.6 1.6C8.2 8.2 8 8.5 8 9.2M8 11.4v.1`,
  left: "M10 4L6 8l4 4",
  minus: "M3.5 8h9",
  moon: "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7z",
  plus: "M3.5 8h9M8 3.5v9",
  right: "M6 4l4 4-4 4",
  split: "M3.5 13V8M8 13V3M12.5 13V6",
  sun: `${circle(2.8)}M8 1v1.5M8 13.5V15M1 8h1.5M13.5 8H15M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1`,
  up: "M4 10l4-4 4 4",
  wrap: "M2.5 4h11M2.5 8H11a2 2 0 0 1 0 4H8.5M10 10.5L8.5 12l1.5 1.5M2.5 12h3",
  zoomOut: "M2.5 7a4.5 4.5 0 1 0 0-.01zM10.5 10.5L14 14M5 7h4",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", PATHS[name]);
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  return svg;
}

/**
 * @param {keyof typeof PATHS} name
 * @param {string} title
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} attributes
 */
export function iconButton(name, title, onclick, attributes = {}) {
  return button(icon(name), onclick, { class: "icon", title, "aria-label": title, ...attributes });
}
