// A queue as GPUView draws it: the packet at the head is lowest, and each drops a level when one below it leaves.
import { Kind } from "../common/kinds.js";
import { eachVisible } from "./draw_tracks.js";
import { LANE_HEIGHT, LEVEL_HEIGHT } from "./rows.js";
import { idsWithin } from "./search.js";

/**
 * @import {Scale} from "./draw_tracks.js"
 * @import {Timeline} from "./main.js"
 * @import {Band} from "./rows.js"
 * @import {Interval, Trace} from "./trace.js"
 */

/**
 * @typedef {Interval & {id: number, level: number, pale: boolean}} Piece
 */

/** With more packets in view than this, single ones cannot be told apart anyway. */
const PACKET_LIMIT = 500;
const QUEUED_AHEAD = 16;

/** Work enters its engine's queue when its packet is submitted. @param {Trace} trace @param {number} id */
function entry(trace, id) {
    const { spans } = trace;
    return spans.kind[id] === Kind.WORK && spans.origin[id]
        ? Math.min(spans.start[spans.origin[id]], spans.start[id])
        : spans.start[id];
}

/** @param {Band} band @param {number} level */
export function levelBox(band, level) {
    const height = level ? LEVEL_HEIGHT : LANE_HEIGHT;
    return { top: band.top + band.height - LANE_HEIGHT - level * LEVEL_HEIGHT, height };
}

/** @param {Band} band */
export function levelCount(band) {
    return 1 + (band.height - LANE_HEIGHT) / LEVEL_HEIGHT;
}

/** Null if there are too many packets. @param {Trace} trace @param {Band} band @param {Interval} view */
export function stackPieces(trace, band, view) {
    const { spans } = trace;
    const ids = [];
    for (const lane of band.lanes) {
        const [first, end] = idsWithin(trace, lane, view);
        if (ids.length + end - first > PACKET_LIMIT) return null;
        for (let id = first; id < Math.min(lane.end, end + QUEUED_AHEAD); id++) {
            if (entry(trace, id) <= view.end && spans.end[id] >= view.start) ids.push(id);
        }
    }
    ids.sort((a, b) => spans.start[a] - spans.start[b] || spans.end[a] - spans.end[b]);

    /** @type {Piece[]} */
    const pieces = [];
    /** For each packet, when it and all before it have left. @type {number[]} */
    const lastEnds = [];
    const highest = levelCount(band) - 1;
    for (const [index, id] of ids.entries()) {
        // Executing work is always lowest. Until then it lies on whatever goes before it.
        const isWork = spans.kind[id] === Kind.WORK,
            until = isWork ? spans.start[id] : spans.end[id];
        let start = entry(trace, id);
        const departures = [];
        for (let other = index - 1; other >= 0 && lastEnds[other] > start; other--) {
            if (spans.end[ids[other]] > start) departures.push(spans.end[ids[other]]);
        }
        departures.sort((a, b) => a - b);
        lastEnds.push(Math.max(spans.end[id], lastEnds.at(-1) ?? -Infinity));
        for (
            let level = departures.length;
            level >= 0 && (start < until || (!isWork && level === departures.length));
            level--
        ) {
            const end = Math.min(until, departures[departures.length - level] ?? Infinity);
            pieces.push({ id, start, end, level: Math.min(level, highest), pale: isWork });
            start = end;
        }
        if (isWork) pieces.push({ id, start, end: spans.end[id], level: 0, pale: false });
    }
    return pieces.sort((a, b) => Number(b.pale) - Number(a.pale));
}

/**
 * A queue with too many packets for stackPieces(): for each level and pixel, a packet that is there, or 0.
 * @param {Timeline} timeline @param {Band} band @param {Scale} scale
 */
export function stackColumns(timeline, band, scale) {
    const width = Math.ceil(scale.width),
        depths = new Uint8Array(width);
    const levels = Array.from({ length: levelCount(band) }, () => new Uint32Array(width));
    for (const lane of band.lanes) {
        let done = 0;
        eachVisible(timeline, lane, scale, (id, left, right) => {
            for (let x = Math.max(Math.floor(left), done); x < Math.min(right, width); done = ++x) {
                if (depths[x] < levels.length) levels[depths[x]++][x] = id;
            }
        });
    }
    return levels;
}
