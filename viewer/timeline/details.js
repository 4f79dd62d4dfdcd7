// The panel under the timeline: the measured range, or the stall and the selected span or frame.
import { make, makeButton, replaceKeepingFocus } from "../common/dom.js";
import { counted, formatLength, formatMoment } from "../common/format.js";
import { Kind } from "../common/kinds.js";
import { explainedRange, goTo } from "./actions.js";
import { causeOf, laneOf } from "./search.js";
import { changed } from "./state.js";
import { sumFrames } from "./sums.js";
import { makeTables } from "./tables.js";
import { frameFigures } from "./trace.js";
import { spanFacts, spanTitle, trackTitle } from "./words.js";

/**
 * @import {Timeline} from "./main.js"
 * @import {Interval, Stall} from "./trace.js"
 */

/** @param {Timeline} timeline @param {Interval} range */
function describeRange(timeline, range) {
    const { trace, state } = timeline,
        { runs } = trace;
    const run = runs[state.summary],
        frames = run && sumFrames(trace, run, range);
    const aboutFrames = frames?.count
        ? ` ${counted(frames.count, "frame ends", "frames end")} here: mean ${formatLength(frames.mean)}, worst ${formatLength(frames.worst)}.`
        : "";
    return [
        make(
            "p",
            "",
            make("b", "", formatLength(range.end - range.start)),
            ` from ${formatMoment(range.start)} to ${formatMoment(range.end)} ms.${aboutFrames}`,
        ),
        makeTables(timeline, range, frames?.count ? frames.layers : undefined, false),
    ];
}

/** @param {Timeline} timeline @param {string} prefix @param {number} id */
function linkTo(timeline, prefix, id) {
    const { trace } = timeline;
    return makeButton(`${prefix}${spanTitle(trace, id).slice(0, 40)} on ${trackTitle(laneOf(trace, id).track)}`, () =>
        goTo(timeline, id),
    );
}

/** @param {Timeline} timeline @param {Stall} stall */
function describeStall(timeline, stall) {
    return [
        make("p", "", make("b", "", stall.text)),
        make("p", "chain", ...stall.chain.map((id, step) => linkTo(timeline, step ? "→ " : "", id))),
    ];
}

/** @param {Timeline} timeline @param {number} id */
function describeSpan(timeline, id) {
    const { trace } = timeline,
        { spans, handovers } = trace;
    /** @type {[string, number][]} */
    const links = [
        ["Issued by ", spans.origin[id]],
        ["Handed to the driver by ", handovers.get(spans.kind[id] === Kind.WORK ? spans.origin[id] : id) ?? 0],
        [spans.kind[id] === Kind.STEP ? "In " : "Waited for ", causeOf(trace, id)],
    ];
    return [
        make("p", "", make("b", "", spanTitle(trace, id)), ". ", spanFacts(trace, id).join(". ")),
        make("p", "", ...links.filter(([, other]) => other).map(([prefix, other]) => linkTo(timeline, prefix, other))),
    ];
}

/** @param {Timeline} timeline */
function describeChoice(timeline) {
    const { trace, state } = timeline,
        { facts, spans, runs } = trace;
    const id = state.selected,
        stall = facts.stalls[state.stall],
        range = explainedRange(timeline);
    if (state.range) return describeRange(timeline, state.range);
    if (range && spans.kind[id] === Kind.FRAME)
        return [...describeSpan(timeline, id), makeTables(timeline, range, frameFigures(trace, id).layers, true)];
    if (range)
        return [
            ...describeSpan(timeline, id),
            makeTables(timeline, range, sumFrames(trace, runs[state.summary], range).layers, false),
        ];
    if (!stall && !id)
        return [make("p", "faint", "Click a frame or a span, or drag over a range, to have it explained.")];
    return [...(stall ? describeStall(timeline, stall) : []), ...(id ? describeSpan(timeline, id) : [])];
}

/** Returns what draws it. @param {Timeline} timeline */
export function attachDetails(timeline) {
    const { state, parts } = timeline;
    // While a drag over millions of spans goes on, their sums take at most this share of the time.
    const SHARE = 0.2,
        QUICK_MS = 30;
    let shown = "",
        restUntil = 0,
        timer = 0;
    return () => {
        const key = JSON.stringify([state.range, state.stall, state.selected, state.summary, [...state.expanded]]),
            began = performance.now();
        if (key === shown) return;
        clearTimeout(timer);
        if (timeline.isDragging && began < restUntil) {
            timer = setTimeout(() => changed(timeline), restUntil - began);
            return;
        }
        shown = key;
        replaceKeepingFocus(parts.details, describeChoice(timeline));
        const spent = performance.now() - began;
        restUntil = spent > QUICK_MS ? began + spent / SHARE : 0;
    };
}
