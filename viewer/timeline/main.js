// The timeline widget: a strip of frame times, rows of spans, and the details of what is selected.
// A page may have several.
//
//     const trace = readTrace("a");                        what page_data_write() wrote under that id
//     const timeline = createTimeline(element, trace, {}); fills the element, which needs a height
//
// Every function takes the timeline first, and redraws by itself. Times are nanoseconds from the trace's first record.
//
//     timeline.state                     what the user has chosen: view, selected (a span's id), range, summary...
//     onChange(timeline, listener)       called once for each picture, after it is drawn
//     changed(timeline), drawNow()       draws soon or now, as after applyTheme()
//     setView, zoom, pan, showInterval   move the view
//     setOrigin(timeline, time)          the ruler's 0. The view keeps its place relative to it
//     linkViews(a, b)                    they then show the same stretch around their origins
//     frameNumbered(timeline, number)    a frame's id, or 0. trace.spans.start[id] and .end[id] are its times
//     showFrame(timeline, id)            selects it and shows it among its neighbours
//     select, goTo                       select any span; goTo also brings it into view
//     highlight(timeline, tags)          outlines the causes that page_choice.tag_cause gave these numbers
//     findHighlight(timeline, interval)  the longest of them there, or else the nearest; or 0
//     revealRows(timeline, ids)          scrolls to the spans' rows, and leaves the view as it is
//     tagOf(timeline, id)                the tag of a step, or of the cause that has most of another span; or 0
//     handleKey(timeline, event)         for keys that are pressed outside the element
//     save(timeline), restore(timeline, saved)    for common/address.js. restore() is false if `saved` has no view
//
// The page needs common/base.css, timeline.css and an element #tooltip, and calls applyTheme() before the first picture.
import { make } from "../common/dom.js";
import { attachCanvas } from "./canvas.js";
import { attachDetails } from "./details.js";
import { handleKey } from "./keys.js";
import { attachPointer } from "./pointer.js";
import { LABEL_WIDTH, makeGroups } from "./rows.js";
import { makeState } from "./state.js";
import { attachStrip } from "./strip.js";

/** @import {Trace} from "./trace.js" */

export {
    findHighlight,
    frameNumbered,
    goTo,
    highlight,
    pan,
    revealRows,
    select,
    showFrame,
    showInterval,
    tagOf,
    zoom,
} from "./actions.js";
export { handleKey } from "./keys.js";
export { changed, drawNow, linkViews, onChange, restore, save, setOrigin, setView } from "./state.js";
export { readTrace } from "./trace.js";

/**
 * @typedef {object} Options
 * @property {string} [label] names it for a screen reader
 * @property {HTMLElement} [details] where the details go, if not at the widget's foot
 * @property {HTMLElement} [caption] stands beside the strip, in place of the buttons that go to frames
 * @property {number} [stripCeiling] the frame time that fills the strip, so that several share a scale
 * @property {string} [pathTitle] in place of "Critical path"
 * @property {(id: number) => void} [onFrame] in place of showFrame(), when the strip or a key asks for a frame
 * @property {Record<string, () => unknown>} [keys] further commands, or others, by `event.key` in lower case
 *
 * @typedef {object} Timeline
 * @property {Trace} trace
 * @property {Options} options
 * @property {ReturnType<typeof import("./state.js").makeState>} state
 * @property {ReturnType<typeof makeParts>} parts
 * @property {ReturnType<typeof import("./rows.js").makeGroups>} groups
 * @property {import("./rows.js").Layout | null} layout
 * @property {number} origin
 * @property {Set<number>} highlighted
 * @property {Timeline[]} linked
 * @property {number | null} pointerTime the time under the pointer
 * @property {number[]} revealing spans whose rows are to be scrolled to, once the details have their height
 * @property {(() => void)[]} listeners
 * @property {(() => void)[]} painters
 * @property {boolean} isDragging
 * @property {boolean} isPending
 */

/** @param {Options} options */
function makeParts(options) {
    const label = options.label ?? "Timeline";
    const canvas = make("canvas", "tracks"),
        labels = make("div", "labels"),
        spacer = make("div", "");
    const filter = Object.assign(make("input", "row-filter"), {
        type: "search",
        placeholder: "Filter rows by name or process",
    });
    const scroller = make("div", "scroller", make("div", "stage", canvas, filter, labels), spacer),
        strip = make("canvas", "strip"),
        details = options.details ?? make("div", "");

    /** @type {[HTMLElement, string, string][]} */
    const named = [
        [filter, "searchbox", "filter of rows"],
        [scroller, "application", "rows. Arrows select a span"],
        [strip, "application", "frame times. Arrows select a frame"],
        [details, "region", "details"],
    ];
    for (const [element, role, name] of named) {
        element.setAttribute("role", role);
        element.setAttribute("aria-label", `${label}: ${name}`);
        element.tabIndex = 0;
    }
    details.classList.add("details");
    return { canvas, labels, spacer, filter, scroller, strip, details, jumps: make("div", "jumps") };
}

/** @param {HTMLElement} container @param {Trace} trace @param {Options} options */
export function createTimeline(container, trace, options = {}) {
    const parts = makeParts(options);
    /** @type {Timeline} */
    const timeline = {
        trace,
        options,
        parts,
        state: makeState(trace),
        groups: makeGroups(trace),
        layout: null,
        origin: 0,
        highlighted: new Set(),
        linked: [],
        pointerTime: null,
        revealing: [],
        listeners: [],
        painters: [],
        isDragging: false,
        isPending: false,
    };

    container.classList.add("timeline");
    container.style.setProperty("--label-width", `${LABEL_WIDTH}px`);
    container.append(
        make("div", "overview", parts.strip, options.caption ?? parts.jumps),
        parts.scroller,
        ...(options.details ? [] : [parts.details]),
    );
    container.addEventListener("keydown", event => handleKey(timeline, event));
    timeline.painters.push(attachDetails(timeline), attachStrip(timeline), attachCanvas(timeline));
    attachPointer(timeline);
    return timeline;
}
