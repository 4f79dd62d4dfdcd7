// A trace that src/render/page/data.h wrote. Times are nanoseconds from its first record.
// Spans are numbered from 1, lane after lane, and are held in columns. CPU samples, frames, phases and the steps of
// critical paths follow them, as spans.
import { embedded } from "../common/dom.js";
import { Flag, Kind, Layer, OWNER_NAMES, TrackKind } from "../common/kinds.js";
import { Reader, fromBase64 } from "./bytes.js";

/**
 * @typedef {{start: number, end: number}} Interval
 * @typedef {{track: Track, layer: number, first: number, end: number, period?: number}} Lane spans `first` up to `end`,
 *     in order of time
 * @typedef {{kind: number, process: number, title: string, unit: string, tid?: number}} TrackFacts
 * @typedef {TrackFacts & {id: number, lanes: Lane[], times: Float64Array, values: Float64Array, tagged?: Lane,
 *     extent?: {low: number, high: number, peaks: Float64Array}}} Track
 * @typedef {{process: number, verdict: string, bottleneck: string, frames: number, timedFrames: number, mean: number,
 *     median: number, p99: number, worstFrame: number, typicalFrame: number, layers: number[],
 *     phases: {kind: string, from_ms: number, to_ms: number, frames: number, median_ms: number}[],
 *     sampled: boolean, hasRate: boolean, gpuEstimated: boolean, setup: Record<string, string>, faults?: string,
 *     figures?: Block[]}} Summary
 * @typedef {{heading?: string, text?: string, alignments?: string, cells?: string[]}} Block of src/render/document.h
 * @typedef {Interval & {process: number, kind: string, text: string, chain: number[], loading: boolean, group: number,
 *     groupCount: number, groupTotal: number}} Stall
 * @typedef {{title: string, start: number, end: number, completeFrom: number, clockError: number, events: number,
 *     lost: number, spans: number, cpuSamples: number, steps: number, stallCount: number, notes: string[],
 *     ranges: Interval[], processes: {pid: number, name: string}[], tracks: TrackFacts[], summaries: Summary[],
 *     stalls: Stall[]}} Facts
 * @typedef {{frames: Lane, phases: Lane, path: Lane, hitches: number[], dropped: number[],
 *     figuresAt: Uint32Array}} Run a summary's frames
 * @typedef {{owner: number, module: number, name: number, callerModule: number, callerName: number}} Site
 * @typedef {{owner: number, tag: number, name: number, detail: number}} Cause
 * @typedef {ReturnType<typeof emptyTrace>} Trace
 */

/** @param {Facts} facts @param {Uint8Array} bytes */
function emptyTrace(facts, bytes) {
    const frames = facts.summaries.reduce((sum, summary) => sum + summary.timedFrames + summary.phases.length, 0);
    const count = facts.spans + facts.cpuSamples + facts.steps + frames + 1,
        end = new Float64Array(count);
    return {
        facts,
        bytes,
        spans: {
            start: new Float64Array(count),
            end,
            /** The latest end in the lane so far, to search by. It is `end` itself unless some lane's spans overlap. */
            reach: end,
            /** A sample's place in `sites`, a step's in `causes`, a phase's in its summary, or a frame's number. */
            value: new Float64Array(count),
            name: new Uint32Array(count),
            detail: new Uint32Array(count),
            /** A text; but of a step, the track that it is on, from 1. */
            object: new Uint32Array(count),
            process: new Uint32Array(count),
            origin: new Uint32Array(count),
            cause: new Uint32Array(count),
            kind: new Uint8Array(count),
            flags: new Uint8Array(count),
        },
        tracks: /** @type {Track[]} */ ([]),
        allLanes: /** @type {Lane[]} */ ([]),
        laneEnds: /** @type {number[]} */ ([]),
        runs: /** @type {Run[]} */ ([]),
        sites: /** @type {Site[]} */ ([]),
        causes: /** @type {Cause[]} */ ([]),
        /** From a packet to the call of Vulkan that handed it to the driver, and back. */
        handovers: /** @type {Map<number, number>} */ (new Map()),
        packetsOfCall: /** @type {Map<number, number[]>} */ (new Map()),
        offspring: /** @type {{first: Uint32Array, next: Uint32Array} | undefined} */ (undefined),
        /** From a process to its place in the summaries. */
        ranks: new Map(facts.summaries.map((summary, rank) => [summary.process, rank])),
        text: /** @type {(id: number) => string} */ (() => ""),
    };
}

/** @param {Trace} trace @param {TrackFacts} about */
function addTrack(trace, about) {
    const none = new Float64Array(0);
    /** @type {Track} */
    const track = { ...about, id: trace.tracks.length, lanes: [], times: none, values: none };
    trace.tracks.push(track);
    return track;
}

/**
 * An empty lane is in no list.
 * @param {Trace} trace @param {Track} track @param {number} layer @param {number} count @returns {Lane}
 */
