// What the user has chosen in a timeline, when that is drawn, and how it is saved.

/**
 * @import {Saved} from "../common/address.js"
 * @import {Timeline} from "./main.js"
 * @import {Interval, Trace} from "./trace.js"
 */

const LEAST_VIEW = 200;
export const MARK_LIMIT = 500;

/** @param {Trace} trace */
export function makeState(trace) {
    return {
        /** @type {Interval} */
        view: { start: trace.facts.start, end: trace.facts.end },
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
        /** The tables of the details that show all their rows. @type {Set<string>} */
        expanded: new Set(),
        filter: "",
        vsync: true,
    };
}

/** @param {Timeline} timeline @param {() => void} listener */
export function onChange(timeline, listener) {
    timeline.listeners.push(listener);
}

/** @param {Timeline} timeline */
export function drawNow(timeline) {
    timeline.isPending = false;
    for (const draw of [...timeline.painters, ...timeline.listeners]) draw();
}

/** @param {Timeline} timeline */
export function changed(timeline) {
    if (!timeline.isPending) requestAnimationFrame(() => timeline.isPending && drawNow(timeline));
    timeline.isPending = true;
}

/**
 * Shows this stretch of time, as far as the trace or one linked to it has it.
 * @param {Timeline} timeline @param {number} start @param {number} end
 */
export function setView(timeline, start, end) {
    const MARGIN = 0.02,
        all = [timeline, ...timeline.linked];
    const earliest = Math.min(...all.map(each => each.trace.facts.start - each.origin + timeline.origin)),
        latest = Math.max(...all.map(each => each.trace.facts.end - each.origin + timeline.origin));
    const length = Math.max(Math.min(end - start, (latest - earliest) * (1 + 2 * MARGIN)), LEAST_VIEW);

    start = Math.max(
        earliest - length * MARGIN,
        Math.min((start + end - length) / 2, latest + length * MARGIN - length),
    );
    for (const each of all) {
        const own = start + (each.origin - timeline.origin);
        each.state.view = { start: own, end: own + length };
        changed(each);
    }
}

/** @param {Timeline} timeline @param {number} time */
export function setOrigin(timeline, time) {
    const { state } = timeline;
    const shift = time - timeline.origin;
    timeline.origin = time;
    state.view = { start: state.view.start + shift, end: state.view.end + shift };
    changed(timeline);
}

/** @param {Timeline} a @param {Timeline} b */
export function linkViews(a, b) {
    a.linked.push(b);
    b.linked.push(a);
    setView(a, a.state.view.start, a.state.view.end);
}

/** @param {Timeline} timeline @returns {Saved} */
export function save(timeline) {
    const { state } = timeline;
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
        all: [...state.expanded].join(),
        rows: state.filter,
        novsync: Number(!state.vsync),
    };
    return Object.fromEntries(Object.entries(parts).map(([key, value]) => [key, String(value || "")]));
}

/**
 * False if it names no view. Whatever it holds that this trace lacks is skipped.
 * @param {Timeline} timeline @param {Saved} saved
 */
export function restore(timeline, saved) {
    const { state } = timeline,
        { facts, spans } = timeline.trace;
    /** @param {string} key */
    const list = key => saved[key]?.split(",").filter(Boolean) ?? [];
    /** @param {string} key @param {number} most */
    const numbers = (key, most) =>
        list(key)
            .map(Number)
            .filter(value => Number.isInteger(value) && value >= 0 && value <= most);
    /** @param {string} key */
    const interval = key => {
        const [start, end] = list(key).map(value => Math.round(Number(value) * 1e6));
        return Number.isFinite(end - start) && end >= start ? { start, end } : null;
    };
    const view = interval("ms"),
        lastSpan = spans.kind.length - 1;
    if (!view) return false;
    Object.assign(state, {
        scroll: numbers("y", Infinity)[0] ?? 0,
        summary: numbers("process", facts.summaries.length - 1)[0] ?? 0,
        selected: numbers("span", lastSpan)[0] ?? 0,
        stall: (numbers("stall", facts.stalls.length)[0] ?? 0) - 1,
        range: interval("range"),
        marks: new Set(numbers("marks", lastSpan).filter(Boolean).slice(0, MARK_LIMIT)),
        toggled: new Set(list("fold")),
        pinned: new Set(list("pin")),
        expanded: new Set(list("all")),
        filter: saved.rows ?? "",
        vsync: !saved.novsync,
    });
    setView(timeline, view.start, view.end);
    return true;
}

/** @template T @param {Timeline} timeline @param {Set<T>} set @param {T} member */
export function toggle(timeline, set, member) {
    if (!set.delete(member)) set.add(member);
    changed(timeline);
}
