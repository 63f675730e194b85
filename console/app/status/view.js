// The Status view, which keeps itself up to date.
import { poll } from "../server/polling.js";
import { query } from "../server/query.js";
import { linkTo } from "../state/route.js";
import { dataTable } from "../ui/data_table.js";
import { el, fill, holdsSelection } from "../ui/dom.js";
import { errorNotice } from "../ui/notices.js";
import { FORMATS, PANELS } from "./panels.js";
import { TILE_GROUPS } from "./tiles.js";

/**
 * @import { Result } from "../server/query.js"
 * @import { Panel } from "./panels.js"
 * @import { TileGroup } from "./tiles.js"
 *
 * @typedef {object} Part Fails alone, since a token may reach only some system tables.
 * @property {HTMLElement} element
 * @property {(signal: AbortSignal) => Promise<void>} refresh
 */

const REFRESH_MILLISECONDS = 2000;

export class StatusView {
  title = "Status";
  #tiles = TILE_GROUPS.map(tilesPart);
  #panels = PANELS.map(panelPart);
  #requests = new AbortController();
  element = el(
    "div",
    { class: "view status" },
    el("div", { class: "tiles" }, ...this.#tiles.map(({ element }) => element)),
    ...this.#panels.map(({ element }) => element),
  );

  async show() {
    this.hide();
    const { signal } = this.#requests;
    const refresh = async () => {
      await Promise.all([...this.#tiles, ...this.#panels].map((part) => part.refresh(signal)));
    };
    this.element.ariaBusy = "true";
    await refresh();
    this.element.ariaBusy = "false";
    poll(REFRESH_MILLISECONDS, signal, refresh);
  }

  hide() {
    this.#requests.abort();
    this.#requests = new AbortController();
  }
}

/**
 * A tile that fails is left out: the panel on the same table says why.
 * @param {TileGroup} group
 * @returns {Part}
 */
function tilesPart({ sql, draw }) {
  const element = el("div");
  return {
    element,
    async refresh(signal) {
      const result = await query(sql, signal).catch(() => null);
      if (!signal.aborted) fill(element, ...(result ? draw(result.rows[0].map(Number)) : []));
    },
  };
}

/**
 * @param {Panel} panel
 * @returns {Part}
 */
function panelPart({ title, sql, limit, whenEmpty }) {
  const body = el("div", { class: "panel-body" });
  const link = el("a", { href: linkTo("sql", { q: sql }) }, "Open in SQL");
  const heading = el("header", {}, el("h2", {}, title), link);

  /** @param {Result} result */
  const draw = ({ columns, rows }) => [
    rows.length === 0
      ? el("p", { class: "hint" }, whenEmpty)
      : dataTable({ columns, rows: rows.slice(0, limit) }, { formats: FORMATS, nullText: "" }),
    rows.length > limit && el("p", { class: "hint" }, `The first ${limit} are shown.`),
  ];
  return {
    element: el("section", { class: "panel", "aria-label": title }, heading, body),
    async refresh(signal) {
      const answer = query(`${sql} LIMIT ${limit + 1}`, signal);
      const content = await answer.then(draw, (error) => [errorNotice(error)]);
      if (!signal.aborted && !holdsSelection(body)) fill(body, ...content);
    },
  };
}
