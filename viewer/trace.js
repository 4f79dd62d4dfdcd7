// The trace that src/render/page/data.c wrote. Times are nanoseconds from its first record.
// Spans are numbered from 1, lane after lane, and are held in columns. CPU samples follow them, as spans.
import { embedded } from "./common/dom.js";
import { Kind, Layer } from "./common/kinds.js";

/**
 * @typedef {{start: number, end: number}} Interval
 * @typedef {{track: Track, layer: number, first: number, end: number}} Lane spans `first` up to `end`, in order of time
 * @typedef {{id: number, kind: number, process: number, title: string, unit: string, lanes: Lane[], times: Float64Array,
 *     values: Float64Array}} Track
 * @typedef {{process: number, verdict: string, bottleneck: string, frames: number, mean: number, p99: number,
 *     sampled: boolean, hasRate: boolean, setup: Record<string, string>}} Summary
 * @typedef {Interval & {process: number, kind: string, text: string, chain: number[], group: number, groupCount: number,
 *     groupTotal: number}} Stall
 * @typedef {{title: string, start: number, end: number, completeFrom: number, clockError: number, events: number,
 *     lost: number, spans: number, cpuSamples: number, stallCount: number, notes: string[],
 *     processes: {pid: number, name: string}[],
 *     tracks: {kind: number, process: number, title: string, unit: string}[], summaries: Summary[],
 *     stalls: Stall[]}} Facts
 */

/** @param {string} text @returns {Uint8Array} */
function fromBase64(text) {
    const native = /** @type {{fromBase64?: (text: string) => Uint8Array}} */ (Uint8Array).fromBase64;
    if (native) return native(text);
    const raw = atob(text),
        decoded = new Uint8Array(raw.length);
    for (let i = 0; i < raw.length; i++) decoded[i] = raw.charCodeAt(i);
    return decoded;
}

/** @type {Facts} */
export const facts = JSON.parse(embedded("facts"));
const bytes = fromBase64(embedded("spans"));
let position = 0;

function readUnsigned() {
    let byte = bytes[position++],
        value = byte & 127;
    for (let scale = 128; byte & 128; scale *= 128) value += ((byte = bytes[position++]) & 127) * scale;
    return value;
}

function readSigned() {
    const value = readUnsigned();
    return value % 2 ? -(value + 1) / 2 : value / 2;
}

const rowCount = facts.spans + facts.cpuSamples + 1;
export const spans = {
    start: new Float64Array(rowCount),
    end: new Float64Array(rowCount),
    value: new Float64Array(rowCount),
    name: new Uint32Array(rowCount),
    detail: new Uint32Array(rowCount),
    object: new Uint32Array(rowCount),
    process: new Uint32Array(rowCount),
    origin: new Uint32Array(rowCount),
    cause: new Uint32Array(rowCount),
    kind: new Uint8Array(rowCount),
    flags: new Uint8Array(rowCount),
};

/** Each span has a byte that tells which fields differ from those of the span before it. @param {Lane} lane */
function readLane(lane) {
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
        const changes = bytes[position++];
        spans.start[id] = time += readSigned();
        spans.end[id] = time += readUnsigned();
        spans.name[id] = changes & 1 ? (name = readUnsigned()) : name;
        spans.kind[id] = changes & 2 ? (kind = readUnsigned()) : kind;
        spans.flags[id] = changes & 2 ? (flags = readUnsigned()) : flags;
        spans.detail[id] = changes & 4 ? (detail = readUnsigned()) : detail;
        spans.object[id] = changes & 8 ? (object = readUnsigned()) : object;
        spans.process[id] = changes & 16 ? (process = readUnsigned()) : process;
        if (changes & 32) spans.value[id] = value += readSigned();
        if (changes & 64) spans.origin[id] = origin += readSigned();
        if (changes & 128) spans.cause[id] = cause += readSigned();
    }
}

function readTimes() {
    let time = 0;
    return new Float64Array(readUnsigned()).map(() => (time += readSigned()));
}

/** @type {Lane[]} */
export const allLanes = [];

/** @type {Track[]} */
export const tracks = facts.tracks.map((about, id) => {
    const times = readTimes(),
        values = new Float64Array(bytes.slice(position, (position += 8 * times.length)).buffer);
    /** @type {Track} */
    const track = { ...about, id, lanes: [], times, values };
    for (let count = readUnsigned(); count > 0; count--) {
        const first = allLanes.at(-1)?.end ?? 1,
            lane = { track, layer: readUnsigned(), first, end: first + readUnsigned() };
        readLane(lane);
        track.lanes.push(lane);
        allLanes.push(lane);
    }
    return track;
});

/**
 * Where samples fell. A sample's `value` is its place here.
 * @type {{owner: number, module: number, name: number, callerModule: number, callerName: number}[]}
 */
export const sites = [];

/** Each lasts for the period that it stands for, or until the next. @param {Lane} lane */
function readCpuSamples(lane) {
    const period = readUnsigned();
    for (let id = lane.first, time = 0; id < lane.end; id++) {
        spans.start[id] = time += readSigned() * 1000;
        spans.end[id] = time + period;
        if (id > lane.first) spans.end[id - 1] = Math.min(spans.end[id - 1], time);
        const site = (sites[(spans.value[id] = readUnsigned())] ??= {
            owner: readUnsigned(),
            module: readUnsigned(),
            name: readUnsigned(),
            callerModule: readUnsigned(),
            callerName: readUnsigned(),
        });
        spans.name[id] = site.name || site.module;
        spans.object[id] = site.module;
    }
    spans.kind.fill(Kind.CPU_SAMPLE, lane.first, lane.end);
    spans.process.fill(lane.track.process, lane.first, lane.end);
}

for (const track of tracks) {
    const first = allLanes.at(-1)?.end ?? 1,
        lane = { track, layer: Layer.CPU_SAMPLES, first, end: first + readUnsigned() };
    if (lane.end === first) continue;
    readCpuSamples(lane);
    track.lanes.push(lane);
    allLanes.push(lane);
}

/** From a packet to the call of Vulkan that handed it to the driver. @type {Map<number, number>} */
export const handovers = new Map();
for (let packet; (packet = readUnsigned());) handovers.set(packet, readUnsigned());

/** For each summary, its frames' ends and lengths. */
export const frameTimes = facts.summaries.map(() => {
    const ends = readTimes();
    return { ends, lengths: ends.map(readUnsigned) };
});

const textStarts = new Uint32Array(readUnsigned()).map(() => {
    const start = position,
        length = readUnsigned();
    position += length;
    return start;
});
const decoder = new TextDecoder();
/** @type {Map<number, string>} */
const decodedTexts = new Map([[0, ""]]);

/** @param {number} id */
export function text(id) {
    let known = decodedTexts.get(id);
    if (known === undefined) {
        position = textStarts[id - 1];
        const length = readUnsigned();
        decodedTexts.set(id, (known = decoder.decode(bytes.subarray(position, position + length))));
    }
    return known;
}
