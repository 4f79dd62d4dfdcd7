// Draws the rows. The work is bounded by the pixels, not by the spans.
import { paintText, theme } from "../common/canvas.js";
import { Kind, Layer } from "../common/kinds.js";
import { firstAtLeast } from "../common/sorted.js";
import { DROPPED_COLOUR, paintSpan, spanColour } from "./paint.js";
import { LABEL_WIDTH, LANE_HEIGHT, screenTop } from "./rows.js";
import { idsWithin } from "./search.js";
import { levelBox, stackColumns, stackPieces } from "./stack.js";
import { formatValue, spanTitle } from "./words.js";

/**
 * @import {Timeline} from "./main.js"
 * @import {Band, Row} from "./rows.js"
 * @import {Lane, Trace, Track} from "./trace.js"
 */

/**
 * @typedef {ReturnType<typeof makeScale>} Scale
 */

/** Between times and the canvas's x. @param {Timeline} timeline @param {number} width of the canvas */
export function makeScale(timeline, width) {
    const { state } = timeline;
    const { start, end } = state.view,
        perPixel = (end - start) / Math.max(width - LABEL_WIDTH, 1);
    return {
        width,
        perPixel,
        /** Clamped to just outside the canvas. @param {number} time */
        x: time => Math.max(LABEL_WIDTH - 2, Math.min(LABEL_WIDTH + (time - start) / perPixel, width + 2)),
        /** @param {number} x */
        time: x => start + (x - LABEL_WIDTH) * perPixel,
    };
}

/**
 * Visits the spans in view, but only one of those that share a pixel: of instants the last, whose name fits what follows.
 * @param {Timeline} timeline @param {Lane} lane @param {Scale} scale
 * @param {(id: number, x: number, right: number, next: number) => void} visit
 */
export function eachVisible(timeline, lane, scale, visit) {
    const { trace, state } = timeline,
        { spans } = trace;
    const [first, end] = idsWithin(trace, lane, state.view);
    for (let id = first; id < end;) {
        const x = scale.x(spans.start[id]),
            right = Math.max(scale.x(spans.end[id]), x + 1);
        const next = firstAtLeast(spans.reach, scale.time(right), id + 1, end);
        visit(
            lane.layer === Layer.INSTANTS ? next - 1 : id,
            x,
            right,
            next < end ? scale.x(spans.start[next]) : scale.width,
        );
        id = next;
    }
}

/**
 * @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {Lane} lane
 * @param {number} top @param {number} height
 */
function drawLane(timeline, pen, scale, lane, top, height) {
    const { trace } = timeline,
        { spans } = trace;
    const DETAIL_WIDTH = 3;
    /** Slivers of one colour are filled together. @type {Map<string, number[]>} */
    const slivers = new Map();
    eachVisible(timeline, lane, scale, (id, x, right, next) => {
        if (right - x > DETAIL_WIDTH) return paintSpan(trace, pen, id, x, top, right - x, height, false);
        const colour = spanColour(trace, id),
            edges = slivers.get(colour) ?? [],
            isLone = lane.layer === Layer.INSTANTS && next - x > 4;
        if (x <= (edges.at(-1) ?? -Infinity) + 0.5) edges[edges.length - 1] = right;
        else
            slivers
                .set(colour, edges)
                .get(colour)
                ?.push(x, isLone ? x + 2 : right);
        if (isLone && next - x > 30 && spans.kind[id] !== Kind.VSYNC) {
            pen.fillStyle = theme.text;
            paintText(pen, spanTitle(trace, id), x + 4, top + height / 2, next - x - 6);
        }
    });
    for (const [colour, edges] of slivers) {
        pen.fillStyle = colour;
        for (let i = 0; i < edges.length; i += 2) pen.fillRect(edges[i], top, edges[i + 1] - edges[i], height - 1);
    }
}

/**
 * A bar along the foot of each dropped frame. It is a pixel wide at least, so that none is lost from afar.
 * @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {Lane} lane of frames
 * @param {number} bottom
 */
function drawDropped(timeline, pen, scale, lane, bottom) {
    const BAR_HEIGHT = 4;
    const { trace, state } = timeline,
        { spans } = trace;
    const dropped = trace.runs.find(run => run.frames === lane)?.dropped ?? [],
        [first, end] = idsWithin(trace, lane, state.view);
    pen.fillStyle = DROPPED_COLOUR;
    for (let at = firstAtLeast(dropped, first, 0, dropped.length); at < dropped.length && dropped[at] < end;) {
        const x = scale.x(spans.start[dropped[at]]),
            right = Math.max(scale.x(spans.end[dropped[at]]), x + 1),
            next = firstAtLeast(spans.reach, scale.time(right), dropped[at] + 1, end);
        pen.fillRect(x, bottom - BAR_HEIGHT, right - x, BAR_HEIGHT);
        at = firstAtLeast(dropped, next, at + 1, dropped.length);
    }
}

