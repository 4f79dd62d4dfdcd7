// What the user can do, whichever key, click or list asks for it.
import { Kind, Layer, TrackKind } from "../common/kinds.js";
import { firstAtLeast } from "../common/sorted.js";
import { currentLayout, placeOf } from "./rows.js";
import { distanceTo, idsWithin, intervalOf, laneOf, lengthOf, nearestIn, overlapOf, touches } from "./search.js";
import { changed, setView, toggle } from "./state.js";

/**
 * @import {Timeline} from "./main.js"
 * @import {Interval} from "./trace.js"
 */

/** @param {Timeline} timeline @param {number} factor above 1 zooms out @param {number} time stays where it is */
export function zoom(timeline, factor, time) {
    const { state } = timeline;
    setView(timeline, time - (time - state.view.start) * factor, time + (state.view.end - time) * factor);
}

/** @param {Timeline} timeline @param {number} by nanoseconds */
export function pan(timeline, by) {
    const { state } = timeline;
    setView(timeline, state.view.start + by, state.view.end + by);
}

/** @param {Timeline} timeline @param {Interval} interval @param {number} margin on each side, in nanoseconds */
export function showInterval(timeline, interval, margin) {
    setView(timeline, interval.start - margin, interval.end + margin);
}

/** Unfolds what hides the spans. The next picture scrolls to them. @param {Timeline} timeline @param {number[]} ids */
export function revealRows(timeline, ids) {
    const { state } = timeline;
    for (const id of ids) {
        if (state.filter && !placeOf(timeline, id).row.track) state.filter = "";
        // A group, and then the track in it.
        for (let level = 0; level < 2 && !placeOf(timeline, id).band && placeOf(timeline, id).row.folded; level++)
            toggle(timeline, state.toggled, placeOf(timeline, id).row.key);
    }
    timeline.revealing = ids;
}

/** Pans only if the span is out of view. @param {Timeline} timeline @param {number} id */
export function revealSpan(timeline, id) {
    const { trace, state } = timeline,
        { spans } = trace;
    const { start, end } = state.view;
    if (!touches(trace, id, state.view)) pan(timeline, spans.start[id] - (start + end) / 2);
    revealRows(timeline, [id]);
    changed(timeline);
}

/** Selecting a stall's own span tells the stall. @param {Timeline} timeline @param {number} id or 0 for none */
export function select(timeline, id) {
    const { state } = timeline,
        { facts, spans, ranks } = timeline.trace;
    if (!id || !facts.stalls[state.stall]?.chain.includes(id))
        state.stall = facts.stalls.findIndex(stall => stall.chain[0] === id);
    if (spans.kind[id] > Kind.CPU_SAMPLE) state.summary = ranks.get(spans.process[id]) ?? 0;
    state.selected = id;
    state.range = null;
    changed(timeline);
}

/** @param {Timeline} timeline @param {number} id */
export function goTo(timeline, id) {
    if (!id) return;
    select(timeline, id);
    revealSpan(timeline, id);
}

/** Shows a few frames around it, with its chain. @param {Timeline} timeline @param {number} index */
export function showStall(timeline, index) {
    const { state, parts } = timeline,
        { facts, ranks } = timeline.trace;
    const stall = facts.stalls[index],
        summary = ranks.get(stall.process) ?? 0;
    const length = stall.end - stall.start,
        frame = facts.summaries[summary]?.median ?? 0;

    Object.assign(state, { stall: index, selected: 0, range: null, summary });
    showInterval(timeline, stall, Math.max(length * 0.6, Math.min(frame * 1.5, length * 12)));
    revealRows(timeline, stall.chain);

    // Whole processes that have no part in it make way.
    const involved = new Set(["p0", ...stall.chain.map(id => placeOf(timeline, id).row.group)]);
    const bottom = Math.max(0, ...stall.chain.map(id => placeOf(timeline, id).row).map(row => row.top + row.height));
    if (bottom > parts.scroller.clientHeight) {
        for (const row of currentLayout(timeline).rows.filter(
            heading => !heading.track && !heading.folded && !involved.has(heading.key),
        ))
            toggle(timeline, state.toggled, row.key);
    }
    state.scroll = 0;
    revealRows(timeline, stall.chain);
}

/** @param {Timeline} timeline */
export function zoomToSelection(timeline) {
    const { trace, state } = timeline,
        { facts } = trace;
    const interval = state.range ?? (state.selected ? intervalOf(trace, state.selected) : facts.stalls[state.stall]);
    if (interval)
        showInterval(
            timeline,
            interval,
            (interval.end - interval.start) / 10 || (state.view.end - state.view.start) / 8,
        );
}

/** The range that is measured, or else the frame or phase that is selected. @param {Timeline} timeline */
export function explainedRange(timeline) {
    const { trace, state } = timeline,
        { spans } = trace;
    const kind = spans.kind[state.selected];
    return (
        state.range ??
        (kind === Kind.FRAME || kind === Kind.PHASE ? { ...intervalOf(trace, state.selected), isFrames: true } : null)
    );
}

/** @param {Timeline} timeline */
export function worstFrame(timeline) {
    const { state } = timeline,
        { facts, runs } = timeline.trace;
    const summary = facts.summaries[state.summary];
    return summary?.timedFrames ? runs[state.summary].frames.first + summary.worstFrame : 0;
}

