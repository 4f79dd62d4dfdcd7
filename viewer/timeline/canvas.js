// The canvas of rows, with their labels.
import { beginPainting, theme } from "../common/canvas.js";
import { make, makeButton } from "../common/dom.js";
import {
    drawBackdrop,
    drawHighlight,
    drawMarks,
    drawPathLine,
    drawRange,
    drawRuler,
    drawSelection,
    drawVsyncs,
} from "./draw_overlays.js";
import { drawRow, makeScale } from "./draw_tracks.js";
import { processColour } from "./paint.js";
import { LABEL_WIDTH, currentLayout, placeOf, screenTop, visibleRows } from "./rows.js";
import { changed, toggle } from "./state.js";

/**
 * @import {Timeline} from "./main.js"
 * @import {Row} from "./rows.js"
 */

/** @param {Timeline} timeline @param {Row} row */
function makeLabel(timeline, row) {
    const { trace, state, parts } = timeline;
    const fold = makeButton("", () => toggle(timeline, state.toggled, row.key)),
        label = make("div", row.track ? "label" : "label heading", fold, make("span", "tag"));
    fold.className = "fold";
    if (row.track) {
        const pin = makeButton("pin", () => toggle(timeline, state.pinned, row.key));
        pin.className = "pin";
        label.append(pin);
    } else if (row.process) {
        label.appendChild(make("span", "swatch")).style.background = processColour(trace, row.process);
    }
    return parts.labels.appendChild(label);
}

/**
 * Elements are kept while their rows stay in view, so that they keep the keyboard's focus.
 * @param {Timeline} timeline @param {Map<string, HTMLElement>} labels by key @param {Row[]} rows
 */
function placeLabels(timeline, labels, rows) {
    const { parts } = timeline;
    for (const [key, label] of labels) {
        if (rows.some(row => row.key === key)) continue;
        if (label.contains(document.activeElement)) parts.scroller.focus({ preventScroll: true });
        labels.delete(key);
        label.remove();
    }
    for (const row of rows) {
        const label = labels.get(row.key) ?? makeLabel(timeline, row),
            [fold, tag, pin] = label.children;
        const hidden = row.pinned ? 0 : Math.max(0, currentLayout(timeline).pinnedHeight - screenTop(timeline, row));
        const words = `${row.folded ? "▸" : "▾"} ${row.title}`;
        labels.set(row.key, label);
        Object.assign(label.style, {
            top: `${screenTop(timeline, row) + hidden}px`,
            height: `${row.height - hidden}px`,
        });
        if (fold.textContent !== words || tag.textContent !== row.tag) {
            Object.assign(fold, { textContent: words, title: `${row.title} ${row.tag}`.trim() });
            fold.setAttribute("aria-expanded", String(!row.folded));
            tag.textContent = row.tag;
        }
        if (!row.track) continue;
        pin.setAttribute("aria-pressed", String(row.pinned));
        pin.classList.toggle("moved", timeline.state.pinned.has(row.key));
    }
}

/** Shows as many of the rows that are to be revealed as fit, the first for certain. @param {Timeline} timeline */
function settleScroll(timeline) {
    const { state, parts } = timeline;
    const { scroller, spacer } = parts,
        { height, pinnedHeight } = currentLayout(timeline),
        extra = Math.max(0, height - scroller.clientHeight);
    for (const { row, band } of timeline.revealing.map(id => placeOf(timeline, id)).reverse()) {
        for (const { top, height: tall } of row.pinned
            ? []
            : [{ top: 0, height: row.height }, ...(band ? [band] : [])]) {
            state.scroll = Math.max(state.scroll, row.top + top + tall - scroller.clientHeight);
            state.scroll = Math.min(state.scroll, row.top + top - pinnedHeight);
        }
    }
    timeline.revealing = [];
    spacer.style.height = `${extra}px`;
    state.scroll = Math.max(0, Math.min(state.scroll, extra));
    if (Math.abs(scroller.scrollTop - state.scroll) >= 1) scroller.scrollTop = state.scroll;
}

/** @param {Timeline} timeline */
function drawRows(timeline) {
    const { parts } = timeline;
    const { pen, width, height } = beginPainting(parts.canvas),
        scale = makeScale(timeline, width),
        rows = visibleRows(timeline, height);
    drawBackdrop(timeline, pen, scale, height);
    for (const row of rows) {
        drawRow(timeline, pen, scale, row);
        drawHighlight(timeline, pen, scale, row);
    }
    drawPathLine(timeline, pen, scale, rows);
    drawVsyncs(timeline, pen, scale, height);
    drawMarks(timeline, pen, scale, height);
    drawSelection(timeline, pen, scale);
    drawRuler(timeline, pen, scale);
    drawRange(timeline, pen, scale, height);
    pen.fillStyle = theme.back;
    pen.fillRect(0, 0, LABEL_WIDTH, height);
    return rows;
}

/** Returns what draws it. @param {Timeline} timeline */
export function attachCanvas(timeline) {
    const { state, parts } = timeline;
    const { scroller, filter } = parts,
        labels = new Map();

    filter.addEventListener("input", () => {
        state.filter = filter.value;
        state.scroll = 0;
        changed(timeline);
    });
    scroller.addEventListener("scroll", () => {
        state.scroll = scroller.scrollTop;
        changed(timeline);
    });
    new ResizeObserver(() => changed(timeline)).observe(scroller);

    return () => {
        if (filter.value !== state.filter) filter.value = state.filter;
        settleScroll(timeline);
        placeLabels(timeline, labels, drawRows(timeline));
    };
}
