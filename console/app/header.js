// The bar of tabs and preferences.
import { forgetToken, onTokenChange, storedToken } from "./server/token.js";
import { showShortcuts } from "./shortcuts.js";
import { isDark, toggleTheme, toggleZone } from "./state/preferences.js";
import { zoneName } from "./text/time.js";
import { button, el, fill } from "./ui/dom.js";
import { iconButton } from "./ui/icons.js";

/** @import { View } from "./main.js" */

export class Header {
  /** @type {Map<View, HTMLAnchorElement>} */
  #tabs = new Map();
  /** @type {HTMLAnchorElement | undefined} */
  #current;
  #tools = el("div", { class: "bar" });
  /** @type {Record<string, () => void>} */
  keys = { "?": showShortcuts };

  /** @param {Map<string, View>} views */
  constructor(views) {
    for (const [name, view] of views) {
      const tab = el("a", { href: `#${name}` }, view.title);
      this.#tabs.set(view, tab);
      this.keys[this.#tabs.size] = () => tab.click();
    }
    const logo = el("img", { src: new URL("icon.svg", import.meta.url).href, alt: "" });
    this.element = el(
      "header",
      { class: "top" },
      el("h1", {}, logo, el("span", {}, "Hermod")),
      el("nav", {}, ...this.#tabs.values()),
      this.#tools,
    );
    onTokenChange(() => this.#drawTools());
  }

  /**
   * A tab leads back to where its view was left.
   * @param {View} view
   */
  show(view) {
    this.#current?.removeAttribute("aria-current");
    this.#current = this.#tabs.get(view);
    this.#current?.setAttribute("aria-current", "page");
    this.#current?.setAttribute("href", location.hash || "#search");
    this.#drawTools();
  }

  #drawTools() {
    const signOut = () => {
      forgetToken();
      location.reload();
    };
    fill(
      this.#tools,
      button(zoneName(), toggleZone, {
        class: "quiet",
        title: "Switch between local time and UTC",
      }),
      iconButton(isDark() ? "sun" : "moon", "Switch between light and dark", toggleTheme),
      iconButton("help", "Keyboard shortcuts", showShortcuts),
      storedToken() !== null && button("Sign out", signOut, { class: "quiet" }),
    );
  }
}
