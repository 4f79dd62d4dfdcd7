// Figures and changes, as the text has them.

/** @import {Build, Change, Figure, Point} from "./data.js" */

/** @param {Figure} figure @param {number} value */
const fixed = (figure, value) => Math.max(value, 0).toFixed(figure.unit === "ms" ? 2 : 1);

/** @param {number} value @param {number} decimals */
export const signed = (value, decimals) => `${value < 0 ? "-" : "+"}${Math.abs(value).toFixed(decimals)}`;

/** @param {Figure} figure */
export const titleOf = figure =>
    `${figure.isLayer ? "Layer: " : ""}${figure.title}${figure.unit === "ms" ? ", ms" : ""}`;

/** @param {Figure} figure @param {Point | null} point */
export const valueOf = (figure, point) =>
    point ? `${fixed(figure, point.value)} ±${fixed(figure, point.noise)}` : "-";

/** A percentage says little of a layer or a count, which may start from nothing. @param {Figure} figure @param {Change} change */
export function sizeOf(figure, change) {
    if (figure.isLayer || figure.unit !== "ms" || change.percent === null)
        return `${fixed(figure, change.before)} → ${fixed(figure, change.after)}`;
    return `${signed(change.percent, 1)}%`;
}

/** @param {Change} change */
export const directionOf = change => (change.after > change.before ? "worse" : "better");

/** @param {Build} build */
export function remarksOf(build) {
    return [
        build.left_out ? "Left out of the trend." : "",
        build.other_work ? "Other work than the first build." : "",
        build.setup_text ? `Set-up: ${build.setup_text}.` : "",
        ...build.warnings,
    ].filter(Boolean);
}