function addLane(trace, track, layer, count) {
    const first = trace.laneEnds.at(-1) ?? 1,
        lane = { track, layer, first, end: first + count };
    if (!count) return lane;
    trace.allLanes.push(lane);
    trace.laneEnds.push(lane.end);
    if (layer === Layer.TAGGED) track.tagged = lane;
    else track.lanes.push(lane);
    return lane;
}

/** For the lanes that only the page takes for spans. @param {Trace} trace @param {Lane} lane @param {number} kind */
function fillLane(trace, lane, kind) {
    trace.spans.kind.fill(kind, lane.first, lane.end);
    trace.spans.process.fill(lane.track.process, lane.first, lane.end);
}

/**
 * Each span has a byte that tells which fields differ from those of the span before it.
 * @param {Trace} trace @param {Reader} reader @param {Lane} lane
 */
function readLane(trace, reader, lane) {
    const { spans } = trace;
    let time = 0,
        name = 0,
        kind = 0,
        flags = 0,
        detail = 0,
        object = 0,
        process = 0,
        value = 0,
        origin = 0,
        cause = 0;
    for (let id = lane.first; id < lane.end; id++) {
        const changes = reader.byte();
        spans.start[id] = time += reader.signed();
        spans.end[id] = time += reader.unsigned();
        spans.name[id] = changes & 1 ? (name = reader.unsigned()) : name;
        spans.kind[id] = changes & 2 ? (kind = reader.unsigned()) : kind;
        spans.flags[id] = changes & 2 ? (flags = reader.unsigned()) : flags;
        spans.detail[id] = changes & 4 ? (detail = reader.unsigned()) : detail;
        spans.object[id] = changes & 8 ? (object = reader.unsigned()) : object;
        spans.process[id] = changes & 16 ? (process = reader.unsigned()) : process;
        if (changes & 32) spans.value[id] = value += reader.signed();
        if (changes & 64) spans.origin[id] = origin += reader.signed();
        if (changes & 128) spans.cause[id] = cause += reader.signed();
    }
}

/** @param {Trace} trace @param {Reader} reader @param {Track} track */
function readTrack(trace, reader, track) {
    let time = 0;
    track.times = new Float64Array(reader.unsigned()).map(() => (time += reader.signed()));
    track.values = new Float64Array(reader.take(8 * track.times.length).slice().buffer);
    for (let count = reader.unsigned(); count > 0; count--)
        readLane(trace, reader, addLane(trace, track, reader.unsigned(), reader.unsigned()));
}

/**
 * Each lasts for the period that it stands for, or until the next.
 * @param {Trace} trace @param {Reader} reader @param {Track} track
 */
function readCpuSamples(trace, reader, track) {
    const { spans, sites } = trace,
        lane = addLane(trace, track, Layer.CPU_SAMPLES, reader.unsigned());
    const period = lane.end > lane.first ? reader.unsigned() : 0;
    lane.period = period;
    for (let id = lane.first, time = 0; id < lane.end; id++) {
        spans.start[id] = time += reader.signed() * 1000;
        spans.end[id] = time + period;
        if (id > lane.first) spans.end[id - 1] = Math.min(spans.end[id - 1], time);
        const site = (sites[(spans.value[id] = reader.unsigned())] ??= {
            owner: reader.unsigned(),
            module: reader.unsigned(),
            name: reader.unsigned(),
            callerModule: reader.unsigned(),
            callerName: reader.unsigned(),
        });
        spans.name[id] = site.name || site.module;
        spans.object[id] = site.module;
    }
    fillLane(trace, lane, Kind.CPU_SAMPLE);
}

/** @param {Trace} trace @param {Reader} reader @param {Track} track @param {number} layer */
function readSteps(trace, reader, track, layer) {
    const { spans, causes } = trace,
        lane = addLane(trace, track, layer, reader.unsigned());
    for (let id = lane.first, time = 0; id < lane.end; id++) {
        spans.start[id] = time += reader.signed();
        spans.end[id] = time += reader.unsigned();
        const cause = (causes[(spans.value[id] = reader.unsigned())] ??= {
            owner: reader.unsigned(),
            tag: reader.unsigned(),
            name: reader.unsigned(),
            detail: reader.unsigned(),
        });
        spans.name[id] = cause.name;
        spans.detail[id] = cause.detail;
        spans.object[id] = reader.unsigned();
    }
    fillLane(trace, lane, Kind.STEP);
    return lane;
}

const FATE_DROPPED = 2;

/** @param {Reader} reader @param {number} length of the frame */
function readFigures(reader, length) {
    const gpuBusy = reader.unsigned() - 1,
        present = reader.byte(),
        layers = [length];
    for (let owner = 1; owner < OWNER_NAMES.length; owner++) {
        layers.push(present & (1 << owner) ? reader.unsigned() : 0);
        layers[0] -= layers[owner];
    }
    const screen = reader.byte(),
        displayed = screen & 4 ? reader.unsigned() : 0,
        latency = screen & 8 ? reader.unsigned() : 0,
        displayLatency = screen & 16 ? reader.unsigned() : 0;
    return {
        gpuBusy,
        layers,
        displayed,
        latency,
        displayLatency,
        isHitch: Boolean(present & 1),
        isDropped: (screen & 3) === FATE_DROPPED,
    };
}

