// The SQL view. Its URL holds the last statement that only reads, and how the result is shown.
import { query, queryReadOnly } from "../server/query.js";
import { ServerError } from "../server/request.js";
import { linkTo, navigate } from "../state/route.js";
import { button, el, fill } from "../ui/dom.js";
import { exportMenu } from "../ui/export_menu.js";
import { emptyNotice, errorNotice } from "../ui/notices.js";
import { resultChart } from "./chart.js";
import { Editor } from "./editor.js";
import { rememberStatement } from "./history.js";
import { describeResult, resultPlan, resultTable } from "./output.js";
import { Sidebar } from "./sidebar.js";
import { indexOfByte, isQuery, onlyReads, statementsOf } from "./statements.js";

/** @import { Result } from "../server/query.js" */

const DISPLAYS = { table: "Table", chart: "Chart", plan: "Plan" };
/** A link's statement goes to the server in a URL, whose length servers and proxies limit. */
const MAX_LINKED_LENGTH = 6000;

export class SqlView {
  title = "SQL";
  /** @type {Editor} */
  #editor = new Editor(
    () => this.#submit(this.#display),
    () => this.#sidebar.suggestionsFor(this.#editor.text),
  );
  #sidebar = new Sidebar(
    (name) => this.#editor.insert(name),
    (sql) => {
      this.#editor.replace(sql);
      this.#submit("table");
    },
  );
  #stop = button("Stop", () => this.#interrupt(), { hidden: true });
  #tabs = Object.entries(DISPLAYS).map(([name, label]) =>
    button(label, () => this.#chooseDisplay(name), { value: name }),
  );
  #note = el("span", { class: "note", role: "status" });
  #export = exportMenu("Runs the query again, for all its rows.", () => ({
    name: "result",
    sql: this.#sql,
  }));
  #output = el("div", { class: "list" });

  #display = "table";
  /** The statement in the URL. The editor may have moved on, and keeps its text until this changes. */
  #linked = "";
  /** The statement whose output is shown or on its way. */
  #sql = "";
  /** @type {Result | undefined} */
  #result;
  /** Set while the URL changes to a statement that the user has asked to run. */
  #isSubmitting = false;
  #isShown = false;
  #requests = new AbortController();
  keys = { "/": () => this.#editor.focus() };

  constructor() {
    const run = button(["Run", el("kbd", {}, "Ctrl Enter")], () => this.#submit(this.#display), {
      class: "primary",
    });
    const tabs = el("div", { class: "segments" }, ...this.#tabs);
    const summary = el(
      "div",
      { class: "summary" },
      run,
      tabs,
      this.#stop,
      this.#note,
      this.#export,
    );
    const results = el(
      "section",
      { class: "results" },
      this.#editor.element,
      summary,
      this.#output,
    );
    const panes = el("div", { class: "panes" }, this.#sidebar.element, results);
    this.element = el("div", { class: "view sql" }, panes);
  }

  /** @param {URLSearchParams} params */
  show(params) {
    if (!this.#isShown) this.#sidebar.load();
    this.#isShown = true;
    const sql = params.get("q") ?? "";
    this.#showDisplay(params.get("show") ?? "table");
    const isNew = sql !== this.#linked;
    this.#linked = sql;
    if (isNew && !this.#isSubmitting && !this.#editorHolds(sql)) this.#editor.text = sql;

    if (this.#isSubmitting) {
      this.#run(sql, query);
    } else if (!isNew && this.#sql && !onlyReads(this.#sql)) {
      // A change goes on, and its outcome stays in sight.
    } else if (!isNew && this.#result) {
      this.#drawResult(this.#result);
    } else if (onlyReads(sql) && encodeURIComponent(sql).length <= MAX_LINKED_LENGTH) {
      this.#run(sql, queryReadOnly);
    } else {
      this.#begin("");
      const advice = sql ? "Read the statement before you run it." : "Results appear here.";
      fill(this.#output, emptyNotice(advice));
    }
  }

  hide() {
    this.#isShown = false;
    if (onlyReads(this.#sql)) this.#requests.abort();
  }

  /**
   * As a whole statement: a longer one that starts alike has other results.
   * @param {string} sql
   */
  #editorHolds(sql) {
    return statementsOf(this.#editor.text).some((statement) => statement.sql === sql);
  }

  /** @param {string} display */
  #submit(display) {
    const sql = this.#editor.statement?.sql;
    if (!sql) return;
    if (!onlyReads(sql)) {
      this.#showDisplay("table");
      this.#run(sql, query);
      return;
    }
    this.#isSubmitting = true;
    navigate(linkToResult(sql, display));
    this.#isSubmitting = false;
  }

  /** @param {string} display */
  #chooseDisplay(display) {
    const sql = this.#editor.statement?.sql ?? "";
    if (sql !== this.#sql && onlyReads(sql)) this.#submit(display);
    else navigate(linkToResult(this.#linked, display));
  }

  /** @param {string} display */
  #showDisplay(display) {
    this.#display = Object.hasOwn(DISPLAYS, display) ? display : "table";
    for (const tab of this.#tabs) tab.ariaPressed = String(tab.value === this.#display);
  }

  /**
   * Drops the last statement and its output.
   * @param {string} sql
   */
  #begin(sql) {
    this.#requests.abort();
    this.#requests = new AbortController();
    this.#sql = sql;
    this.#result = undefined;
    this.#export.hidden = !onlyReads(sql);
    this.#showRunning(false);
    return this.#requests.signal;
  }

  /** @param {boolean} isRunning */
  #showRunning(isRunning) {
    this.element.ariaBusy = String(isRunning);
    this.#stop.hidden = !isRunning;
    fill(this.#note, isRunning && "Running…");
  }

  /** The server cancels a statement whose client has gone. */
  #interrupt() {
    const advice = onlyReads(this.#sql) ? "" : " The statement may already have taken effect.";
    this.#begin("");
    fill(this.#output, emptyNotice(`Stopped.${advice}`));
  }

  /**
   * A plan is shown without running the query, which may be the slow one in question.
   * @param {string} sql
   * @param {(sql: string, signal: AbortSignal) => Promise<Result>} send
   */
  async #run(sql, send) {
    const signal = this.#begin(sql);
    if (this.#display === "plan" && isQuery(sql))
      return fill(this.#output, resultPlan(sql, signal));
    this.#showRunning(true);
    try {
      this.#result = await send(sql, signal);
    } catch (error) {
      if (!signal.aborted) this.#fail(error);
      return;
    }
    this.#showRunning(false);
    this.#drawResult(this.#result);
    if (onlyReads(sql)) {
      rememberStatement(sql);
      this.#sidebar.showHistory();
    } else {
      this.#sidebar.load();
    }
  }

  /** @param {Result} result */
  #drawResult(result) {
    fill(this.#note, describeResult(result));
    if (this.#display === "plan" && isQuery(this.#sql)) {
      this.#requests.abort();
      this.#requests = new AbortController();
      fill(this.#output, resultPlan(this.#sql, this.#requests.signal));
    } else {
      fill(this.#output, this.#display === "chart" ? resultChart(result) : resultTable(result));
    }
  }

  /** @param {unknown} error */
  #fail(error) {
    this.#showRunning(false);
    fill(this.#output, errorNotice(error));
    const statement = this.#editor.statement;
    if (
      error instanceof ServerError &&
      error.position !== undefined &&
      statement?.sql === this.#sql
    ) {
      this.#editor.markFault(statement.start + indexOfByte(statement.sql, error.position));
    }
  }
}

/**
 * @param {string} sql
 * @param {string} display
 */
function linkToResult(sql, display) {
  return linkTo("sql", { ...(sql && { q: sql }), ...(display !== "table" && { show: display }) });
}
