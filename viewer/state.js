// What the user has chosen, and its copy in the address's fragment.
import { facts } from "./trace.js";

/** @import {Interval} from "./trace.js" */

const LEAST_VIEW = 200;
export const MARK_LIMIT = 500;

export const state = {
    /** @type {Interval} */
    view: { start: facts.start, end: facts.end },
    scroll: 0,
    summary: 0,
    selected: 0,
    stall: -1,
    /** @type {Interval | null} */
    range: null,
    /** Spans that are drawn as lines. @type {Set<number>} */
    marks: new Set(),
    /** Rows that are folded or unfolded against their default. @type {Set<string>} */
    toggled: new Set(),
    /** @type {Set<string>} */
    pinned: new Set(),
    vsync: true,
    dark: matchMedia("(prefers-color-scheme: dark)").matches,
};

/** @type {(() => void)[]} */
const listeners = [];
let drawPending = false,
    saveTimer = 0;

/** @param {() => void} listener is called once for each frame in which something changed */
export function onChange(listener) {
    listeners.push(listener);
}

export function drawNow() {
    drawPending = false;
    for (const listener of listeners) listener();
}

function toFragment() {
    /** @param {Interval | null} interval */
    const times = interval =>
        interval ? `${(interval.start / 1e6).toFixed(6)},${(interval.end / 1e6).toFixed(6)}` : "";
    const parts = {
        ms: times(state.view),
        y: Math.round(state.scroll),
        process: state.summary,
        span: state.selected,
        stall: state.stall + 1,
        range: times(state.range),
        marks: [...state.marks].join(),
        fold: [...state.toggled].join(),
        pin: [...state.pinned].join(),
        novsync: Number(!state.vsync),
    };
    return `#${Object.entries(parts)
        .filter(([, value]) => value)
        .map(([key, value]) => `${key}=${value}`)
        .join("&")}`;
}

export function changed() {
    const SAVE_DELAY_MS = 150;
    if (!drawPending) requestAnimationFrame(drawNow);
    drawPending = true;
    clearTimeout(saveTimer);
    saveTimer = setTimeout(() => history.replaceState(null, "", toFragment()), SAVE_DELAY_MS);
}

/** Shows this stretch of time, as far as the trace has it. @param {number} start @param {number} end */
export function setView(start, end) {
    const MARGIN = 0.02,
        whole = (facts.end - facts.start) * (1 + 2 * MARGIN);
    const length = Math.max(Math.min(end - start, whole), LEAST_VIEW);
    const first = facts.start - length * MARGIN,
        last = facts.end + length * MARGIN;
    start = Math.max(first, Math.min((start + end - length) / 2, last - length));
    state.view = { start, end: start + length };
    changed();
}

/** False if the fragment names no view. Whatever it holds that this trace lacks is skipped. */
export function readFragment() {
    const parts = new URLSearchParams(location.hash.slice(1));
    /** @param {string} key */
    const list = key => parts.get(key)?.split(",").filter(Boolean) ?? [];
    /** @param {string} key @param {number} most */
    const numbers = (key, most) =>
        list(key)
            .map(Number)
            .filter(value => Number.isInteger(value) && value >= 0 && value <= most);
    /** @param {string} key */
    const interval = key => {
        const [start, end] = list(key).map(value => Number(value) * 1e6);
        return Number.isFinite(end - start) && end > start ? { start, end } : null;
    };
    const view = interval("ms");
    if (!view) return false;
    Object.assign(state, {
        scroll: numbers("y", Infinity)[0] ?? 0,
        summary: numbers("process", facts.summaries.length - 1)[0] ?? 0,
        selected: numbers("span", facts.spans)[0] ?? 0,
        stall: (numbers("stall", facts.stalls.length)[0] ?? 0) - 1,
        range: interval("range"),
        marks: new Set(numbers("marks", facts.spans).filter(Boolean).slice(0, MARK_LIMIT)),
        toggled: new Set(list("fold")),
        pinned: new Set(list("pin")),
        vsync: !parts.has("novsync"),
    });
    setView(view.start, view.end);
    return true;
}

/** @template T @param {Set<T>} set @param {T} member */
export function toggle(set, member) {
    if (!set.delete(member)) set.add(member);
    changed();
}
