// What the pointer does among the rows.
import { firstAtLeast } from "../common/sorted.js";
import { hideTooltip, showTooltip } from "../common/tooltip.js";
import { pan, select, zoom, zoomToSelection } from "./actions.js";
import { makeScale } from "./draw_tracks.js";
import { RULER_HEIGHT, screenTop, visibleRows } from "./rows.js";
import { distanceTo, nearestIn } from "./search.js";
import { levelBox, stackColumns, stackPieces } from "./stack.js";
import { changed, toggle } from "./state.js";
import { formatValue, spanFacts, spanTitle } from "./words.js";

/** @import {Timeline} from "./main.js" */

const REACH = 4;

/** @param {Timeline} timeline @param {number} y */
function rowAt(timeline, y) {
    const { parts } = timeline;
    return y < RULER_HEIGHT
        ? undefined
        : visibleRows(timeline, parts.canvas.clientHeight).findLast(
              row => y >= screenTop(timeline, row) && y < screenTop(timeline, row) + row.height,
          );
}

/** The span under the pointer, or 0. @param {Timeline} timeline @param {MouseEvent} event */
function spanAt(timeline, event) {
    const { trace, state, parts } = timeline;
    const scale = makeScale(timeline, parts.canvas.clientWidth),
        time = scale.time(event.offsetX),
        reach = REACH * scale.perPixel;
    const row = rowAt(timeline, event.offsetY),
        y = row ? event.offsetY - screenTop(timeline, row) : 0;
    /** @param {{top: number, height: number}} box */
    const holdsY = box => y >= box.top && y < box.top + box.height;
    const band = row?.bands.find(holdsY),
        pieces = band?.stacked && stackPieces(trace, band, state.view);
    if (!band) return 0;
    if (pieces) {
        const level = pieces.filter(piece => holdsY(levelBox(band, piece.level)));
        const near = (/** @type {number} */ slack) =>
            level.findLast(piece => time >= piece.start - slack && time <= piece.end + slack);
        return (near(0) ?? near(reach))?.id ?? 0;
    }
    if (band.stacked)
        return (
            stackColumns(timeline, band, scale).find((_, level) => holdsY(levelBox(band, level)))?.[
                Math.floor(event.offsetX)
            ] ?? 0
        );
    const nearest = band.lanes.map(lane => nearestIn(trace, lane, time));
    return (
        nearest.find(id => !distanceTo(trace, id, time)) ??
        nearest.find(id => distanceTo(trace, id, time) <= reach) ??
        0
    );
}

/** @param {Timeline} timeline @param {MouseEvent} event */
function hover(timeline, event) {
    const { trace, parts } = timeline;
    const id = spanAt(timeline, event),
        track = rowAt(timeline, event.offsetY)?.track;
    const time = makeScale(timeline, parts.canvas.clientWidth).time(event.offsetX);
    timeline.pointerTime = time;
    if (id) return showTooltip(event, spanTitle(trace, id), spanFacts(trace, id));
    const sample = track ? firstAtLeast(track.times, time, 0, track.times.length) - 1 : -1;
    if (track && sample >= 0) showTooltip(event, track.title, [formatValue(track.values[sample], track.unit)]);
    else hideTooltip();
}

/** @param {Timeline} timeline */
export function attachPointer(timeline) {
    const { state, parts } = timeline;
    const { canvas } = parts;
    /** @type {{x: number, time: number, pans: boolean, moved: boolean} | null} */
    let drag = null;
    const endDrag = () => {
        drag = null;
        timeline.isDragging = false;
        changed(timeline);
    };

    canvas.addEventListener("pointerdown", event => {
        const pans = event.shiftKey || event.button === 1 || event.pointerType === "touch";
        if (event.button === 2) return;
        drag = {
            x: event.offsetX,
            time: makeScale(timeline, parts.canvas.clientWidth).time(event.offsetX),
            pans,
            moved: false,
        };
        canvas.setPointerCapture(event.pointerId);
    });

    canvas.addEventListener("pointermove", event => {
        if (!drag) return hover(timeline, event);
        drag.moved ||= Math.abs(event.offsetX - drag.x) > REACH;
        if (!drag.moved) return;
        const time = makeScale(timeline, parts.canvas.clientWidth).time(event.offsetX);
        hideTooltip();
        if (drag.pans) return pan(timeline, drag.time - time);
        timeline.isDragging = true;
        state.range = { start: Math.round(Math.min(drag.time, time)), end: Math.round(Math.max(drag.time, time)) };
        changed(timeline);
    });

    canvas.addEventListener("pointerup", event => {
        const id = drag && !drag.moved ? spanAt(timeline, event) : null;
        if (id && (event.ctrlKey || event.metaKey)) toggle(timeline, state.marks, id);
        else if (id !== null) select(timeline, id);
        endDrag();
    });

    canvas.addEventListener("pointercancel", endDrag);
    canvas.addEventListener("dblclick", () => zoomToSelection(timeline));
    canvas.addEventListener("pointerleave", () => {
        timeline.pointerTime = null;
        hideTooltip();
    });

    canvas.addEventListener(
        "wheel",
        event => {
            const scale = makeScale(timeline, parts.canvas.clientWidth),
                pixels = event.deltaMode ? 30 : 1;
            hideTooltip();
            if (event.ctrlKey || event.metaKey)
                zoom(timeline, Math.exp((event.deltaY * pixels) / 250), scale.time(event.offsetX));
            else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
                pan(timeline, (event.deltaX || event.deltaY) * pixels * scale.perPixel);
            else return;
            event.preventDefault();
        },
        { passive: false },
    );
}
