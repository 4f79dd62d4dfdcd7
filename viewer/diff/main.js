// Starts the page of a comparison, and keeps what is chosen on it in the address.
import { fragmentOf, keepInAddress, underPrefix, withPrefix } from "../common/address.js";
import { applyTheme } from "../common/canvas.js";
import { byId } from "../common/dom.js";
import { boxesOf } from "../timeline/draw_overlays.js";
import { makeScale } from "../timeline/draw_tracks.js";
import * as widget from "../timeline/main.js";
import { markCause, scrollToTimelines, showCause, showSight } from "./actions.js";
import { attachControls, drawControls, isDark } from "./controls.js";
import { UNEXPLAINED_ROW, facts } from "./data.js";
import { fillHeader } from "./header.js";
import { fillImages } from "./images.js";
import { frameOf, listeners, makePanes, panes, setFrame, setRun, state } from "./state.js";
import { fillTables } from "./tables.js";
import { drawChoice, fillWaterfall } from "./waterfall.js";

/** @import {Saved} from "../common/address.js" @import {Pane} from "./state.js" */

/** @param {Pane} pane */
const prefixOf = pane => `${pane.letter.toLowerCase()}.`;

function isAtTimelines() {
    const { top, bottom } = byId("timelines").getBoundingClientRect();
    return scrollY > 0 && top < innerHeight / 2 && bottom > innerHeight / 4;
}

/** @returns {Saved} */
function save() {
    return Object.assign(
        {
            at: isAtTimelines() ? "timelines" : "",
            cause: String(state.row || ""),
            side: state.side ? "" : "a",
            more: String(state.more || ""),
            theme: state.theme,
        },
        ...panes.map(pane =>
            withPrefix(prefixOf(pane), {
                run: String(pane.run + 1),
                frame: String(frameOf(pane).number),
                ...widget.save(pane.timeline),
            }),
        ),
    );
}

/** @param {Pane} pane @param {Saved} saved */
function restoreFrame(pane, saved) {
    const frame = setRun(pane, Number(saved.run) - 1) && widget.frameNumbered(pane.timeline, Number(saved.frame));
    if (frame) setFrame(pane, frame);
    return Boolean(frame);
}

/** @param {Saved} saved */
function restore(saved) {
    /** @param {string} key */
    const count = key => (/^\d+$/.test(saved[key]) && Number(saved[key]) <= UNEXPLAINED_ROW ? Number(saved[key]) : 0);
    Object.assign(state, { more: count("more"), theme: ["light", "dark"].includes(saved.theme) ? saved.theme : "" });
    applyTheme(isDark());
    fillWaterfall();

    const own = panes.map(pane => underPrefix(prefixOf(pane), saved));
    const hasView =
        panes.every(pane => restoreFrame(pane, own[pane.index])) &&
        panes.every(pane => widget.restore(pane.timeline, own[pane.index]));
    state.side = Number(saved.side !== "a");
    if (!hasView) showSight(facts.sights[facts.opening]);
    if (!hasView && count("cause")) showCause(count("cause"));
    else markCause(count("cause"));
    if (saved.at || (!hasView && state.row)) scrollToTimelines();
}

function drawNow() {
    for (const { timeline } of panes) widget.drawNow(timeline);
}

fillHeader();
fillTables();
fillImages();
attachControls();
makePanes();
const writeAddress = keepInAddress(save, restore);
listeners.push(drawChoice, drawControls, writeAddress);
addEventListener("scroll", writeAddress);
drawNow();

// For scripts that drive the page, such as its tests.
Object.assign(window, {
    dxparity: {
        facts,
        panes,
        address: () => fragmentOf(save()),
        get state() {
            const sides = panes.map(pane => ({ run: pane.run, frame: frameOf(pane), ...pane.timeline.state }));
            return { ...state, sides };
        },
        boxesOf(/** @type {number} */ side, /** @type {number} */ id) {
            const { timeline } = panes[side];
            return boxesOf(timeline, makeScale(timeline, timeline.parts.canvas.clientWidth), id);
        },
    },
});
