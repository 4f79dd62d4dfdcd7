// Text for people about a comparison, and the element that names a cause.
import { make, makeButton } from "../common/dom.js";
import { formatCount, formatLength } from "../common/format.js";
import { goToTimelines, showCause } from "./actions.js";
import { UNEXPLAINED_ROW, comparison, facts, isBusy, isPaired, sides } from "./data.js";

/** @import {Entry, Figure, Sight} from "./data.js" */

/** A number or a hash, which nobody should have to type. */
const IDENTIFIER = /\b\d|[\da-f]{8}/;

export const MEASURE_NAME = isBusy ? "Busy time" : "Frame time";

/** Titles for both sides' frames, and for one side's. @type {Record<string, string[]>} */
const SIGHT_TITLES = {
    typical: [isPaired ? "A typical frame" : "Typical frames"],
    p99: ["99th percentiles", "99th percentile"],
    worst: isBusy ? ["Busiest frames", "busiest"] : ["Worst frames", "worst"],
    longest: ["Longest frames", "longest"],
    pair: ["Differs the most"],
};

/** The time that makes it a hitch. @param {Sight} hitch */
export function hitchLength({ frames, side }) {
    return facts.replay ? frames[side].measured : frames[side].end - frames[side].start;
}

/** @param {Sight} hitch */
export function hitchPlace({ frames, side }) {
    const { letter, runs } = sides[side],
        { run, start } = frames[side];
    return `${letter}${runs.length > 1 ? `, ${runs[run].file}` : ""}, at ${(start / 1e9).toFixed(3)} s`;
}

/** @param {Sight} sight */
export function sightTitle(sight) {
    const { kind, side, frames } = sight;
    if (kind === "hitch") return `Hitch of ${formatLength(hitchLength(sight))}: ${hitchPlace(sight)}`;
    const title = sides[side] ? `${sides[side].letter}'s ${SIGHT_TITLES[kind][1]}` : SIGHT_TITLES[kind][0];
    return isPaired ? `${title}: frame ${formatCount(frames[0].number)}` : title;
}

/** A link to something in the timelines. @param {string} label @param {() => void} show */
export function makeLink(label, show) {
    const link = makeButton(label, () => {
        show();
        goToTimelines();
    });
    return Object.assign(link, { className: "link" });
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
    const name = row ? makeLink(title, () => showCause(row)) : make("span", "", title);
    if (row) name.dataset.row = String(row);
    const text = Object.assign(make("div", "", name, make("span", "faint", detail)), { title: whole });
    return make("div", "name", text, IDENTIFIER.test(whole) ? makeCopyButton(whole, text) : "");
}