/** @param {Timeline} timeline */
export function typicalFrame(timeline) {
    const { state } = timeline,
        { facts, runs } = timeline.trace;
    const summary = facts.summaries[state.summary];
    return summary?.timedFrames ? runs[state.summary].frames.first + summary.typicalFrame : 0;
}

/** Frames count from 1, as in `report`. @param {Timeline} timeline @param {number} number */
export function frameNumbered(timeline, number) {
    const { state } = timeline,
        { spans, runs } = timeline.trace;
    const { first, end } = runs[state.summary]?.frames ?? { first: 0, end: 0 },
        id = firstAtLeast(spans.value, number, first, end);
    return id < end && spans.value[id] === number ? id : 0;
}

/** @param {Timeline} timeline @param {number} id */
export function showFrame(timeline, id) {
    const { trace, state } = timeline,
        { facts } = trace;
    select(timeline, id);
    showInterval(
        timeline,
        intervalOf(trace, id),
        Math.max(1.5 * facts.summaries[state.summary].median, lengthOf(trace, id) / 4),
    );
}

/** @param {Timeline} timeline @param {number} id or 0 */
export function askForFrame(timeline, id) {
    if (id && timeline.options.onFrame) timeline.options.onFrame(id);
    else if (id) showFrame(timeline, id);
}

/** The chosen process's frame that is selected, or else in the middle of the view; or 0. @param {Timeline} timeline */
function currentFrame(timeline) {
    const { trace, state } = timeline,
        { runs } = trace;
    const frames = runs[state.summary]?.frames;
    if (!frames || frames.first === frames.end) return 0;
    if (state.selected >= frames.first && state.selected < frames.end) return state.selected;
    return nearestIn(trace, frames, (state.view.start + state.view.end) / 2);
}

/** @param {Timeline} timeline @param {number} step */
export function stepFrame(timeline, step) {
    const { trace } = timeline;
    const id = currentFrame(timeline);
    if (id) askForFrame(timeline, Math.max(laneOf(trace, id).first, Math.min(id + step, laneOf(trace, id).end - 1)));
}

/** After the last comes the first. @param {Timeline} timeline @param {number} step */
export function stepHitch(timeline, step) {
    const { state } = timeline,
        { runs } = timeline.trace;
    const hitches = runs[state.summary]?.hitches ?? [],
        id = currentFrame(timeline),
        from = id === state.selected ? id + step : id;
    if (step > 0) askForFrame(timeline, hitches.find(hitch => hitch >= from) ?? hitches[0] ?? 0);
    else askForFrame(timeline, hitches.findLast(hitch => hitch <= from) ?? hitches.at(-1) ?? 0);
}

/** @param {Timeline} timeline @param {Iterable<number>} tags */
export function highlight(timeline, tags) {
    timeline.highlighted = new Set(tags);
    changed(timeline);
}

/** @param {Timeline} timeline @param {number} id of a step */
export function isHighlighted(timeline, id) {
    const { spans, causes } = timeline.trace;
    return timeline.highlighted.has(causes[spans.value[id]].tag);
}

/**
 * The longest in the interval, or else the nearest; those on the path first. 0 if there is none.
 * @param {Timeline} timeline @param {Interval} interval
 */
export function findHighlight(timeline, interval) {
    const { trace, state } = timeline,
        { allLanes, runs } = trace;
    const middle = (interval.start + interval.end) / 2;
    /** @param {number} id */
    const merit = id => overlapOf(trace, id, interval) || -distanceTo(trace, id, middle);
    let best = 0;
    for (const lane of allLanes.filter(each => each === runs[state.summary]?.path || each.layer === Layer.TAGGED)) {
        if (best && laneOf(trace, best).layer === Layer.PATH && touches(trace, best, interval)) break;
        for (let id = lane.first; id < lane.end; id++) {
            if (isHighlighted(timeline, id) && (!best || merit(id) > merit(best))) best = id;
        }
    }
    return best;
}

/** @param {Timeline} timeline @param {number} id */
export function tagOf(timeline, id) {
    const { trace, state } = timeline,
        { spans, runs, causes } = trace;
    if (spans.kind[id] === Kind.STEP) return causes[spans.value[id]].tag;
    if (!id || spans.kind[id] > Kind.CPU_SAMPLE) return 0;

    // The causes of GPU work are on its queue.
    let packet = id;
    for (let up = 0; up < 2 && laneOf(trace, packet).track.kind === TrackKind.ENGINE; up++)
        packet = spans.origin[packet] || packet;
    const { track } = laneOf(trace, packet),
        time = intervalOf(trace, id),
        sums = new Map([[0, 0]]);
    for (const lane of [track.tagged, runs[state.summary]?.path]) {
        const [first, end] = lane ? idsWithin(trace, lane, time) : [0, 0];
        for (let step = first; step < end; step++) {
            const { tag } = causes[spans.value[step]];
            if (tag && spans.object[step] === track.id + 1)
                sums.set(tag, (sums.get(tag) ?? 0) + overlapOf(trace, step, time));
        }
    }
    return [...sums].reduce((a, b) => (b[1] > a[1] ? b : a))[0];
}
