// Finding spans: by time, and along their links.
import { Flag, Kind, Layer } from "./common/kinds.js";
import { firstAtLeast } from "./common/sorted.js";
import { allLanes, handovers, spans } from "./trace.js";

/** @import {Interval, Lane} from "./trace.js" */

/** The ids of the lane's spans that touch an interval, as first and end. @param {Lane} lane @param {Interval} within */
export function idsWithin(lane, within) {
    const first = firstAtLeast(spans.end, within.start, lane.first, lane.end);
    return [first, firstAtLeast(spans.start, within.end + 1, first, lane.end)];
}

const laneEnds = allLanes.map(lane => lane.end);

/** @param {number} id */
export function laneOf(id) {
    return allLanes[firstAtLeast(laneEnds, id + 1, 0, laneEnds.length)];
}

/** @param {number} id @param {number} time */
export function distanceTo(id, time) {
    return Math.max(spans.start[id] - time, time - spans.end[id], 0);
}

/** @param {Lane} lane @param {number} time */
export function nearestIn(lane, time) {
    const after = Math.min(firstAtLeast(spans.end, time, lane.first, lane.end), lane.end - 1);
    return after > lane.first && distanceTo(after - 1, time) < distanceTo(after, time) ? after - 1 : after;
}

/** @param {number} id @returns {Interval} */
export function intervalOf(id) {
    return { start: spans.start[id], end: spans.end[id] };
}

/** @type {{first: Uint32Array, next: Uint32Array} | undefined} */
let offspring;

/** What the span issued. @param {number} id */
function issuedBy(id) {
    if (!offspring) {
        offspring = { first: new Uint32Array(spans.origin.length), next: new Uint32Array(spans.origin.length) };
        for (let child = spans.origin.length - 1; child > 0; child--) {
            offspring.next[child] = offspring.first[spans.origin[child]];
            offspring.first[spans.origin[child]] = child;
        }
    }
    const children = [];
    for (let child = offspring.first[id]; child; child = offspring.next[child]) children.push(child);
    return children;
}

/** The present that shows a packet's work: the next in its queue. @param {number} packet */
function nextPresent(packet) {
    const LOOK_AHEAD = 2000;
    let best = 0;
    for (const lane of laneOf(packet).track.lanes) {
        const first = firstAtLeast(spans.start, spans.start[packet], lane.first, lane.end);
        const found = spans.kind.subarray(first, Math.min(lane.end, first + LOOK_AHEAD)).indexOf(Kind.QUEUE_PRESENT);
        if (found >= 0 && (!best || spans.start[first + found] < spans.start[best])) best = first + found;
    }
    return best;
}

/** @type {Map<number, number[]>} */
const packetsOfCall = new Map();
for (const [packet, call] of handovers) {
    if (!packetsOfCall.get(call)?.push(packet)) packetsOfCall.set(call, [packet]);
}

/** The way through Vulkan of the packets or calls among these. @param {Set<number>} ids */
function handoverSteps(ids) {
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

/** A span's whole life, from the call to the screen, as pairs of a span and the next. @param {number} id */
export function lifeOf(id) {
    const LIMIT = 64;
    /** @type {[number, number][]} */
    const steps = [];
    if (spans.kind[id] === Kind.MARKER) return steps;
    for (let at = id; spans.origin[at] && steps.length < LIMIT; at = spans.origin[at])
        steps.unshift([spans.origin[at], at]);

    const packet = [id, ...steps.flat()].find(step => spans.kind[step] === Kind.PACKET);
    const present = packet ? nextPresent(packet) : 0;
    if (packet && present) steps.push([spans.cause[packet] || packet, present]);
    for (const pending = present ? [id, present] : [id]; pending.length && steps.length < LIMIT;) {
        const parent = pending.shift() ?? 0;
        for (const child of issuedBy(parent)
            .filter(step => spans.kind[step] !== Kind.PASS)
            .slice(0, LIMIT)) {
            steps.push([parent, child]);
            pending.push(child);
        }
    }
    return [...steps, ...handoverSteps(new Set([id, ...steps.flat()]))];
}

/** @param {number} id */
export function isWait(id) {
    const kind = spans.kind[id];
    return (
        kind === Kind.WAIT ||
        kind === Kind.LATENCY_WAIT ||
        kind === Kind.QUEUE_WAIT ||
        kind === Kind.SLEEP ||
        ((kind === Kind.BLOCKED || kind === Kind.OFF_CPU) && !(spans.flags[id] & Flag.PREEMPTED))
    );
}

/** @param {number} id */
export function isRuntimeWork(id) {
    return spans.kind[id] === Kind.WORK && Boolean(spans.flags[id] & Flag.OF_RUNTIME);
}

/** @param {Lane} lane */
export function holdsEvents(lane) {
    return lane.layer !== Layer.SCHEDULE;
}
