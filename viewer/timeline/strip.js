// The frame times of the whole trace. A click goes to the longest frame near it, and a drag to that stretch.
import { beginPainting, theme } from "../common/canvas.js";
import { make, makeButton, replaceKeepingFocus } from "../common/dom.js";
import { counted, formatLength } from "../common/format.js";
import { Flag } from "../common/kinds.js";
import { hideTooltip, showTooltip } from "../common/tooltip.js";
import { askForFrame, pan, stepFrame, stepHitch, typicalFrame, worstFrame } from "./actions.js";
import { spanColour } from "./paint.js";
import { LABEL_WIDTH } from "./rows.js";
import { lengthOf } from "./search.js";
import { setView } from "./state.js";
import { spanFacts, spanTitle } from "./words.js";

/**
 * @import {Timeline} from "./main.js"
 * @import {Trace} from "./trace.js"
 */

const SNAP = 4;

/** @param {Timeline} timeline @param {number} time */
function stripX(timeline, time) {
    const { parts } = timeline,
        { facts } = timeline.trace;
    return (
        LABEL_WIDTH +
        ((time - facts.start) / (facts.end - facts.start || 1)) * (parts.strip.clientWidth - LABEL_WIDTH - 1)
    );
}

/** @param {Timeline} timeline @param {number} x */
function stripTime(timeline, x) {
    const { parts } = timeline,
        { facts } = timeline.trace;
    return facts.start + ((x - LABEL_WIDTH) / (parts.strip.clientWidth - LABEL_WIDTH - 1)) * (facts.end - facts.start);
}

/** For each pixel, a hitch or else the longest frame there, or 0. @param {Timeline} timeline */
function findColumns(timeline) {
    const { trace, state, parts } = timeline,
        { facts, spans, runs } = trace;
    const columns = new Uint32Array(parts.strip.clientWidth),
        { first, end } = runs[state.summary]?.frames ?? { first: 0, end: 0 };
    const left = stripX(timeline, facts.start),
        perTime = (stripX(timeline, facts.end) - left) / (facts.end - facts.start || 1);
    for (let id = first; id < end; id++) {
        const from = Math.max(Math.floor(left + (spans.start[id] - facts.start) * perTime), LABEL_WIDTH),
            to = Math.min(Math.max(left + (spans.end[id] - facts.start) * perTime, from + 1), columns.length);
        for (let x = from; x < to; x++) columns[x] = moreStriking(trace, columns[x], id);
    }
    return columns;
}

/** @param {Trace} trace @param {number} a a frame, or 0 @param {number} b likewise */
function moreStriking(trace, a, b) {
    const { spans } = trace;
    const byHitch = (spans.flags[b] & Flag.HITCH) - (spans.flags[a] & Flag.HITCH);
    return !a || (b && (byHitch || lengthOf(trace, b) - lengthOf(trace, a)) > 0) ? b : a;
}

/** @param {Timeline} timeline @param {Uint32Array} columns */
function drawStrip(timeline, columns) {
    const { trace, state, parts } = timeline,
        { facts, spans } = trace;
    const { pen, width, height } = beginPainting(parts.strip),
        summary = facts.summaries[state.summary];
    const longest = lengthOf(trace, worstFrame(timeline)),
        ceiling = timeline.options.stripCeiling ?? (summary ? Math.min(longest, summary.median * 4) : 0),
        left = stripX(timeline, state.view.start);

    for (let x = LABEL_WIDTH, end = x; x < columns.length; x = end) {
        while (end < columns.length && columns[end] === columns[x]) end++;
        if (!columns[x]) continue;
        const tall = Math.max(Math.min(lengthOf(trace, columns[x]) / (ceiling || 1), 1) * (height - 4), 1);
        pen.fillStyle = spanColour(trace, columns[x]);
        pen.fillRect(
            x,
            height - tall,
            end - x > 3 ? end - x - 1 : Math.max(end - x, spans.flags[columns[x]] & Flag.HITCH ? 2 : 1),
            tall,
        );
    }
    pen.strokeStyle = theme.text;
    pen.strokeRect(left, 0.5, Math.max(stripX(timeline, state.view.end) - left, 2), height - 1);
    if (longest > ceiling) {
        const words = `cut off at ${formatLength(ceiling)}`,
            wide = pen.measureText(words).width + 6;
        pen.fillStyle = theme.back;
        pen.fillRect(width - wide - 2, 2, wide, 13);
        pen.fillStyle = theme.faint;
        pen.fillText(words, width - wide + 1, 9);
    }
}

