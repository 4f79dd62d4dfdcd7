// Finding spans: by time, and along their links.
import { Flag, Kind, Layer, TrackKind } from "../common/kinds.js";
import { firstAtLeast } from "../common/sorted.js";

/** @import {Interval, Lane, Trace} from "./trace.js" */

/**
 * The ids of the lane's spans that touch an interval, as first and end.
 * @param {Trace} trace @param {Lane} lane @param {Interval} within
 */
export function idsWithin(trace, lane, within) {
    const { spans } = trace;
    const first = firstAtLeast(spans.reach, within.start, lane.first, lane.end);
    return [first, firstAtLeast(spans.start, within.end + 1, first, lane.end)];
}

/** @param {Trace} trace @param {number} id */
export function laneOf(trace, id) {
    const { allLanes, laneEnds } = trace;
    return allLanes[firstAtLeast(laneEnds, id + 1, 0, laneEnds.length)];
}

/** @param {Trace} trace @param {number} id @param {number} time */
export function distanceTo(trace, id, time) {
    const { spans } = trace;
    return Math.max(spans.start[id] - time, time - spans.end[id], 0);
}

/** @param {Trace} trace @param {Lane} lane @param {number} time */
export function nearestIn(trace, lane, time) {
    const { spans } = trace;
    const after = Math.min(firstAtLeast(spans.reach, time, lane.first, lane.end), lane.end - 1);
    return after > lane.first && distanceTo(trace, after - 1, time) < distanceTo(trace, after, time)
        ? after - 1
        : after;
}

/** @param {Trace} trace @param {number} id @returns {Interval} */
export function intervalOf(trace, id) {
    const { spans } = trace;
    return { start: spans.start[id], end: spans.end[id] };
}

/** @param {Trace} trace @param {number} id */
export function lengthOf(trace, id) {
    const { spans } = trace;
    return spans.end[id] - spans.start[id];
}

/** @param {Trace} trace @param {number} id @param {Interval} interval */
export function overlapOf(trace, id, interval) {
    const { spans } = trace;
    return Math.max(0, Math.min(spans.end[id], interval.end) - Math.max(spans.start[id], interval.start));
}

/** @param {Trace} trace @param {number} id @param {Interval} interval */
export function touches(trace, id, interval) {
    const { spans } = trace;
    return spans.end[id] >= interval.start && spans.start[id] <= interval.end;
}

/**
 * What a wait waited for, or the innermost span that a step of a path lies in; or 0.
 * @param {Trace} trace @param {number} id
 */
export function causeOf(trace, id) {
    const { spans, tracks } = trace;
    if (spans.kind[id] !== Kind.STEP) return spans.cause[id];
    const time = (spans.start[id] + spans.end[id]) / 2,
        track = tracks[spans.object[id] - 1];
    const lanes = track?.lanes.filter(lane => lane.layer === Layer.MARKS || lane.layer === Layer.ACTIVITY) ?? [];
    const around = lanes.map(lane => nearestIn(trace, lane, time)).filter(other => !distanceTo(trace, other, time));
    if (track?.kind !== TrackKind.QUEUE) return around.sort((a, b) => lengthOf(trace, a) - lengthOf(trace, b))[0] ?? 0;
    return around.sort((a, b) => spans.start[a] - spans.start[b])[0] ?? 0;
}

/** What the span issued. @param {Trace} trace @param {number} id */
function issuedBy(trace, id) {
    const { spans } = trace;
    let { offspring } = trace;
    if (!offspring) {
        trace.offspring = offspring = {
            first: new Uint32Array(spans.origin.length),
            next: new Uint32Array(spans.origin.length),
        };
        for (let child = spans.origin.length - 1; child > 0; child--) {
            offspring.next[child] = offspring.first[spans.origin[child]];
            offspring.first[spans.origin[child]] = child;
        }
    }
    const children = [];
    for (let child = offspring.first[id]; child; child = offspring.next[child]) children.push(child);
    return children;
}

/** The present that shows a packet's work: the next in its queue. @param {Trace} trace @param {number} packet */
function nextPresent(trace, packet) {
    const { spans } = trace;
    const LOOK_AHEAD = 2000;
    let best = 0;
    for (const lane of laneOf(trace, packet).track.lanes) {
        const first = firstAtLeast(spans.start, spans.start[packet], lane.first, lane.end);
        const found = spans.kind.subarray(first, Math.min(lane.end, first + LOOK_AHEAD)).indexOf(Kind.QUEUE_PRESENT);
        if (found >= 0 && (!best || spans.start[first + found] < spans.start[best])) best = first + found;
    }
    return best;
}

/** The way through Vulkan of the packets or calls among these. @param {Trace} trace @param {Set<number>} ids */
function handoverSteps(trace, ids) {
    const { spans, handovers, packetsOfCall } = trace;
    /** @type {[number, number][]} */
    const steps = [];
    for (const packet of new Set([...ids].flatMap(id => packetsOfCall.get(id) ?? id))) {
        const call = handovers.get(packet);
        if (!call) continue;
        if (spans.origin[call] && !ids.has(call)) steps.push([spans.origin[call], call]);
        steps.push([call, spans.kind[spans.cause[packet]] === Kind.WORK ? spans.cause[packet] : packet]);
    }
    return steps;
}

/**
 * A span's whole life, from the call to the screen, as pairs of a span and the next.
 * @param {Trace} trace @param {number} id
 */
export function lifeOf(trace, id) {
    const { spans } = trace;
    const LIMIT = 64;
    /** @type {[number, number][]} */
    const steps = [];
    if (spans.kind[id] === Kind.MARKER) return steps;
    for (let at = id; spans.origin[at] && steps.length < LIMIT; at = spans.origin[at])
        steps.unshift([spans.origin[at], at]);

    const packet = [id, ...steps.flat()].find(step => spans.kind[step] === Kind.PACKET);
    const present = packet ? nextPresent(trace, packet) : 0;
    if (packet && present) steps.push([spans.cause[packet] || packet, present]);
    for (const pending = present ? [id, present] : [id]; pending.length && steps.length < LIMIT;) {
        const parent = pending.shift() ?? 0;
        for (const child of issuedBy(trace, parent)
            .filter(step => spans.kind[step] !== Kind.PASS)
            .slice(0, LIMIT)) {
            steps.push([parent, child]);
            pending.push(child);
        }
    }
    return [...steps, ...handoverSteps(trace, new Set([id, ...steps.flat()]))];
}

/** @param {Trace} trace @param {number} id */
export function isWait(trace, id) {
    const { spans } = trace;
    const kind = spans.kind[id];
    return (
        kind === Kind.WAIT ||
        kind === Kind.LATENCY_WAIT ||
        kind === Kind.QUEUE_WAIT ||
        kind === Kind.SLEEP ||
        ((kind === Kind.BLOCKED || kind === Kind.OFF_CPU) && !(spans.flags[id] & Flag.PREEMPTED))
    );
}

/** @param {Trace} trace @param {number} id */
export function isRuntimeWork(trace, id) {
    const { spans } = trace;
    return spans.kind[id] === Kind.WORK && Boolean(spans.flags[id] & Flag.OF_RUNTIME);
}

/** @param {Lane} lane */
export function holdsEvents(lane) {
    return lane.layer !== Layer.TAGGED;
}
