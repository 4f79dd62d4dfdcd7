// What is drawn across the rows: the ruler, vsync, marked events, the selection and a stall's chain.
import { hatch, paintText, theme } from "../common/canvas.js";
import { formatLength, ticksWithin } from "../common/format.js";
import { Kind, TrackKind } from "../common/kinds.js";
import { explainedRange, isHighlighted } from "./actions.js";
import { eachVisible } from "./draw_tracks.js";
import { RULER_HEIGHT, currentLayout, placeOf, screenTop } from "./rows.js";
import { idsWithin, lifeOf } from "./search.js";
import { levelBox, stackPieces } from "./stack.js";
import { spanTitle } from "./words.js";

/**
 * @import {Scale} from "./draw_tracks.js"
 * @import {Timeline} from "./main.js"
 * @import {Row} from "./rows.js"
 */

const LEAST_VSYNC_GAP = 14,
    FEW_VSYNCS = 8,
    TICK_GAP = 110;

/** @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale */
export function drawRuler(timeline, pen, scale) {
    const { state } = timeline;
    const { origin } = timeline,
        ticks = ticksWithin(state.view.start - origin, state.view.end - origin, scale.perPixel * TICK_GAP);
    pen.fillStyle = theme.panel;
    pen.fillRect(0, 0, scale.width, RULER_HEIGHT);
    pen.fillStyle = theme.faint;
    for (const { time, label } of ticks) {
        pen.fillRect(scale.x(origin + time), 4, 1, RULER_HEIGHT - 4);
        pen.fillText(label, scale.x(origin + time) + 4, RULER_HEIGHT / 2);
    }
    pen.fillRect(0, currentLayout(timeline).pinnedHeight - 1, scale.width, 1);
}

/** @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {number} height */
export function drawBackdrop(timeline, pen, scale, height) {
    const { state } = timeline,
        { facts } = timeline.trace;
    /** @param {number} start @param {number} end @param {string} words */
    const shade = (start, end, words) => {
        const left = scale.x(start),
            width = scale.x(end) - left;
        if (end <= state.view.start || width <= 0) return;
        pen.fillStyle = hatch(pen, theme.line, false);
        pen.fillRect(left, 0, width, height);
        pen.fillStyle = theme.faint;
        paintText(pen, words, left + 8, height - 10, width - 10);
    };
    if (facts.completeFrom > Math.max(facts.start, 0))
        shade(-Infinity, facts.completeFrom, "The trace is incomplete here");
    for (let i = 0; facts.ranges.length && i <= facts.ranges.length; i++)
        shade(facts.ranges[i - 1]?.end ?? -Infinity, facts.ranges[i]?.start ?? Infinity, "Not in this page");
}

/**
 * The critical path is a thin line along the top of the rows that it runs through.
 * @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {Row[]} rows
 */
export function drawPathLine(timeline, pen, scale, rows) {
    const { state } = timeline,
        { spans, runs } = timeline.trace;
    const path = runs[state.summary]?.path,
        { pinnedHeight } = currentLayout(timeline);
    const tops = new Map(
        rows
            .filter(row => row.pinned || screenTop(timeline, row) >= pinnedHeight)
            .map(row => [row.track?.id, screenTop(timeline, row)]),
    );
    if (!path) return;
    pen.fillStyle = theme.text;
    eachVisible(timeline, path, scale, (id, x, right) => {
        const top = tops.get(spans.object[id] - 1);
        if (top !== undefined && right - x > 1) pen.fillRect(x, top - 1, right - x, 2);
    });
}

/**
 * The chosen causes, on the path and off it.
 * @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {Row} row
 */
