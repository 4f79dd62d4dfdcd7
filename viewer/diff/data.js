// What src/render/diff/page.c wrote. A side's times are nanoseconds from its trace's first record.
import { embedded } from "../common/dom.js";
import { compareTitles } from "../common/format.js";
import { TrackKind } from "../common/kinds.js";

/**
 * @typedef {{start: number, end: number}} Interval
 * @typedef {{a: number, b: number, delta: number, a_interval: number[], b_interval: number[], interval: number[],
 *     noise: number | null, a_noise: number | null, b_noise: number | null, verdict: string}} Figure
 * @typedef {{name: string, label?: string | null, detail: string | null, within?: string | null, thread?: string, module?: string,
 *     function?: string, own_ms: Figure | null}} Entry
 * @typedef {Entry & {where: string, delta_ms: number, interval_ms: number[], minor: boolean, hidden: boolean,
 *     noise_ms: number | null, layer: string, overlap_text: string | null, stands_out?: boolean,
 *     functions?: {module?: string, function?: string, delta_ms: number}[]}} Cause
 * @typedef {{path: string, choice: string, runs: unknown[]}} Choice
 * @typedef {{verdict: string, headline: string, findings_text: string | null, advice_text: string | null,
 *     warnings: string[], layers_ms: Record<string, number>, layers_text: string | null,
 *     unexplained_noise_ms: number | null,
 *     sensors_text: string | null, work: {text: string | null, coverage_text: string | null},
 *     method: string, method_text: string, measure: string, threshold: number, a: Choice,
 *     b: Choice, setup: {key: string, a: string | null, b: string | null, minor: boolean}[], frame_ms: Figure,
 *     busy_ms?: Figure, median_ms: Figure | null, p99_ms: Figure | null, hitches_per_1000: Figure | null,
 *     cpu_busy_ms: Figure | null, gpu_busy_ms: Figure | null, causes: Cause[], unexplained_ms: number,
 *     unexplained_interval_ms: number[], common_text: string | null, memory_pressure: string | null,
 *     commands_text: string | null, images?: import("./images.js").Images,
 *     ranking: {pass: string, text: string, pipelines: (Entry & {stands_out: boolean})[]} | null,
 *     pipelines: Entry[], submissions: Entry[], notes: string[], frames: {frame: number, a_ms: number, b_ms: number,
 *     submission: string | null, submission_delta_ms: number}[]}} Comparison
 * @typedef {{kind: number, title: string, steps: string, causes: string, lanes: {layer: number, boxes: string}[]}} RawTrack
 * @typedef {{file: string, compared: number, frameCount: number, sampled: boolean, tracksLeftOut: number,
 *     tooDeep: boolean, leastLength: number, stretches: string, frames: string, strip: string, path: string, tracks: RawTrack[],
 *     looks: string, texts: string[]}} RawSide
 * @typedef {{name: string, detail: string, object: string, owner: string, kind: number, flags: number, row: number}} Look
 *     Of a cause's box, `kind` is where its time is spent. `row` counts the comparison's causes from 1.
 * @typedef {Interval & {look: Look}} Box
 * @typedef {Interval & {number: number, place: number, measured: number, gpuBusy: number}} Frame
 *     `place` is among the compared frames. What a frame lacks is -1.
 * @typedef {ReturnType<typeof readSide>} Side
 */

/** @type {{version: string, coarse: boolean, replay: boolean, comparison: Comparison,
 *     sights: {kind: string, numbers: number[]}[], sides: RawSide[]}} */
export const facts = JSON.parse(embedded("facts"));
export const { comparison } = facts;
export const measured = comparison.busy_ms ?? comparison.frame_ms;
export const isPaired = comparison.method === "paired",
    isBusy = comparison.measure === "busy";
export const UNEXPLAINED_ROW = comparison.causes.length + 1;

/** @param {string} text @param {number} size */
function records(text, size) {
    const numbers = text ? text.split(",").map(Number) : [];
    return Array.from({ length: numbers.length / size }, (_, index) => numbers.slice(index * size, (index + 1) * size));
}

/** Each record begins with the step from the last one's start, and a length. @param {string} text @param {number} size */
function timedRecords(text, size) {
    let start = 0;
    return records(text, size).map(fields => ({
        start: (start += fields[0]),
        end: start + fields[1],
        rest: fields.slice(2),
    }));
}

/** @param {RawSide} raw @param {number} index */
function readSide(raw, index) {
    /** @type {Look[]} */
    const looks = records(raw.looks, 7).map(fields => {
        const [name, detail, object, owner] = fields.slice(0, 4).map(id => raw.texts[id]),
            [kind, flags, row] = fields.slice(4);
        return { name, detail, object, owner, kind, flags, row };
    });
    /** @param {string} text @returns {Box[]} */
    const boxes = text =>
        timedRecords(text, 3).map(({ start, end, rest }) => ({ start, end, look: looks[rest[0] - 1] }));
    /** @type {number[]} */
    const order = [TrackKind.THREAD, TrackKind.QUEUE, TrackKind.ENGINE];
    return {
        ...raw,
        index,
        letter: "AB"[index],
        stretches: timedRecords(raw.stretches, 2),
        /** @type {Frame[]} */
        frames: timedRecords(raw.frames, 6).map(({ start, end, rest: [number, place, measured, gpuBusy] }) => ({
            start,
            end,
            number,
            place,
            measured,
            gpuBusy,
        })),
        strip: records(raw.strip, 3).map(([number, mean, most]) => ({ number, mean, most })),
        path: boxes(raw.path),
        tracks: raw.tracks
            .map(track => ({
                ...track,
                steps: boxes(track.steps),
                causes: boxes(track.causes),
                lanes: track.lanes.map(lane => ({ layer: lane.layer, boxes: boxes(lane.boxes) })),
            }))
            .filter(track => track.lanes.length || track.steps.length)
            .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind) || compareTitles(a.title, b.title)),
    };
}

export const sides = facts.sides.map(readSide);
