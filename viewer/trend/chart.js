// Draws one figure over the builds.
import { LETTER_WIDTH } from "../common/canvas.js";
import { builds, figures } from "./data.js";
import { directionOf, sizeOf } from "./words.js";

/** @import {Change, Figure} from "./data.js" */
/** @typedef {{left: number, top: number, bottom: number, pitch: number, low: number, high: number,
 *     x: (build: number) => number, y: (value: number) => number}} Scale */

const MARGINS = { left: 52, right: 12, top: 22, bottom: 38 },
    SMALL_MARGINS = { left: 2, right: 2, top: 4, bottom: 4 };
const LONGEST_NAME = 14,
    TICK_GAP = 50;

/** An axis spans at least this share of the figure, so that a flat series looks flat. */
const LEAST_SPAN = 0.1;

/** @param {string} tag @param {string} className @param {Record<string, string | number>} attributes */
function shape(tag, className, attributes, text = "") {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [key, value] of Object.entries({ class: className, ...attributes }))
        element.setAttribute(key, String(value));
    element.textContent = text;
    return element;
}

/** A few very wide intervals are cut off, so that they do not flatten the rest. @param {Figure} figure */
function rangeOf(figure) {
    const points = figure.builds.flatMap(point => (point && point.level !== null ? point : [])),
        values = points.map(point => point.value),
        reach = 2 * points.map(point => point.noise).sort((a, b) => a - b)[(points.length - 1) >> 1],
        least = Math.min(...values),
        most = Math.max(...values),
        low = Math.max(Math.min(...points.map(point => point.interval[0])), least - reach),
        high = Math.min(Math.max(...points.map(point => point.interval[1])), most + reach),
        span = 1.1 * Math.max(high - low, LEAST_SPAN * most) || 1,
        bottom = Math.max(0, (low + high - span) / 2);
    return { low: bottom, high: bottom + span };
}

/** @param {Figure} figure @param {Element} parent @param {boolean} isSmall @returns {Scale} */
export function scaleOf(figure, parent, isSmall) {
    const { left, right, top, bottom: below } = isSmall ? SMALL_MARGINS : MARGINS,
        bottom = parent.clientHeight - below,
        pitch = (parent.clientWidth - left - right) / builds.length,
        { low, high } = rangeOf(figure);
    return {
        left,
        top,
        bottom,
        pitch,
        low,
        high,
        x: build => left + (build + 0.5) * pitch,
        y: value => bottom - (bottom - top) * Math.min(Math.max((value - low) / (high - low), 0), 1),
    };
}

/** @param {Scale} scale */
function drawValueAxis({ left, top, bottom, low, high, x, y }) {
    const gap = ((high - low) * TICK_GAP) / (bottom - top),
        power = 10 ** Math.floor(Math.log10(gap)),
        step = power * ([1, 2, 5].find(factor => factor * power >= gap) ?? 10),
        parts = [];
    for (let tick = Math.ceil(low / step); tick * step <= high; tick++) {
        const at = y(tick * step),
            label = (tick * step).toFixed(Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)));
        parts.push(
            shape("line", "grid", { x1: left, x2: x(builds.length - 0.5), y1: at, y2: at }),
            shape("text", "", { x: left - 6, y: at + 4, "text-anchor": "end" }, label),
        );
    }
    return parts;
}

/** Long names often differ only at their ends. @param {string} name */
function shortened(name) {
    const letters = [...name],
        half = LONGEST_NAME / 2;
    return letters.length > LONGEST_NAME
        ? `${letters.slice(0, half).join("")}…${letters.slice(1 - half).join("")}`
        : name;
}

/** @param {Scale} scale */
function drawBuildAxis({ bottom, pitch, x }) {
    const names = builds.map(build => shortened(build.name)),
        width = (Math.max(...names.map(name => name.length)) + 2) * (LETTER_WIDTH + 0.5),
        stride = Math.ceil(width / pitch),
        end = x(builds.length - 0.5) + MARGINS.right;
    /** @param {number} index @param {number} y */
    const place = (index, y) => ({ x: x(index), y, "text-anchor": "middle" });
    return builds.flatMap((build, index) => [
        ...(index % stride || x(index) + width / 2 - LETTER_WIDTH > end
            ? []
            : [shape("text", "", place(index, bottom + 30), names[index])]),
        ...(build.setup_text ? [shape("text", "setup", place(index, bottom + 14), "◆")] : []),
    ]);
}

