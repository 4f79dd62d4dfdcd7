// The panel under the timeline: the measured range, or the stall and the selected span.
import { goTo } from "./actions.js";
import { byId, make, makeButton, makeTable } from "./common/dom.js";
import { formatCount, formatLength, formatMoment } from "./common/format.js";
import { Kind, Layer, TrackKind } from "./common/kinds.js";
import { idsWithin, laneOf } from "./search.js";
import { state } from "./state.js";
import { allLanes, facts, frameTimes, handovers, spans, text } from "./trace.js";
import { spanFacts, spanTitle } from "./words.js";

/** @import {Interval, Stall} from "./trace.js" */

const NAMES_SHOWN = 12;

/** How long each name lasts within the range, the longest first. @param {Interval} range */
function timesByName(range) {
    const totals = [];
    for (const lane of allLanes.filter(
        each =>
            each.layer === Layer.MARKS ||
            each.layer === Layer.CPU_SAMPLES ||
            (each.layer === Layer.ACTIVITY && each.track.kind !== TrackKind.QUEUE),
    )) {
        /** @type {Map<number, {where: string, name: number, id: number, count: number, total: number}>} */
        const byName = new Map(),
            [first, end] = idsWithin(lane, range);
        const isSampled = lane.layer === Layer.CPU_SAMPLES,
            where = lane.track.title + (isSampled ? ", sampled" : "");
        for (let id = first; id < end; id++) {
            const key = isSampled ? spans.value[id] : spans.name[id],
                sum = byName.get(key) ?? { where, name: isSampled ? 0 : key, id, count: 0, total: 0 };
            if (!sum.count++) byName.set(key, sum);
            sum.total += Math.max(0, Math.min(spans.end[id], range.end) - Math.max(spans.start[id], range.start));
        }
        totals.push(...[...byName.values()].sort((a, b) => b.total - a.total).slice(0, NAMES_SHOWN));
    }
    return totals.sort((a, b) => b.total - a.total).slice(0, NAMES_SHOWN);
}

/** @param {Interval} range */
function describeRange(range) {
    const length = range.end - range.start,
        frames = frameTimes[state.summary];
    const inside = frames
        ? frames.lengths.filter(
              (each, index) => frames.ends[index] - each >= range.start && frames.ends[index] <= range.end,
          )
        : new Float64Array(0);
    const aboutFrames = inside.length
        ? ` Whole frames: ${formatCount(inside.length)}, mean ${formatLength(inside.reduce((a, b) => a + b) / inside.length)}, ` +
          `worst ${formatLength(inside.reduce((a, b) => Math.max(a, b)))}.`
        : "";
    return [
        make(
            "p",
            "",
            make("b", "", formatLength(length)),
            ` from ${formatMoment(range.start)} to ${formatMoment(range.end)} ms.${aboutFrames}`,
        ),
        makeTable(
            ["Name", "On", "Count", "Time", "Share"],
            timesByName(range).map(sum => [
                text(sum.name) || spanTitle(sum.id),
                sum.where,
                formatCount(sum.count),
                formatLength(sum.total),
                `${((100 * sum.total) / (length || 1)).toFixed(1)}%`,
            ]),
        ),
    ];
}

/** @param {string} prefix @param {number} id */
function linkTo(prefix, id) {
    return makeButton(`${prefix}${spanTitle(id).slice(0, 40)} on ${laneOf(id).track.title}`, () => goTo(id));
}

/** @param {Stall} stall */
function describeStall(stall) {
    return [
        make("p", "", make("b", "", stall.text)),
        make("p", "chain", ...stall.chain.map((id, step) => linkTo(step ? "→ " : "", id))),
    ];
}

/** @param {number} id */
function describeSpan(id) {
    /** @type {[string, number][]} */
    const links = [
        ["Issued by ", spans.origin[id]],
        ["Handed to the driver by ", handovers.get(spans.kind[id] === Kind.WORK ? spans.origin[id] : id) ?? 0],
        ["Waited for ", spans.cause[id]],
    ];
    return [
        make("p", "", make("b", "", spanTitle(id)), ". ", spanFacts(id).join(". ")),
        make("p", "", ...links.filter(([, other]) => other).map(([prefix, other]) => linkTo(prefix, other))),
    ];
}

let shownDetails = "";

export function drawDetails() {
    const key = JSON.stringify([state.range, state.stall, state.selected, state.summary]),
        stall = facts.stalls[state.stall];
    if (key === shownDetails) return;
    shownDetails = key;
    const parts = state.range
        ? describeRange(state.range)
        : [...(stall ? describeStall(stall) : []), ...(state.selected ? describeSpan(state.selected) : [])];
    byId("details").replaceChildren(
        ...(parts.length
            ? parts
            : [make("p", "faint", "Click a span or a stall, or drag to measure. Press ? for help.")]),
    );
}
