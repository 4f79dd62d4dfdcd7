// Adds up the analysis's pieces within a range, by the rules of `report --from --to`: a frame counts if it ends in the
// range, and a call, a pass or a job counts whole if it begins there. Paths and threads' states are cut at its edges.
import { Flag, KIND_NAMES, Kind, Layer, OWNER_NAMES, TrackKind } from "../common/kinds.js";
import { firstAtLeast } from "../common/sorted.js";
import { OWNER_COLOURS, processColour } from "./paint.js";
import { processLabel } from "./rows.js";
import { idsWithin, intervalOf, lengthOf, overlapOf } from "./search.js";
import { frameFigures } from "./trace.js";
import { threadTag } from "./words.js";

/** @import {Interval, Lane, Run, Trace, Track} from "./trace.js" */

/**
 * @typedef {Interval & {isFrames?: boolean}} Range what begins at the very end of whole frames is the next one's
 * @typedef {{title: string, tag: string, colour: string, count: number, time: number, children: Map<unknown, Sum>}} Sum
 * @typedef {{track: Track, running: number, blocked: number, ready: number, waiting: number, isEstimated: boolean}} ThreadTimes
 */

/** @returns {Sum} */
function makeSum(title = "") {
    return { title, tag: "", colour: "", count: 0, time: 0, children: new Map() };
}

/** Finds or adds. @param {Sum} parent @param {unknown} key @param {() => Partial<Sum>} describe */
function childOf(parent, key, describe) {
    let child = parent.children.get(key);
    if (!child) parent.children.set(key, (child = { ...makeSum(), ...describe() }));
    return child;
}

/** @param {Sum} root @param {number} owner */
export function layerOf(root, owner) {
    return childOf(root, owner, () => ({ title: OWNER_NAMES[owner], colour: OWNER_COLOURS[owner] }));
}

/** @param {Sum} sum @param {number} time */
function addTo(sum, time) {
    sum.count++;
    sum.time += time;
    return sum;
}

/** @param {ArrayLike<number>} times @param {Lane} lane @param {Range} range */
function idsBy(times, lane, range) {
    const first = firstAtLeast(times, range.start, lane.first, lane.end);
    return [first, firstAtLeast(times, range.end + (range.isFrames ? 0 : 1), first, lane.end)];
}

/**
 * The frames that end in the range, and the layers of their mean.
 * @param {Trace} trace @param {Run} run @param {Range} range
 */
export function sumFrames(trace, run, range) {
    const { spans } = trace;
    const [first, end] = idsBy(
            spans.end,
            run.frames,
            range.isFrames ? { start: range.start + 1, end: range.end } : range,
        ),
        layers = OWNER_NAMES.map(() => 0);
    let total = 0,
        worst = 0;
    for (let id = first; id < end; id++) {
        total += lengthOf(trace, id);
        worst = Math.max(worst, lengthOf(trace, id));
        for (const [owner, time] of frameFigures(trace, id).layers.entries()) layers[owner] += time / (end - first);
    }
    return { count: end - first, mean: total / (end - first), worst, layers };
}

/**
 * By layer, and within each by cause. `layers` are used in place of the steps' sums.
 * @param {Trace} trace @param {Lane} path @param {Interval} range @param {number[]} [layers]
 */
export function sumPath(trace, path, range, layers) {
    const { spans, causes, text } = trace;
    const [first, end] = idsWithin(trace, path, range),
        root = makeSum();
    for (let id = first; id < end; id++) {
        const time = overlapOf(trace, id, range),
            { owner, name } = causes[spans.value[id]];
        if (time)
            addTo(
                childOf(addTo(layerOf(root, owner), time), name, () => ({ title: text(name) })),
                time,
            );
    }
    for (const [owner, time] of layers?.entries() ?? []) {
        if (time) layerOf(root, owner).time = time;
    }
    return root;
}

