import { el } from "./dom.js";

const MARGIN = 8;

/**
 * Makes the button open a panel below it, which Escape or a click elsewhere closes.
 * @param {HTMLButtonElement} opener
 * @param {(close: () => void) => Node[]} content Called each time it opens.
 */
export function dropdown(opener, content) {
  const panel = el("div", { popover: "auto" });
  opener.popoverTargetElement = panel;
  panel.addEventListener("beforetoggle", (event) => {
    if (event.newState !== "open") return;
    panel.replaceChildren(...content(() => panel.hidePopover()));
    panel.querySelector("button")?.setAttribute("autofocus", "");
    requestAnimationFrame(() => {
      const { bottom, right } = opener.getBoundingClientRect();
      panel.style.top = `${bottom + MARGIN / 2}px`;
      panel.style.left = `${Math.max(MARGIN, right - panel.offsetWidth)}px`;
    });
  });
  return el("div", { class: "dropdown" }, opener, panel);
}