/** @param {Timeline} timeline */
function makeJumps(timeline) {
    const { trace, state } = timeline,
        { facts, runs } = trace;
    const summary = facts.summaries[state.summary],
        hitches = runs[state.summary]?.hitches.length;
    /** @param {string} words @param {string} title @param {() => void} action */
    const button = (words, title, action) => Object.assign(makeButton(words, action), { title });
    if (!summary?.timedFrames) return [make("span", "faint", "No frames")];

    const [worst, typical] = [worstFrame(timeline), typicalFrame(timeline)];
    return [
        button(
            `${summary.sampled ? "Longest" : "Worst"} ${formatLength(lengthOf(trace, worst))}`,
            "Go to the longest frame (1)",
            () => askForFrame(timeline, worst),
        ),
        button("Typical", "Go to a frame of the median length (2)", () => askForFrame(timeline, typical)),
        hitches
            ? button(
                  `Next of ${counted(hitches, "hitch", "hitches")}`,
                  "Go to the next hitch (H), or the one before (Shift+H)",
                  () => stepHitch(timeline, 1),
              )
            : make("span", "faint", summary.sampled ? "Samples do not show hitches" : "No hitches"),
    ];
}

/** Returns what draws it. @param {Timeline} timeline */
export function attachStrip(timeline) {
    const { trace, state, parts } = timeline;
    const { strip, jumps } = parts;
    let shown = { summary: -1, columns: new Uint32Array(0) };
    /** @type {number | null} */
    let pressedAt = null;
    /** @param {MouseEvent} event */
    const frameNear = event => {
        const x = Math.round(event.offsetX);
        return shown.columns
            .subarray(Math.max(x - SNAP, 0), x + SNAP + 1)
            .reduce((a, b) => moreStriking(trace, a, b), shown.columns[x] ?? 0);
    };

    strip.addEventListener("pointerdown", event => {
        pressedAt = event.offsetX;
        strip.setPointerCapture(event.pointerId);
    });
    strip.addEventListener("pointermove", event => {
        const frame = frameNear(event);
        if (pressedAt !== null && Math.abs(event.offsetX - pressedAt) > SNAP)
            setView(
                timeline,
                stripTime(timeline, Math.min(pressedAt, event.offsetX)),
                stripTime(timeline, Math.max(pressedAt, event.offsetX)),
            );
        if (frame) showTooltip(event, spanTitle(trace, frame), spanFacts(trace, frame));
        else hideTooltip();
    });
    strip.addEventListener("pointerup", event => {
        const frame = frameNear(event),
            isClick = pressedAt !== null && Math.abs(event.offsetX - pressedAt) <= SNAP;
        if (isClick && frame) askForFrame(timeline, frame);
        else if (isClick) pan(timeline, stripTime(timeline, event.offsetX) - (state.view.start + state.view.end) / 2);
        pressedAt = null;
    });
    strip.addEventListener("pointerleave", hideTooltip);
    strip.addEventListener("keydown", event => {
        if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
        event.preventDefault();
        stepFrame(timeline, event.key === "ArrowLeft" ? -1 : 1);
    });

    return () => {
        if (shown.summary !== state.summary) replaceKeepingFocus(jumps, makeJumps(timeline), strip);
        if (shown.summary !== state.summary || shown.columns.length !== strip.clientWidth)
            shown = { summary: state.summary, columns: findColumns(timeline) };
        drawStrip(timeline, shown.columns);
    };
}
