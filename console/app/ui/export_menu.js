import { queryAsFile } from "../server/query.js";
import { showDialog } from "./dialog.js";
import { button, el } from "./dom.js";
import { dropdown } from "./dropdown.js";
import { icon } from "./icons.js";
import { errorNotice } from "./notices.js";

const FORMATS = [
  { label: "CSV for spreadsheets", format: "spreadsheet", extension: "csv" },
  { label: "CSV", format: "csv", extension: "csv" },
  { label: "JSON lines", format: "ndjson", extension: "ndjson" },
];

/**
 * The server writes the file, so it holds more than the page does.
 * @param {string} extent Tells which rows are exported.
 * @param {() => { name: string, sql: string }} subject
 */
export function exportMenu(extent, subject) {
  const opener = el("button", { type: "button", class: "quiet" }, icon("download"), "Export");

  /** @param {typeof FORMATS[number]} choice */
  async function download({ format, extension }) {
    const { name, sql } = subject();
    opener.ariaBusy = "true";
    try {
      const href = URL.createObjectURL(await queryAsFile(sql, format));
      el("a", { href, download: `${name}.${extension}` }).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      const close = button("Close", () => dialog.close());
      const dialog = showDialog("Nothing was exported", errorNotice(error), close);
    }
    opener.ariaBusy = "false";
  }

  return dropdown(opener, (close) => [
    el(
      "div",
      { class: "menu", onclick: close },
      ...FORMATS.map((choice) => button(choice.label, () => download(choice))),
    ),
    el("p", { class: "hint" }, extent),
  ]);
}