export function drawHighlight(timeline, pen, scale, row) {
    const { trace, state } = timeline,
        { spans } = trace;
    const lane = row.track?.kind === TrackKind.PATH ? row.track.lanes[0] : row.track?.tagged;
    if (!lane || !timeline.highlighted.size) return;
    const [first, end] = idsWithin(trace, lane, state.view);
    pen.strokeStyle = theme.mark;
    pen.lineWidth = 2;
    for (let id = first, done = 0; id < end; id++) {
        const x = scale.x(spans.start[id]),
            right = scale.x(spans.end[id]);
        if (right < done || !isHighlighted(timeline, id)) continue;
        pen.strokeRect(x, screenTop(timeline, row) + 1, Math.max(right - x, 1), row.height - 3);
        done = right + 1;
    }
    pen.lineWidth = 1;
}

/** @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {number} height */
export function drawVsyncs(timeline, pen, scale, height) {
    const { trace, state } = timeline,
        { spans, tracks } = trace;
    const displays = tracks.filter(track => state.vsync && track.kind === TrackKind.DISPLAY);
    pen.fillStyle = theme.vsync;
    for (const [index, lane] of displays.flatMap(track => track.lanes).entries()) {
        const [first, end] = idsWithin(trace, lane, state.view);
        pen.globalAlpha = index ? 0.25 : 0.55;
        const spread = scale.x(spans.start[end - 1]) - scale.x(spans.start[first]);
        const isDense = end - first > FEW_VSYNCS && (end - first) * LEAST_VSYNC_GAP > spread;
        for (let id = first; id < end && !isDense; id++) {
            if (spans.kind[id] === Kind.VSYNC) pen.fillRect(scale.x(spans.start[id]), 0, 1, height);
        }
    }
    pen.globalAlpha = 1;
}

/**
 * Lines for marked events. Their names go on steps, so that close ones can be read.
 * @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {number} height
 */
export function drawMarks(timeline, pen, scale, height) {
    const { trace, state } = timeline,
        { spans } = trace;
    const STEPS = 8,
        STEP = 14,
        taken = new Array(STEPS).fill(0);
    const shown = [...state.marks]
        .filter(id => spans.end[id] >= state.view.start && spans.start[id] <= state.view.end)
        .sort((a, b) => spans.start[a] - spans.start[b]);

    pen.fillStyle = theme.mark;
    for (const id of shown) {
        for (const time of new Set([spans.start[id], spans.end[id]]))
            pen.fillRect(scale.x(time), RULER_HEIGHT, 1, height);
    }
    for (const id of shown) {
        const x = scale.x(spans.start[id]),
            name = spanTitle(trace, id).slice(0, 40),
            width = pen.measureText(name).width + 6;
        const step = taken.findIndex(right => right <= x),
            y = height - STEP * (STEPS - step);
        if (step < 0) continue;
        taken[step] = x + width + 2;
        pen.fillStyle = theme.mark;
        pen.fillRect(x, y, width, STEP - 1);
        pen.fillStyle = theme.back;
        pen.fillText(name, x + 3, y + STEP / 2);
    }
}

/** @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {number} height */
export function drawRange(timeline, pen, scale, height) {
    const { state } = timeline;
    const range = explainedRange(timeline);
    if (!range || range.end < state.view.start || range.start > state.view.end) return;
    const x = scale.x(range.start),
        right = scale.x(range.end),
        label = formatLength(range.end - range.start);
    const width = pen.measureText(label).width + 8,
        middle = (x + right - width) / 2;

    pen.fillStyle = theme.accent;
    pen.globalAlpha = state.range ? 0.14 : 0.06;
    pen.fillRect(x, 0, right - x, height);
    pen.globalAlpha = 1;
    pen.fillRect(x, 0, 1, height);
    pen.fillRect(right, 0, 1, height);
    pen.fillRect(middle, 3, width, RULER_HEIGHT - 6);
    pen.fillStyle = theme.back;
    pen.fillText(label, middle + 4, RULER_HEIGHT / 2);
}

/**
 * Where a span is on the canvas: several boxes if it drops through a queue.
 * @param {Timeline} timeline @param {Scale} scale @param {number} id
 */
