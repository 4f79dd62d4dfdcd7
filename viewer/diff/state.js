// What the user has chosen: each side's run and frame, with a timeline of that run, and a cause.
import { byId, make } from "../common/dom.js";
import { firstAtLeast } from "../common/sorted.js";
import * as widget from "../timeline/main.js";
import { comparison, facts, isBusy, sides } from "./data.js";

/**
 * @import {Options, Timeline} from "../timeline/main.js"
 * @import {Trace} from "../timeline/trace.js"
 * @import {Frame} from "./data.js"
 * @typedef {{index: number, letter: string, caption: HTMLElement, run: number, frame: number, timeline: Timeline}} Pane
 *     `frame` is a span of its timeline, whose start is the ruler's 0
 */

export const state = {
    /** The chosen cause's row, from 1; or 0. */
    row: 0,
    /** The pane that takes the keys and shows its details. */
    side: 1,
    /** How often the waterfall was asked for more causes. */
    more: 0,
    theme: "",
};

/** @type {(() => void)[]} */
export const listeners = [];

/** What each timeline is told of the page. @type {{keys: Options["keys"], onFrame: (pane: Pane, id: number) => void}} */
export const hooks = { keys: {}, onFrame() {} };

/** @type {Map<string, Trace>} */
const traces = new Map();

const PATH_TITLE = facts.coarse ? "Parts, in no order" : isBusy ? "The GPU's path" : undefined;
const STRIP_CEILING = 2.5e6 * Math.max(comparison.frame_ms.a, comparison.frame_ms.b);

/** @param {number} index @param {number} run @param {HTMLElement} caption */
function makeTimeline(index, run, caption) {
    const id = `${"ab"[index]}${run}`,
        trace = traces.get(id) ?? widget.readTrace(id),
        element = make("div", ""),
        details = make("div", ""),
        host = byId(`pane-${id[0]}`),
        hadFocus = host.contains(document.activeElement);
    const timeline = widget.createTimeline(element, trace, {
        label: `Timeline of ${sides[index].letter}`,
        caption,
        details,
        pathTitle: PATH_TITLE,
        stripCeiling: STRIP_CEILING,
        keys: hooks.keys,
        onFrame: frame => hooks.onFrame(panes[index], frame),
    });
    traces.set(id, trace);
    host.replaceChildren(element);
    byId(`details-${id[0]}`).replaceChildren(details);
    if (hadFocus) timeline.parts.scroller.focus({ preventScroll: true });
    widget.onChange(timeline, () => listeners.forEach(listener => listener()));
    return timeline;
}

/** @type {Pane[]} */
export const panes = [];

export function makePanes() {
    for (const [index, { run }] of facts.sights[facts.opening].frames.entries()) {
        const caption = make("div", "jumps caption"),
            { letter } = sides[index];
        panes.push({ index, letter, caption, run, frame: 0, timeline: makeTimeline(index, run, caption) });
    }
    // Frames alone need no window's height.
    byId("timelines").classList.toggle("bare", !panes.some(pane => pane.timeline.trace.facts.spans));
    widget.linkViews(panes[0].timeline, panes[1].timeline);
}

export function changed() {
    for (const { timeline } of panes) widget.changed(timeline);
}

/** False if the page does not hold that run. @param {Pane} pane @param {number} run */
export function setRun(pane, run) {
    if (!sides[pane.index].runs[run]?.heldFrames) return false;
    if (run === pane.run) return true;
    const other = panes[1 - pane.index].timeline,
        { filter } = pane.timeline.state;
    Object.assign(pane, { run, timeline: makeTimeline(pane.index, run, pane.caption) });
    pane.timeline.state.filter = filter;
    other.linked = [];
    widget.linkViews(other, pane.timeline);
    return true;
}

/** @param {Pane} pane @param {number} id */
export function setFrame(pane, id) {
    pane.frame = id;
    widget.setOrigin(pane.timeline, pane.timeline.trace.spans.start[id]);
}

/** The frame in which the time lies, or else the next or the last. @param {Pane} pane @param {number} time */
export function frameAt({ timeline: { trace } }, time) {
    const { first, end } = trace.runs[0].frames;
    return Math.min(firstAtLeast(trace.spans.end, time + 1, first, end), end - 1);
}

/** @param {Pane} pane @param {Frame} frame of a sight */
export function idOf(pane, frame) {
    return frame.run === pane.run ? pane.timeline.trace.runs[0].frames.first + frame.index : 0;
}

/** @param {Pane} pane */
export function frameOf({ timeline, frame }) {
    const { spans } = timeline.trace;
    return { start: spans.start[frame], end: spans.end[frame], number: spans.value[frame] };
}