/** The level jumps halfway between two builds, and passes by one that stands apart. @param {Figure} figure @param {Scale} scale */
function drawLevel(figure, { x, y }) {
    let path = "",
        last = 0;
    for (const [index, point] of figure.builds.entries()) {
        const change = figure.changes.find(each => each.kind !== "drift" && each.build === index);
        if (!point || point.level === null) continue;
        const level = change?.kind === "outlier" ? change.before : point.level;
        if (change?.kind === "step") path += `L${x(index - 0.5)} ${y(last)}V${y(level)}`;
        path += `${path ? "L" : "M"}${x(index)} ${y(level)}`;
        last = level;
    }
    return shape("path", "level", { d: path });
}

/** @param {Figure} figure @param {Scale} scale @param {boolean} isSmall */
function drawPoints(figure, { pitch, x, y }, isSmall) {
    const radius = Math.min(Math.max(pitch / 4, 1), isSmall ? 1.5 : 3.5),
        showsRuns = !isSmall && figure === figures[0] && pitch > 14;
    return figure.builds.flatMap((point, index) => {
        if (!point) return [];
        const at = x(index),
            { left_out: isLeftOut, runs_ms: runs } = builds[index],
            bar = { x1: at, x2: at, y1: y(point.interval[0]), y2: y(point.interval[1]) };
        return [
            ...(isSmall ? [] : [shape("line", "interval", { ...bar, "stroke-width": Math.min(pitch / 6, 1) })]),
            ...(showsRuns && runs.length > 1 ? runs : []).map(ms =>
                shape("circle", "run", { cx: at + 6, cy: y(ms), r: 1.5 }),
            ),
            shape("circle", `value ${isLeftOut ? "left-out" : ""}`, { cx: at, cy: y(point.value), r: radius }),
        ];
    });
}

/** @param {Change} change @param {Scale} scale @param {boolean} isChosen */
function drawChange(change, { top, bottom, x, y }, isChosen) {
    const direction = directionOf(change),
        [from, to] = [x(change.from_build), x(change.to_build)],
        at = x(change.build - 0.5);
    if (change.kind === "outlier")
        return [shape("circle", `change ${direction}`, { cx: to, cy: y(change.after), r: isChosen ? 9 : 7 })];
    const range = { x: from, y: top, width: to - from, height: bottom - top };
    return [
        shape("rect", `range ${direction} ${isChosen ? "chosen" : ""}`, range),
        ...(change.kind === "step" ? [shape("path", `change ${direction}`, { d: `M${at} ${top}V${bottom}` })] : []),
    ];
}

/** Each is left out where an earlier one has its place. @param {Figure} figure @param {Scale} scale */
function drawSizes(figure, { top, x }) {
    /** @type {number[][]} */
    const taken = [];
    return figure.changes.flatMap(change => {
        const drift = change.ambiguous ? "drift or steps " : "drift ",
            text = `${change.kind === "drift" ? drift : ""}${sizeOf(figure, change)}`,
            half = (text.length * (LETTER_WIDTH + 1)) / 2,
            middle = { step: change.build - 0.5, outlier: change.build }[change.kind],
            at = Math.min(
                x(middle ?? change.from_build + (change.to_build - change.from_build) / 3),
                x(builds.length - 0.5) - half,
            );
        if (taken.some(([start, end]) => at - half < end && at + half > start)) return [];
        taken.push([at - half, at + half]);
        return shape("text", `size ${directionOf(change)}`, { x: at, y: top - 7, "text-anchor": "middle" }, text);
    });
}

/** @param {Element} parent @param {Figure} figure */
export function drawSmallChart(parent, figure) {
    const scale = scaleOf(figure, parent, true),
        picture = shape("svg", "", { "aria-hidden": "true" }),
        changes = figure.changes.flatMap(change => drawChange(change, scale, false));
    picture.append(...changes, drawLevel(figure, scale), ...drawPoints(figure, scale, true));
    parent.replaceChildren(picture);
}

/** @param {Element} parent @param {Figure} figure @param {number} build -1 for none @param {Change | undefined} chosen */
export function drawChart(parent, figure, build, chosen) {
    const scale = scaleOf(figure, parent, false),
        picture = shape("svg", "", { "aria-hidden": "true" }),
        cursor = { x1: scale.x(build), x2: scale.x(build), y1: scale.top, y2: scale.bottom };
    picture.append(
        ...drawValueAxis(scale),
        ...drawBuildAxis(scale),
        ...figure.changes.flatMap(change =>
            drawChange(change, scale, change.kind === chosen?.kind && change.build === chosen.build),
        ),
        ...drawSizes(figure, scale),
        ...(build < 0 ? [] : [shape("line", "cursor", cursor)]),
        drawLevel(figure, scale),
        ...drawPoints(figure, scale, false),
    );
    parent.replaceChildren(picture);
}
