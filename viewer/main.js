// Starts the page of `view`.
import { fragmentOf, keepInAddress } from "./common/address.js";
import { applyTheme } from "./common/canvas.js";
import { byId } from "./common/dom.js";
import { boxesOf } from "./timeline/draw_overlays.js";
import { makeScale } from "./timeline/draw_tracks.js";
import { handleKey } from "./timeline/keys.js";
import { changed, drawNow, onChange, restore, save, setView } from "./timeline/state.js";
import { drawEvents } from "./events.js";
import { openFigures } from "./figures.js";
import { page, timeline, trace } from "./instance.js";
import { showOpening } from "./opening.js";
import { drawPanels, fillPanels, openTab, stepStall } from "./panels.js";

/** @import {Saved} from "./common/address.js" */

const { state, parts } = timeline;
const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
const isDark = () => (page.theme ? page.theme === "dark" : prefersDark);

function switchTheme() {
    page.theme = isDark() ? "light" : "dark";
    applyTheme(isDark());
    changed(timeline);
}

const openHelp = () => /** @type {HTMLDialogElement} */ (byId("help")).showModal();

const savePage = () => ({ ...save(timeline), ...page });

/** @param {Saved} saved */
function restorePage(saved) {
    Object.assign(page, Object.fromEntries(Object.keys(page).map(key => [key, saved[key] ?? ""])));
    applyTheme(isDark());
    // The header has its height before the timeline is fitted under it.
    drawPanels();
    if (!restore(timeline, saved)) showOpening();
}

timeline.options.keys = {
    n: () => stepStall(1),
    p: () => stepStall(-1),
    g: openFigures,
    t: switchTheme,
    "?": openHelp,
    "/": () => {
        openTab("events");
        byId("search").focus();
    },
};
document.addEventListener("keydown", event => handleKey(timeline, event));
byId("whole").addEventListener("click", () => setView(timeline, trace.facts.start, trace.facts.end));
byId("theme").addEventListener("click", switchTheme);
byId("open-figures").addEventListener("click", openFigures);
byId("open-help").addEventListener("click", openHelp);

fillPanels();
for (const listener of [drawPanels, drawEvents, keepInAddress(savePage, restorePage)]) onChange(timeline, listener);
drawNow(timeline);
parts.scroller.focus({ preventScroll: true });

// For scripts that drive the page, such as its tests and benchmarks.
Object.assign(window, {
    dxparity: {
        facts: trace.facts,
        state,
        timeline,
        address: () => fragmentOf(savePage()),
        setView: (/** @type {number} */ start, /** @type {number} */ end) => setView(timeline, start, end),
        drawNow: () => drawNow(timeline),
        boxesOf: (/** @type {number} */ id) => boxesOf(timeline, makeScale(timeline, parts.canvas.clientWidth), id),
    },
});
