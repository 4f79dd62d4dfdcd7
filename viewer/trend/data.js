// What src/render/trend/json.c wrote.
import { embedded } from "../common/dom.js";

/**
 * @typedef {{kind: string, figure: string, percent: number | null, build: number, from_build: number,
 *     to_build: number, before: number, after: number, ambiguous?: boolean}} Change
 * @typedef {{text: string, layer: string, delta_ms: number, noise_ms: number}} Cause
 * @typedef {Change & {title: string, text: string, setup_text: string | null, command: string,
 *     diff: {summary: string, layers_text: string | null, causes: Cause[]} | null}} Finding
 * @typedef {{value: number, interval: number[], noise: number, level: number | null}} Point
 * @typedef {{title: string, unit: string, builds: (Point | null)[], changes: Change[]}} Course
 * @typedef {Course & {key: string, isLayer: boolean}} Figure
 * @typedef {{name: string, paths: string[], runs_ms: number[], frames: number, left_out: boolean, other_work: boolean,
 *     setup_text: string | null, warnings: string[]}} Build
 */

/** @type {{version: string, trend: {verdict: string, headline: string, method_text: string, notes: string[],
 *     steps: Finding[], drift: Finding[], outliers: Finding[], other_changes: Finding[], builds: Build[],
 *     figures: Record<string, Course>, layers_ms: Record<string, Course>}}} */
export const facts = JSON.parse(embedded("facts"));
export const { trend } = facts;
export const { builds } = trend;

export const findings = [...trend.steps, ...trend.drift, ...trend.outliers, ...trend.other_changes].sort(
    (a, b) => a.build - b.build,
);

/** @param {Record<string, Course>} courses @param {boolean} isLayer @returns {Figure[]} */
const listed = (courses, isLayer) => Object.entries(courses).map(([key, course]) => ({ ...course, key, isLayer }));

/** The first is the one that the verdict is on. One layer alone would only repeat it. */
export const figures = [
    ...listed(trend.figures, false),
    ...(Object.keys(trend.layers_ms).length > 1 ? listed(trend.layers_ms, true) : []),
];
