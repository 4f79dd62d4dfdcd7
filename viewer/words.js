// Text for people, and elements that hold it. Nothing from a trace is ever parsed as HTML.
import { isWait, laneOf } from "./search.js";
import { Flag, Kind, facts, spans, text } from "./trace.js";

const KIND_NAMES = [
    "Marker",
    "Frame mark",
    "Call",
    "Recording of a command list",
    "Submission",
    "Pipeline creation",
    "Present",
    "Signal",
    "Wait",
    "Frame-latency wait",
    "Sleep",
    "Blocked",
    "Running",
    "Queue packet",
    "Present packet",
    "Wait packet",
    "Signal packet",
    "GPU work",
    "Pass",
    "Vsync",
    "Flip",
];

/** @type {[number, string][]} */
const FLAG_WORDS = [
    [Flag.INFERRED, "its time is inferred, not measured"],
    [Flag.INCOMPLETE, "cut off by the trace"],
    [Flag.NEW_PIPELINE, "first use of a pipeline"],
    [Flag.SPINS, "polling"],
    [Flag.TIMED_OUT, "timed out"],
    [Flag.PREEMPTED, "preempted"],
    [Flag.UNTIMED, "not timed on the GPU"],
];

/** @param {number} ns */
export function formatLength(ns) {
    if (ns >= 1e9) return `${(ns / 1e9).toFixed(3)} s`;
    return ns >= 1e5 ? `${(ns / 1e6).toFixed(ns >= 1e7 ? 2 : 3)} ms` : `${(ns / 1e3).toFixed(1)} µs`;
}

/** @param {number} ns */
export function formatMoment(ns) {
    return (ns / 1e6).toFixed(3);
}

/** @param {number} count */
export function formatCount(count) {
    return count.toLocaleString("en", { maximumFractionDigits: 2 });
}

/** @param {number} value @param {string} unit */
export function formatValue(value, unit) {
    return unit === "bytes" ? `${formatCount(value / 2 ** 20)} MiB` : `${formatCount(value)} ${unit}`.trim();
}

/** @param {number} process */
export function processTitle(process) {
    const { pid, name } = facts.processes[process - 1];
    return name ? `${name} (${pid})` : `pid ${pid}`;
}

/** @param {number} id */
export function spanTitle(id) {
    const kind = spans.kind[id],
        name = text(spans.name[id]) || KIND_NAMES[kind],
        object = text(spans.object[id]);
    if (kind === Kind.RUNNING) return `CPU ${spans.value[id]}`;
    if ((kind === Kind.PACKET || kind === Kind.WORK) && object) return object;
    return isWait(id) && object ? `${name}: ${object}` : name;
}

/** Lines that tell all about a span. @param {number} id */
export function spanFacts(id) {
    const kind = spans.kind[id],
        length = spans.end[id] - spans.start[id],
        object = text(spans.object[id]);
    const owner = spans.process[id] ? ` of ${processTitle(spans.process[id])}` : "";
    const hasFence = spans.value[id] && kind !== Kind.RUNNING;
    return [
        `${KIND_NAMES[kind]}${owner}, on ${laneOf(id).track.title}`,
        `${length ? `${formatLength(length)} from` : "At"} ${formatMoment(spans.start[id])} ms`,
        hasFence
            ? `Fence ${object} value ${spans.value[id]}`
            : object && `${kind === Kind.MARKER ? "Provider" : "Object"}: ${object}`,
        text(spans.detail[id]),
        FLAG_WORDS.filter(([flag]) => spans.flags[id] & flag)
            .map(([, words]) => words)
            .join("; ")
            .replace(/^./, letter => letter.toUpperCase()),
    ].filter(Boolean);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {...(string | Node)} children
 */
export function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
}

/** @param {string} label @param {() => void} action */
export function makeButton(label, action) {
    const button = make("button", "", label);
    button.addEventListener("click", action);
    return button;
}

/** @param {string[]} header @param {string[][]} cells */
export function makeTable(header, cells) {
    return make(
        "table",
        "",
        make("tr", "", ...header.map(cell => make("th", "", cell))),
        ...cells.map(row => make("tr", "", ...row.map(cell => make("td", "", cell)))),
    );
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}
