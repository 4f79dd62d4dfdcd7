// The times of all compared frames, A over B, on one scale.
import { beginPainting, paintText, theme } from "../common/canvas.js";
import { byId } from "../common/dom.js";
import { formatCount, formatLength } from "../common/format.js";
import { hideTooltip, showTooltip } from "../common/tooltip.js";
import { isPaired, sides } from "./data.js";
import { makeScale } from "./layout.js";
import { frameNumbered, showFrames, state } from "./state.js";
import { MEASURE_NAME, frameSummary } from "./words.js";

/** @import {Frame} from "./data.js" */

const strip = byId("strip");

/** One long hitch must not flatten the rest: what is above this is cut off, and marked. */
const ceiling = (() => {
    const usual = sides.map(
        side => side.strip.map(column => column.mean).sort((a, b) => a - b)[side.strip.length >> 1],
    );
    const most = Math.max(...sides.flatMap(side => side.strip.map(column => column.most)));
    return Math.min(most, 3 * Math.max(...usual)) || most || 1;
})();

export function drawStrip() {
    const { pen, width, height } = beginPainting(strip),
        { left } = makeScale(width),
        barHeight = height / 2 - 8;
    for (const side of sides) {
        const floor = ((side.index + 1) * height) / 2 - 5,
            columnWidth = (width - left) / side.strip.length,
            frameWidth = (width - left) / side.compared;
        /** @param {number} x @param {number} wide @param {number} time @param {string} colour */
        const bar = (x, wide, time, colour) => {
            const tall = Math.max(Math.min(time / ceiling, 1) * barHeight, 1);
            pen.fillStyle = colour;
            pen.fillRect(
                Math.floor(x),
                floor - tall,
                Math.max(Math.floor(x + wide) - Math.floor(x) - Number(wide > 4), 1),
                tall,
            );
        };
        for (const [index, { mean, most }] of side.strip.entries())
            if (most > mean) bar(left + index * columnWidth, columnWidth, most, theme.faint);
        for (const [index, { mean }] of side.strip.entries())
            bar(left + index * columnWidth, columnWidth, mean, theme.line);
        for (const [index, { most }] of side.strip.entries())
            if (most > ceiling) bar(left + index * columnWidth, columnWidth, most, theme.alarm);
        pen.fillStyle = theme.accent;
        for (const { place } of side.frames.length < side.frameCount ? side.frames : [])
            if (place >= 0) pen.fillRect(left + place * frameWidth, floor + 1, Math.max(frameWidth, 1), 2);
        const { place } = state.frames[side.index];
        pen.strokeStyle = theme.accent;
        pen.lineWidth = 2;
        if (place >= 0)
            pen.strokeRect(
                Math.round(left + place * frameWidth) - 1,
                floor - barHeight - 1,
                Math.max(Math.round(frameWidth), 2) + 1,
                barHeight + 2,
            );
        pen.fillStyle = theme.text;
        paintText(pen, `${side.letter}: ${MEASURE_NAME.toLowerCase()}`, 6, floor - barHeight + 6, left - 8);
        pen.fillStyle = theme.faint;
        paintText(pen, `0 to ${formatLength(ceiling)}`, 6, floor - barHeight + 20, left - 8);
    }
}

/** The column under the pointer, and the page's frame that is nearest; of several there, the longest. @param {MouseEvent} event */
function pointedAt(event) {
    const { left, width } = makeScale(strip.clientWidth),
        side = sides[Number(event.offsetY > strip.clientHeight / 2)];
    const share = (event.offsetX - left) / (width - left),
        reach = (2 * side.compared) / (width - left);
    /** @param {Frame} frame */
    const distance = frame => Math.max(Math.abs(frame.place + 0.5 - share * side.compared), reach);
    const [frame] = side.frames
        .filter(({ place, number }) => place >= 0 && (!isPaired || frameNumbered(sides[1 - side.index], number)))
        .sort((a, b) => distance(a) - distance(b) || b.measured - a.measured);
    const column = side.strip[Math.floor(share * side.strip.length)];
    return column && frame ? { side, column, frame } : null;
}

strip.addEventListener("pointerleave", hideTooltip);
strip.addEventListener("pointermove", event => {
    const found = pointedAt(event);
    if (!found) return hideTooltip();
    const { side, column, frame } = found;
    const times =
        side.strip.length < side.compared
            ? `from frame ${formatCount(column.number)}: mean ${formatLength(column.mean)}, longest`
            : `of frame ${formatCount(column.number)}:`;
    showTooltip(event, `${side.letter}: ${MEASURE_NAME.toLowerCase()} ${times} ${formatLength(column.most)}`, [
        `Click for ${frameSummary(side, frame)}`,
    ]);
});
strip.addEventListener("click", event => {
    const found = pointedAt(event);
    if (found)
        showFrames(
            sides.map(side => (isPaired || side === found.side ? found.frame : state.frames[side.index]).number),
        );
});