export function boxesOf(timeline, scale, id) {
    const { trace, state } = timeline,
        { spans } = trace;
    const { row, band } = placeOf(timeline, id),
        top = screenTop(timeline, row);
    /** @param {number} start @param {number} end @param {{top: number, height: number}} at */
    const box = (start, end, at) => ({
        x: scale.x(start),
        width: Math.max(scale.x(end) - scale.x(start), 2),
        y: top + at.top,
        height: at.height - 1,
    });
    if (!band?.stacked) return [box(spans.start[id], spans.end[id], band ?? { top: 1, height: row.height - 2 })];

    const pieces = stackPieces(trace, band, state.view)?.filter(piece => piece.id === id && !piece.pale) ?? [];
    return pieces.length
        ? pieces.map(piece => box(piece.start, piece.end, levelBox(band, piece.level)))
        : [box(spans.start[id], spans.end[id], levelBox(band, 0))];
}

/**
 * From the end of one span to the nearest moment of the next.
 * @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {number} from
 * @param {number} to
 */
function drawArrow(timeline, pen, scale, from, to) {
    const { state } = timeline,
        { spans } = timeline.trace;
    const HEAD = 8;
    /** @param {number} id @param {number} time */
    const point = (id, time) => {
        const x = scale.x(Math.max(spans.start[id], Math.min(time, spans.end[id]))),
            boxes = boxesOf(timeline, scale, id);
        const box = boxes.findLast(candidate => candidate.x <= x) ?? boxes[0];
        return [x, box.y + box.height / 2];
    };
    const sharedStart = Math.max(spans.start[from], spans.start[to]),
        sharedEnd = Math.min(spans.end[from], spans.end[to]);
    const time =
        sharedEnd > sharedStart
            ? (Math.max(sharedStart, state.view.start) + Math.min(sharedEnd, state.view.end)) / 2
            : null;
    const [x0, y0] = point(from, time ?? spans.start[to]),
        [x1, y1] = point(to, time ?? spans.end[from]);
    const bendX = (x0 + x1) / 2 + Math.min(Math.abs(y1 - y0) / 4, 50),
        bendY = (y0 + y1) / 2,
        angle = Math.atan2(y1 - bendY, x1 - bendX);
    const barbs = [-0.45, 0.45].map(
        turn => `L${x1 - HEAD * Math.cos(angle + turn)} ${y1 - HEAD * Math.sin(angle + turn)}`,
    );

    pen.stroke(new Path2D(`M${x0} ${y0}Q${bendX} ${bendY} ${x1} ${y1}`));
    pen.fill(new Path2D(`M${x1} ${y1}${barbs.join("")}Z`));
}

/**
 * @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {string} colour
 * @param {number[]} ids @param {[number, number][]} steps
 */
function drawLinked(timeline, pen, scale, colour, ids, steps) {
    const { state } = timeline,
        { spans } = timeline.trace;
    /** @param {number} id */
    const side = id => (spans.end[id] < state.view.start ? -1 : Number(spans.start[id] > state.view.end));
    pen.strokeStyle = pen.fillStyle = colour;
    pen.lineWidth = 2;
    for (const id of new Set([...ids, ...steps.flat()])) {
        for (const box of side(id) ? [] : boxesOf(timeline, scale, id))
            pen.strokeRect(box.x, box.y, box.width, box.height);
    }
    pen.lineWidth = 1.5;
    for (const [from, to] of steps) {
        if (Math.abs(side(from) + side(to)) < 2) drawArrow(timeline, pen, scale, from, to);
    }
    pen.lineWidth = 1;
}

/**
 * A stall's arrows point at its cause. A selection's follow its life.
 * @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale
 */
export function drawSelection(timeline, pen, scale) {
    const { trace, state } = timeline,
        { facts } = trace;
    const stall = facts.stalls[state.stall],
        chain = stall?.chain ?? [],
        id = state.selected;
    drawLinked(
        timeline,
        pen,
        scale,
        theme.alarm,
        chain,
        chain.slice(1).map((cause, index) => [chain[index], cause]),
    );
    if (id) drawLinked(timeline, pen, scale, theme.text, [id], chain.includes(id) ? [] : lifeOf(trace, id));
}
