// Text for people about a comparison, and the element that names a cause.
import { make, makeButton } from "../common/dom.js";
import { formatCount, formatLength, formatMoment } from "../common/format.js";
import { KIND_NAMES, Kind, flagWords } from "../common/kinds.js";
import { UNEXPLAINED_ROW, comparison, isBusy, isPaired } from "./data.js";
import { chooseCause, state } from "./state.js";

/** @import {Box, Entry, Figure, Frame, Side} from "./data.js" @import {Lane} from "./layout.js" */

/** A number or a hash, which nobody should have to type. */
const IDENTIFIER = /\b\d|[\da-f]{8}/;

export const MEASURE_NAME = isBusy ? "Busy time" : "Frame time";

/** @type {Record<string, string>} */
const SIGHT_TITLES = {
    typical: isPaired ? "A typical frame" : "Typical frames",
    p99: "99th percentile",
    worst: isBusy ? "Busiest frames" : "Worst frames",
    next_worst: "Next worst",
    longest: "Longest frames",
    p99_a: "A's 99th percentile",
    p99_b: "B's 99th percentile",
    worst_a: "A's worst",
    worst_b: "B's worst",
    pair: "Differs the most",
};

/** @param {{kind: string, numbers: number[]}} sight */
export function sightTitle({ kind, numbers }) {
    return `${SIGHT_TITLES[kind]}${isPaired ? `: frame ${formatCount(numbers[0])}` : ""}`;
}

/** @param {number} value */
export function signed(value) {
    const digits = Math.abs(value).toFixed(3);
    return `${Number(digits) === 0 ? "" : value < 0 ? "−" : "+"}${digits}`;
}

/** @param {number | null} noise */
export function margin(noise) {
    return noise === null ? "" : `±${noise.toFixed(3)}`;
}

/** @param {Figure | null} figure */
export function fromTo(figure) {
    return figure ? `${figure.a.toFixed(3)} → ${figure.b.toFixed(3)}` : "";
}

/** @param {number} row */
export function causeSummary(row) {
    if (row === UNEXPLAINED_ROW) return `Unexplained: ${signed(comparison.unexplained_ms)} ms a frame`;
    const cause = comparison.causes[row - 1];
    return `${cause.label ?? cause.name}: ${signed(cause.delta_ms)} ms of the difference`;
}

/** @param {Side} side @param {Frame} frame */
export function frameSummary(side, frame) {
    return [
        `${side.sampled ? "Sample" : "Frame"} ${formatCount(frame.number)}: ${formatLength(frame.end - frame.start)}`,
        frame.place < 0 ? "not compared" : isBusy && `busy ${formatLength(frame.measured)}`,
        !isBusy && frame.gpuBusy >= 0 && `GPU busy ${formatLength(frame.gpuBusy)}`,
    ]
        .filter(Boolean)
        .join(", ");
}

/** @param {Lane} lane @param {Box} box */
export function boxTitle(lane, { look }) {
    if (lane.holds !== "spans") return look.name;
    const name = look.name || KIND_NAMES[look.kind];
    if (look.owner) return look.owner;
    if (!look.object || look.kind === Kind.MARKER) return name;
    return look.kind === Kind.PACKET || look.kind === Kind.WORK ? look.object : `${name}: ${look.object}`;
}

/** Lines that tell all about a box. @param {Lane} lane @param {Box} box */
export function boxFacts(lane, box) {
    const { look } = box,
        from = box.start - state.frames[lane.side.index].start;
    const what =
        lane.holds === "spans"
            ? `${KIND_NAMES[look.kind]}${look.owner && ` of ${look.owner}`}, on `
            : lane.holds === "steps"
              ? "The path, on "
              : "";
    return [
        `${lane.side.letter}: ${what}${lane.title}`,
        `${formatLength(box.end - box.start)} from ${formatMoment(from)} ms (${formatMoment(box.start)} ms in the trace)`,
        look.detail,
        flagWords(look.flags),
        look.row ? `Counts in ${causeSummary(look.row)}` : "",
    ].filter(Boolean);
}

/** @param {string} text @param {HTMLElement} holder is selected instead where the browser allows no copying */
function makeCopyButton(text, holder) {
    const SHOWN_MS = 1500;
    const button = makeButton("Copy", async () => {
        try {
            await navigator.clipboard.writeText(text);
            button.textContent = "Copied";
        } catch {
            getSelection()?.selectAllChildren(holder);
            button.textContent = "Ctrl+C";
        }
        setTimeout(() => (button.textContent = "Copy"), SHOWN_MS);
    });
    return Object.assign(button, { className: "copy", title: "Copy the name and the detail" });
}

/** @param {Entry} entry @param {number} row makes the name choose that cause, unless it is 0 */
export function makeName(entry, row) {
    const code = [entry.function, entry.module !== entry.name && entry.module].filter(Boolean).join(" of ");
    const thread = entry.thread && entry.thread !== entry.name && `on ${entry.thread}`;
    const title = entry.label ?? entry.name,
        detail = [entry.within && `in ${entry.within}`, code, thread, entry.detail].filter(Boolean).join("; ");
    const whole = detail ? `${title} (${detail})` : title;
    const name = row ? makeButton(title, () => chooseCause(row)) : make("span", "", title);
    if (row) Object.assign(name, { className: "link" }).dataset.row = String(row);
    const text = Object.assign(make("div", "", name, make("span", "faint", detail)), { title: whole });
    return make("div", "name", text, IDENTIFIER.test(whole) ? makeCopyButton(whole, text) : "");
}