/**
 * @param {Trace} trace @param {CanvasRenderingContext2D} pen @param {Uint32Array} ids by pixel @param {number} top
 * @param {number} height
 */
function drawColumns(trace, pen, ids, top, height) {
    const LABELLED = 24;
    const colours = Array.from(ids, id => (id ? spanColour(trace, id) : ""));
    for (let x = 0, end = 0; x < ids.length; x = end) {
        while (end < ids.length && colours[end] === colours[x]) end++;
        if (!colours[x]) continue;
        pen.fillStyle = colours[x];
        pen.fillRect(x, top, end - x, height - 1);
    }
    for (let x = 0, end = 0; x < ids.length; x = end) {
        while (end < ids.length && ids[end] === ids[x]) end++;
        if (ids[x] && end - x > LABELLED) paintSpan(trace, pen, ids[x], x, top, end - x, height, false);
    }
}

/**
 * @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {Band} band
 * @param {number} rowTop
 */
function drawStack(timeline, pen, scale, band, rowTop) {
    const { trace, state } = timeline;
    const pieces = stackPieces(trace, band, state.view);
    if (!pieces && band.lanes.length === 1) {
        drawLane(timeline, pen, scale, band.lanes[0], rowTop + levelBox(band, 0).top, LANE_HEIGHT);
    } else if (!pieces) {
        for (const [level, ids] of stackColumns(timeline, band, scale).entries())
            drawColumns(trace, pen, ids, rowTop + levelBox(band, level).top, levelBox(band, level).height);
    }
    for (const piece of pieces ?? []) {
        const box = levelBox(band, piece.level),
            x = scale.x(piece.start);
        paintSpan(
            trace,
            pen,
            piece.id,
            x,
            rowTop + box.top,
            Math.max(scale.x(piece.end) - x, 1),
            box.height,
            piece.pale,
        );
    }
}

const PEAK_BLOCK = 64;

/** Its range, and the peak of each block of samples, so that no spike is lost from afar. @param {Track} track */
function summariseCounter(track) {
    let summary = track.extent;
    if (!summary) {
        const peaks = new Float64Array(Math.ceil(track.values.length / PEAK_BLOCK)).map((_, block) =>
            Math.max(...track.values.subarray(block * PEAK_BLOCK, (block + 1) * PEAK_BLOCK)),
        );
        summary = {
            low: track.values.reduce((a, b) => Math.min(a, b), 0),
            high: peaks.reduce((a, b) => Math.max(a, b), 0),
            peaks,
        };
        track.extent = summary;
    }
    return summary;
}

/**
 * @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {Track} track
 * @param {number} top @param {number} height
 */
function drawCounter(timeline, pen, scale, track, top, height) {
    const { state } = timeline;
    const { low, high, peaks } = summariseCounter(track),
        { times, values } = track,
        bottom = top + height - 2;
    pen.fillStyle = theme.accent;
    pen.globalAlpha = 0.35;
    for (
        let at = Math.max(firstAtLeast(times, state.view.start, 0, times.length) - 1, 0);
        at < times.length && times[at] <= state.view.end;
    ) {
        const x = Math.round(scale.x(times[at])),
            next = firstAtLeast(times, scale.time(x + 1), at + 1, times.length);
        let peak = -Infinity;
        while (at < next) {
            const whole = at % PEAK_BLOCK === 0 && at + PEAK_BLOCK <= next;
            peak = Math.max(peak, whole ? peaks[at / PEAK_BLOCK] : values[at]);
            at += whole ? PEAK_BLOCK : 1;
        }
        const tall = Math.max(((peak - low) / (high - low || 1)) * (height - 4), 1);
        pen.fillRect(x, bottom - tall, (at < times.length ? Math.round(scale.x(times[at])) : scale.width) - x, tall);
    }
    pen.globalAlpha = 1;
    pen.fillStyle = theme.text;
    pen.fillText(`up to ${formatValue(high, track.unit)}`, LABEL_WIDTH + 4, top + 9);
}

/** @param {Timeline} timeline @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {Row} row */
export function drawRow(timeline, pen, scale, row) {
    const top = screenTop(timeline, row);
    if (!row.track || row.pinned) {
        pen.fillStyle = row.track ? theme.back : theme.panel;
        pen.fillRect(0, top, scale.width, row.height);
    }
    pen.fillStyle = theme.line;
    pen.fillRect(0, top + row.height - 1, scale.width, 1);
    if (row.track?.times.length) drawCounter(timeline, pen, scale, row.track, top, row.height);
    for (const band of row.bands) {
        if (band.stacked) drawStack(timeline, pen, scale, band, top);
        else
            for (const lane of band.lanes.toReversed())
                drawLane(timeline, pen, scale, lane, top + band.top, band.height);
        if (band.lanes[0]?.layer === Layer.FRAMES)
            drawDropped(timeline, pen, scale, band.lanes[0], top + band.top + band.height - 1);
    }
}
