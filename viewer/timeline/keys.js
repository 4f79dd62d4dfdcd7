// The keyboard.
import { TrackKind } from "../common/kinds.js";
import { firstAtLeast } from "../common/sorted.js";
import {
    askForFrame,
    goTo,
    pan,
    select,
    stepFrame,
    stepHitch,
    typicalFrame,
    worstFrame,
    zoom,
    zoomToSelection,
} from "./actions.js";
import { currentLayout, placeOf } from "./rows.js";
import { causeOf, distanceTo, intervalOf, laneOf, nearestIn, touches } from "./search.js";
import { changed, setView, toggle } from "./state.js";

/** @import {Timeline} from "./main.js" */

const ZOOM_STEP = 1.3,
    PAN_STEP = 0.1;

/** The middle of what is in view of the selection, or else of the view. @param {Timeline} timeline */
function selectionTime(timeline) {
    const { state } = timeline,
        { spans } = timeline.trace;
    const start = Math.max(spans.start[state.selected], state.view.start),
        end = Math.min(spans.end[state.selected], state.view.end);
    return state.selected && start <= end ? (start + end) / 2 : (state.view.start + state.view.end) / 2;
}

/**
 * To the nearest span in the next band that has any in view. The view stays.
 * @param {Timeline} timeline @param {number} step
 */
function stepBand(timeline, step) {
    const { trace, state } = timeline;
    // Selecting another process's frame would choose that process, and so move the rows.
    const chosen = trace.runs[state.summary]?.frames.track;
    const bands = currentLayout(timeline)
            .rows.flatMap(row => row.bands)
            .filter(({ lanes }) => lanes[0].track.kind !== TrackKind.FRAMES || lanes[0].track === chosen),
        from = state.selected ? bands.findIndex(band => band.lanes.includes(laneOf(trace, state.selected))) : -1;
    const time = selectionTime(timeline);
    for (const band of from >= 0 && step < 0 ? bands.slice(0, from).reverse() : bands.slice(from + 1)) {
        const inView = band.lanes
            .map(lane => nearestIn(trace, lane, time))
            .filter(id => touches(trace, id, state.view));
        if (inView.length)
            return goTo(
                timeline,
                inView.reduce((a, b) => (distanceTo(trace, b, time) < distanceTo(trace, a, time) ? b : a)),
            );
    }
}

/** To the span that begins next in the same band. @param {Timeline} timeline @param {number} step */
function stepSpan(timeline, step) {
    const { trace, state } = timeline,
        { spans } = trace;
    const id = state.selected;
    if (!id) return stepBand(timeline, 1);
    /** @param {number} a @param {number} b */
    const order = (a, b) => step * (spans.start[a] - spans.start[b] || a - b);
    const near = (placeOf(timeline, id).band?.lanes ?? [laneOf(trace, id)]).flatMap(lane => {
        const at =
            id >= lane.first && id < lane.end ? id : firstAtLeast(spans.start, spans.start[id], lane.first, lane.end);
        return [at - 1, at, at + 1].filter(other => other >= lane.first && other < lane.end && order(other, id) > 0);
    });
    goTo(timeline, near.sort(order)[0] ?? 0);
}

/** @param {Timeline} timeline */
function followCause(timeline) {
    const { trace, state } = timeline,
        { facts } = trace;
    const chain = facts.stalls[state.stall]?.chain ?? [];
    goTo(timeline, chain[chain.indexOf(state.selected) + 1] ?? causeOf(trace, state.selected));
}

/** @param {Timeline} timeline */
function clearChoice(timeline) {
    const { state } = timeline;
    if (state.selected || state.range || state.stall >= 0) select(timeline, 0);
    else state.marks.clear();
}

/** @param {Timeline} timeline @param {boolean} shifted @returns {Record<string, (() => unknown) | undefined>} */
function commands(timeline, shifted) {
    const { trace, state, parts } = timeline,
        { facts, spans } = trace;
    const length = state.view.end - state.view.start;
    return {
        w: () => zoom(timeline, 1 / ZOOM_STEP, timeline.pointerTime ?? selectionTime(timeline)),
        s: () => zoom(timeline, ZOOM_STEP, timeline.pointerTime ?? selectionTime(timeline)),
        a: () => pan(timeline, -PAN_STEP * length),
        d: () => pan(timeline, PAN_STEP * length),
        0: () => setView(timeline, facts.start, facts.end),
        1: () => askForFrame(timeline, worstFrame(timeline)),
        2: () => askForFrame(timeline, typicalFrame(timeline)),
        h: () => stepHitch(timeline, shifted ? -1 : 1),
        ",": () => stepFrame(timeline, -1),
        ".": () => stepFrame(timeline, 1),
        f: () => zoomToSelection(timeline),
        m: () => (state.range = state.selected ? intervalOf(trace, state.selected) : null),
        l: () => state.selected && toggle(timeline, state.marks, state.selected),
        x: () => state.selected && toggle(timeline, state.toggled, placeOf(timeline, state.selected).row.key),
        i: () => state.selected && toggle(timeline, state.pinned, placeOf(timeline, state.selected).row.key),
        r: () => parts.filter.focus(),
        "[": () => goTo(timeline, spans.origin[state.selected]),
        "]": () => followCause(timeline),
        v: () => (state.vsync = !state.vsync),
        escape: () => clearChoice(timeline),
        arrowleft: () => stepSpan(timeline, -1),
        arrowright: () => stepSpan(timeline, 1),
        arrowup: () => stepBand(timeline, -1),
        arrowdown: () => stepBand(timeline, 1),
        ...timeline.options.keys,
    };
}

/** @param {Timeline} timeline @param {KeyboardEvent} event */
export function handleKey(timeline, event) {
    const { parts } = timeline;
    const target = /** @type {HTMLElement} */ (event.target),
        command = commands(timeline, event.shiftKey)[event.key.toLowerCase()];
    if (event.defaultPrevented || event.metaKey || event.ctrlKey !== event.altKey) return;
    if (event.key === "Escape" && target.matches("input")) {
        event.preventDefault();
        parts.scroller.focus();
    } else if (command && !target.closest("input, select, dialog[open]")) {
        event.preventDefault();
        command();
        changed(timeline);
    }
}
