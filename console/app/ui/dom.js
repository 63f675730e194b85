// Builds elements. A string is always text, never markup.

/**
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {string | number | boolean | undefined | ((event: any) => unknown)} Attribute
 * @typedef {Record<string, Attribute>} Attributes A function, such as onclick, is a listener.
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), value);
    } else if (typeof value === "boolean" && !name.startsWith("aria-")) {
      element.toggleAttribute(name, value);
    } else if (value !== undefined) {
      element.setAttribute(name, String(value));
    }
  }
  element.append(...present(children));
  return element;
}

/**
 * @param {Child | Child[]} content
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} attributes
 */
export function button(content, onclick, attributes = {}) {
  return el("button", { type: "button", onclick, ...attributes }, ...[content].flat());
}

/**
 * Replaces the children. The keyboard's focus moves to the new control of the same name.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = document.activeElement;
  const hadFocus = parent.contains(focused);
  parent.replaceChildren(...present(children));
  if (!focused || !hadFocus || document.activeElement === focused) return;
  /** @param {Element} control */
  const nameOf = (control) => control.getAttribute("title") ?? control.textContent;
  const controls = /** @type {NodeListOf<HTMLElement>} */ (
    parent.querySelectorAll(focused.tagName)
  );
  [...controls].find((each) => nameOf(each) === nameOf(focused))?.focus({ preventScroll: true });
}

/** @param {Element} element */
export function holdsSelection(element) {
  const selection = getSelection();
  return selection !== null && !selection.isCollapsed && element.contains(selection.anchorNode);
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}