/**
 * What the analysis says of a frame. Its `gpuBusy` is -1 if unknown, and its times on the screen are 0.
 * @param {Trace} trace @param {number} id
 */
export function frameFigures(trace, id) {
    const { spans, runs, ranks, bytes } = trace,
        { frames, figuresAt } = runs[ranks.get(spans.process[id]) ?? 0];
    return readFigures(new Reader(bytes, figuresAt[id - frames.first]), spans.end[id] - spans.start[id]);
}

/** @param {Trace} trace @param {Reader} reader @param {Summary} summary @returns {Run} */
function readRun(trace, reader, summary) {
    const { spans } = trace,
        { process } = summary;
    const track = addTrack(trace, {
        kind: TrackKind.FRAMES,
        process,
        title: summary.sampled ? "Sampled frames" : "Frames",
        unit: "",
    });
    const phases = addLane(trace, track, Layer.PHASES, summary.phases.length),
        frames = addLane(trace, track, Layer.FRAMES, summary.timedFrames);
    const hitches = [],
        dropped = [],
        figuresAt = new Uint32Array(summary.timedFrames);

    for (const [index, phase] of summary.phases.entries()) {
        spans.start[phases.first + index] = Math.round(phase.from_ms * 1e6);
        spans.end[phases.first + index] = Math.round(phase.to_ms * 1e6);
        spans.value[phases.first + index] = index;
    }
    for (let id = frames.first, time = 0, number = 0; id < frames.end; id++) {
        spans.start[id] = time += reader.signed();
        spans.end[id] = time += reader.unsigned();
        spans.value[id] = number += reader.signed();
        figuresAt[id - frames.first] = reader.position;
        const { isHitch, isDropped } = readFigures(reader, 0);
        spans.flags[id] = (isHitch ? Flag.HITCH : 0) | (isDropped ? Flag.DROPPED : 0);
        if (isDropped) dropped.push(id);
        if (!isHitch) continue;
        spans.detail[id] = reader.unsigned();
        hitches.push(id);
    }
    fillLane(trace, phases, Kind.PHASE);
    fillLane(trace, frames, Kind.FRAME);

    const pathTrack = addTrack(trace, { kind: TrackKind.PATH, process, title: "Critical path", unit: "" });
    return { frames, phases, hitches, dropped, figuresAt, path: readSteps(trace, reader, pathTrack, Layer.PATH) };
}

/** Each is decoded when it is first needed. @param {Reader} reader */
function readTexts(reader) {
    const starts = new Uint32Array(reader.unsigned()).map(() => {
        const start = reader.position,
            length = reader.unsigned();
        reader.position += length;
        return start;
    });
    const decoder = new TextDecoder(),
        decoded = new Map([[0, ""]]);
    return (/** @type {number} */ id) => {
        let known = decoded.get(id);
        if (known === undefined) {
            reader.position = starts[id - 1];
            decoded.set(id, (known = decoder.decode(reader.take(reader.unsigned()))));
        }
        return known;
    };
}

/** A track's last lane takes whatever has no room in the others. @param {Trace} trace */
function findReach(trace) {
    const { spans, allLanes } = trace;
    for (const lane of allLanes) {
        for (let id = lane.first + 1, reach = spans.end[lane.first]; id < lane.end; id++) {
            reach = Math.max(reach, spans.end[id]);
            if (spans.end[id] === reach) continue;
            if (spans.reach === spans.end) spans.reach = spans.end.slice();
            spans.reach[id] = reach;
        }
    }
}

/** @param {string} id as given to page_data_write() @returns {Trace} */
export function readTrace(id) {
    const trace = emptyTrace(JSON.parse(embedded(`${id}-facts`)), fromBase64(embedded(`${id}-spans`)));
    const reader = new Reader(trace.bytes),
        tracks = trace.facts.tracks.map(about => addTrack(trace, about));

    for (const track of tracks) readTrack(trace, reader, track);
    for (const track of tracks) readCpuSamples(trace, reader, track);
    for (let packet; (packet = reader.unsigned());) {
        const call = reader.unsigned();
        trace.handovers.set(packet, call);
        if (!trace.packetsOfCall.get(call)?.push(packet)) trace.packetsOfCall.set(call, [packet]);
    }
    trace.runs = trace.facts.summaries.map(summary => readRun(trace, reader, summary));
    for (const track of tracks) readSteps(trace, reader, track, Layer.TAGGED);
    trace.text = readTexts(reader);
    findReach(trace);
    return trace;
}
