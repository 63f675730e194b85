// Builds the page, and shows the view that the URL names.
import { Header } from "./header.js";
import { SearchView } from "./search/view.js";
import { listenForShortcuts } from "./shortcuts.js";
import { SqlView } from "./sql/view.js";
import { StatusView } from "./status/view.js";
import { onPreferenceChange } from "./state/preferences.js";
import { currentRoute, onRouteChange } from "./state/route.js";
import { el } from "./ui/dom.js";

/**
 * @typedef {object} View
 * @property {string} title
 * @property {HTMLElement} element
 * @property {(params: URLSearchParams) => void} show Also called again while it is shown.
 * @property {() => void} hide Ends its requests.
 * @property {Record<string, () => void>} [keys] Shortcuts, by KeyboardEvent.key.
 */

const home = new SearchView();
/** @type {Map<string, View>} */
const views = new Map(
  Object.entries({ search: home, sql: new SqlView(), status: new StatusView() }),
);
const header = new Header(views);
const main = el("main");
/** @type {View | undefined} */
let shown;

function showRoute() {
  const { name, params } = currentRoute();
  const view = views.get(name) ?? home;
  if (view !== shown) {
    shown?.hide();
    shown = view;
    main.replaceChildren(view.element);
  }
  document.title = [params.get("q")?.slice(0, 60), view.title, "Hermod"]
    .filter(Boolean)
    .join(" · ");
  header.show(view);
  view.show(params);
}

document.body.append(header.element, main);
listenForShortcuts(() => ({ ...header.keys, ...shown?.keys }));
onRouteChange(showRoute);
onPreferenceChange(showRoute);
showRoute();
