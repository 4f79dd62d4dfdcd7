// What src/render/diff/page.c wrote. A side's times are nanoseconds from its trace's first record.
import { embedded } from "../common/dom.js";

/**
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
 *     sensors_text: string | null, counters_text: string | null,
 *     work: {text: string | null, coverage_text: string | null},
 *     method: string, method_text: string, measure: string, threshold: number, a: Choice,
 *     b: Choice, setup: {key: string, a: string | null, b: string | null, minor: boolean}[], frame_ms: Figure,
 *     busy_ms?: Figure, median_ms: Figure | null, p99_ms: Figure | null, hitches_per_1000: Figure | null,
 *     low_1_percent_ms: Figure | null, low_01_percent_ms: Figure | null, variation_ms: Figure | null,
 *     dropped_percent: Figure | null, displayed_ms: Figure | null, latency_ms: Figure | null,
 *     display_latency_ms: Figure | null, pacing: {worse: string[], better: string[]},
 *     displayed_variation_ms: Figure | null, gates: {result: string, text: string}[],
 *     cpu_busy_ms: Figure | null, gpu_busy_ms: Figure | null, causes: Cause[], unexplained_ms: number,
 *     unexplained_interval_ms: number[], common_text: string | null, memory_pressure: string | null,
 *     memory: { text: string } | null,
 *     commands_text: string | null, images?: import("./images.js").Images,
 *     ranking: {pass: string, text: string, pipelines: (Entry & {stands_out: boolean})[]} | null,
 *     pipelines: Entry[], submissions: Entry[], notes: string[], frames: {frame: number, a_ms: number, b_ms: number,
 *     submission: string | null, submission_delta_ms: number}[]}} Comparison
 * @typedef {{run: number, index: number, number: number, start: number, end: number, measured: number}} Frame
 *     `index` is among its timeline's frames
 * @typedef {{kind: string, side: number, cause: string, frames: Frame[]}} Sight
 *     `side` is whose frame made it one, or 2 for both. Only a hitch has a `cause`
 * @typedef {{file: string, frames: number, heldFrames: number, tracksLeftOut: number, leastLength: number}} Run
 *     The page has a timeline of each run that has `heldFrames`
 */

/** @type {{version: string, coarse: boolean, replay: boolean, comparison: Comparison, opening: number,
 *     sights: Sight[], sides: {hitches: number, runs: Run[]}[]}} */
export const facts = JSON.parse(embedded("facts"));
export const { comparison } = facts;
export const measured = comparison.busy_ms ?? comparison.frame_ms;
export const isPaired = comparison.method === "paired",
    isBusy = comparison.measure === "busy";
export const UNEXPLAINED_ROW = comparison.causes.length + 1;
export const sides = facts.sides.map((side, index) => ({ ...side, letter: "AB"[index] }));