/**
 * Adds the spans that begin in the range to a tree of names, each under the span that it lies in.
 * @param {Trace} trace @param {Lane[]} lanes of one layer @param {Interval} range @param {(id: number) => Sum} rootOf
 * @param {(id: number) => number | null} timeOf null for a span that does not count
 */
function addNested(trace, lanes, range, rootOf, timeOf) {
    const { spans, text } = trace;
    /** @type {{first: number, end: number, sums: (Sum | undefined)[]}[]} */
    const above = [];
    for (const lane of lanes) {
        const [first, end] = idsBy(spans.start, lane, range),
            sums = [],
            outer = above.at(-1);
        for (let id = first, at = outer?.first ?? 0; id < end; id++) {
            while (outer && at + 1 < outer.end && spans.start[at + 1] <= spans.start[id]) at++;
            const isInside =
                outer && at < outer.end && spans.start[at] <= spans.start[id] && spans.end[at] >= spans.end[id];
            const time = timeOf(id),
                parent = (isInside && outer.sums[at - outer.first]) || rootOf(id);
            const key = spans.name[id] + (spans.kind[id] === Kind.PASS ? spans.object[id] * 2 ** 26 : 0);
            sums.push(
                time === null
                    ? undefined
                    : addTo(
                          childOf(parent, key, () => ({ title: text(spans.name[id]) || KIND_NAMES[spans.kind[id]] })),
                          time,
                      ),
            );
        }
        above.push({ first, end, sums });
    }
}

/** @param {Track} track @param {number} layer */
function lanesOf(track, layer) {
    return track.lanes.filter(lane => lane.layer === layer);
}

/** By engine, by process where they share it, and then by pass. @param {Trace} trace @param {Interval} range */
export function sumGpu(trace, range) {
    const { facts, spans, tracks } = trace;
    const root = makeSum();
    for (const track of tracks.filter(each => each.kind === TrackKind.ENGINE)) {
        const tag = track.process && facts.summaries.length > 1 ? `pid ${facts.processes[track.process - 1].pid}` : "";
        const engine = () => childOf(root, track, () => ({ title: track.title, tag }));
        /** @param {number} id */
        const ownerOf = id => {
            const process = spans.process[id];
            if (track.process) return engine();
            return childOf(engine(), process, () =>
                process
                    ? { ...processLabel(trace, process), colour: processColour(trace, process) }
                    : { title: "unknown process" },
            );
        };
        for (const lane of lanesOf(track, Layer.ACTIVITY)) {
            for (let [id, end] = idsBy(spans.start, lane, range); id < end; id++) {
                addTo(engine(), lengthOf(trace, id));
                if (!track.process) addTo(ownerOf(id), lengthOf(trace, id));
            }
        }
        addNested(trace, lanesOf(track, Layer.MARKS), range, ownerOf, id =>
            spans.flags[id] & Flag.INCOMPLETE ? null : lengthOf(trace, id) - spans.value[id],
        );
    }
    return root;
}

/**
 * Returns how much of an interval a thread's spans of some kinds cover.
 * @param {Trace} trace @param {Track} track @param {Interval} range @param {number[]} kinds
 */
function coverage(trace, track, range, kinds) {
    const { spans } = trace;
    const ids = [];
    for (const lane of lanesOf(track, Layer.ACTIVITY)) {
        for (let [id, end] = idsWithin(trace, lane, range); id < end; id++) {
            if (kinds.includes(spans.kind[id])) ids.push(id);
        }
    }
    const starts = [-Infinity],
        ends = [-Infinity],
        totals = [0];
    for (const id of ids.sort((a, b) => spans.start[a] - spans.start[b])) {
        const start = Math.max(spans.start[id], ends[ends.length - 1]);
        if (spans.end[id] <= start) continue;
        starts.push(start);
        ends.push(spans.end[id]);
        totals.push(totals[totals.length - 1] + spans.end[id] - start);
    }
    /** @param {number} time */
    const until = time => {
        const last = firstAtLeast(starts, time, 1, starts.length) - 1;
        return totals[last] - Math.max(ends[last] - time, 0);
    };
    return (/** @type {Interval} */ interval) => until(interval.end) - until(interval.start);
}

/**
 * The threads that show any state in the range.
 * @param {Trace} trace @param {Interval} range @returns {ThreadTimes[]}
 */
export function sumThreads(trace, range) {
    const { spans, tracks } = trace;
    const threads = tracks
        .filter(track => track.kind === TrackKind.THREAD)
        .map(track => {
            const waiting = coverage(trace, track, range, [Kind.WAIT, Kind.LATENCY_WAIT, Kind.SLEEP, Kind.DRIVER_WAIT])(
                range,
            );
            const times = { track, running: 0, blocked: 0, ready: 0, waiting, isEstimated: false };
            for (const lane of lanesOf(track, Layer.SCHEDULE)) {
                for (let [id, end] = idsWithin(trace, lane, range); id < end; id++) {
                    const stopped = spans.flags[id] & Flag.PREEMPTED ? "ready" : "blocked";
                    times[spans.kind[id] === Kind.RUNNING ? "running" : stopped] += overlapOf(trace, id, range);
                }
            }
            for (const lane of times.running ? [] : lanesOf(track, Layer.CPU_SAMPLES)) {
                const [first, end] = idsBy(spans.start, lane, range);
                Object.assign(times, { running: (end - first) * (lane.period ?? 0), isEstimated: true });
            }
            return times;
        });
    return threads.filter(times => times.running || times.blocked || times.ready || times.waiting);
}

/**
 * A process's markers, without the graphics waits in them, and its calls; by thread.
 * @param {Trace} trace @param {number} process @param {Interval} range
 */
export function sumCalls(trace, process, range) {
    const { spans, tracks } = trace;
    const root = makeSum();
    for (const track of tracks.filter(each => each.kind === TrackKind.THREAD && each.process === process)) {
        const marks = lanesOf(track, Layer.MARKS),
            thread = { ...makeSum(track.title), tag: threadTag(track) };
        const reach = Math.max(
            range.end,
            ...marks.map(lane => spans.reach[Math.max(idsBy(spans.start, lane, range)[1] - 1, lane.first)]),
        );
        const waits = coverage(
            trace,
            track,
            { start: range.start, end: reach },
            marks.length ? [Kind.WAIT, Kind.LATENCY_WAIT, Kind.PRESENT] : [],
        );
        const markers = makeSum();

        addNested(
            trace,
            marks,
            range,
            () => markers,
            id => (spans.flags[id] & Flag.INCOMPLETE ? null : lengthOf(trace, id) - waits(intervalOf(trace, id))),
        );
        addNested(
            trace,
            lanesOf(track, Layer.ACTIVITY),
            range,
            () => thread,
            id => (spans.kind[id] !== Kind.SLEEP && lengthOf(trace, id)) || null,
        );
        for (const [key, marker] of markers.children) thread.children.set(`marker ${key}`, marker);
        if (thread.children.size) root.children.set(track, thread);
    }
    return root;
}

/**
 * A process's samples on all its threads, by module and function.
 * @param {Trace} trace @param {number} process @param {Interval} range
 */
export function sumSamples(trace, process, range) {
    const { spans, allLanes, sites, text } = trace;
    const root = makeSum();
    for (const lane of allLanes.filter(each => each.layer === Layer.CPU_SAMPLES && each.track.process === process)) {
        for (let [id, end] = idsBy(spans.start, lane, range); id < end; id++) {
            const { module, name } = sites[spans.value[id]];
            const inModule = addTo(
                childOf(root, module, () => ({ title: text(module) || "unknown" })),
                1,
            );
            if (name)
                addTo(
                    childOf(inModule, name, () => ({ title: text(name) })),
                    1,
                );
        }
    }
    return root;
}
