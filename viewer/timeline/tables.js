// The tables that explain a frame or a range. Their times are in milliseconds.
import { make, makeButton, makeTable } from "../common/dom.js";
import { formatCount, formatMoment } from "../common/format.js";
import { processColour } from "./paint.js";
import { toggle } from "./state.js";
import { layerOf, sumCalls, sumGpu, sumPath, sumSamples, sumThreads } from "./sums.js";
import { processTitle, threadTag } from "./words.js";

/**
 * @import {Timeline} from "./main.js"
 * @import {Sum} from "./sums.js"
 * @import {Interval, Track} from "./trace.js"
 */

/** @typedef {{title: string, tag?: string, colour?: string, depth: number, weight: number, cells: string[]}} Line */

const LINES_SHOWN = 8,
    MOST_LINES = 300;

/**
 * A tree in the order of reading, the heaviest first. No line outweighs the one that it lies under.
 * @param {Sum} parent @param {(sum: Sum) => string[]} cellsOf @returns {Line[]}
 */
function linesOf(parent, cellsOf, depth = 0, most = Infinity) {
    /** @param {Sum} sum @returns {number} */
    const weightOf = sum =>
        sum.time || [...sum.children.values()].reduce((total, child) => Math.max(total, child.time), 0);
    return [...parent.children.values()]
        .map(sum => ({ ...sum, weight: Math.min(weightOf(sum), most), depth, cells: cellsOf(sum) }))
        .sort((a, b) => b.weight - a.weight || b.time - a.time)
        .slice(0, MOST_LINES)
        .flatMap(line => [line, ...linesOf(line, cellsOf, depth + 1, line.weight)]);
}

/** @param {Line} line */
function makeName(line) {
    const name = make(
        "div",
        "name",
        make("span", "words", line.title),
        ...(line.tag ? [make("span", "faint", line.tag)] : []),
    );
    if (line.colour) name.insertBefore(make("span", "dot"), name.firstChild).style.background = line.colour;
    name.style.paddingLeft = `${Math.min(line.depth, 8) * 12}px`;
    name.title = `${line.title} ${line.tag ?? ""}`.trim();
    return name;
}

/**
 * It shows its heaviest lines, until it is asked for all.
 * @param {Timeline} timeline @param {string} key @param {string[]} header @param {string} rule @param {Line[]} lines
 */
function makeSumTable(timeline, key, header, rule, lines) {
    const { state } = timeline;
    if (!lines.length) return [];
    const isExpanded = state.expanded.has(key),
        isLong = lines.length > LINES_SHOWN + 1;
    const kept = new Set(
        lines.toSorted((a, b) => b.weight - a.weight).slice(0, isLong && !isExpanded ? LINES_SHOWN : MOST_LINES),
    );
    /** @type {Parameters<typeof makeTable>[1]} */
    const rows = lines.filter(line => kept.has(line)).map(line => [makeName(line), ...line.cells]);

    if (isLong) {
        const words = isExpanded ? "Fewer" : `${formatCount(Math.min(lines.length, MOST_LINES) - LINES_SHOWN)} more`;
        rows.push([makeButton(words, () => toggle(timeline, state.expanded, key))]);
    }
    const table = makeTable(header, rows);
    table.className = key;
    table.rows[0].title = rule;
    return [table];
}

/** @param {Timeline} timeline @param {Interval} range */
function makeThreadTable(timeline, range) {
    const { trace, state } = timeline,
        { facts } = trace;
    const process = facts.summaries[state.summary]?.process,
        threads = sumThreads(trace, range);
    /** @type {["running" | "blocked" | "ready" | "waiting", string][]} */
    const states = [
        ["running", "Running"],
        ["blocked", "Blocked"],
        ["ready", "Ready"],
        ["waiting", "In waits"],
    ];
    const columns = states.filter(([key]) => threads.some(times => times[key]));
    /** Another process is named, unless this is its main thread. @param {Track} track */
    const titleOf = track => {
        const isOther =
            track.process && track.process !== process && track.tid !== facts.processes[track.process - 1].pid;
        return (
            track.title.replace(/^thread "(.*)"$/, "$1") + (isOther ? `, ${processTitle(trace, track.process)}` : "")
        );
    };
    const lines = threads.map(times => ({
        title: titleOf(times.track),
        tag: threadTag(times.track),
        colour: facts.summaries.length > 1 ? processColour(trace, times.track.process) : "",
        depth: 0,
        // Those that did anything come first, and among them the chosen process's.
        weight: (times.running + times.ready) * (times.track.process === process ? 1e6 : 1),
        cells: columns.map(([key]) =>
            times[key] ? (key === "running" && times.isEstimated ? "≈" : "") + formatMoment(times[key]) : "",
        ),
    }));
    const tables = makeSumTable(
        timeline,
        "threads",
        ["Thread", ...columns.map(([, title]) => title)],
        "Milliseconds within the range. ≈: from CPU samples. Ready: it waited for a core. In waits: in timed waits and sleeps",
        lines.sort((a, b) => b.weight - a.weight),
    );
    for (const table of tables) table.style.flexBasis = `${120 + 55 * columns.length}px`;
    return tables;
}

/**
 * @param {Timeline} timeline @param {Interval} range
 * @param {number[] | undefined} layers of the frame that it is, or of the mean of its frames @param {boolean} isFrame
 */
function makeLayerTable(timeline, range, layers, isFrame) {
    const { trace, state } = timeline,
        { runs } = trace;
    const path = runs[state.summary]?.path,
        title = timeline.options.pathTitle;
    if (!path) return [];
    const hasPath = path.end > path.first;

    // A path that is not the critical one does not add up to the frames' layers.
    const isOther = Boolean(title && hasPath),
        hasMeans = layers && hasPath && !isFrame && !isOther;
    const root = sumPath(trace, path, range, isOther || hasMeans ? undefined : layers),
        means = new Map();
    for (const [owner, mean] of hasMeans ? layers.entries() : []) {
        if (mean || root.children.has(owner)) means.set(layerOf(root, owner), formatMoment(mean));
    }
    return makeSumTable(
        timeline,
        "layers",
        [isOther ? `${title}` : "Layer", isFrame || hasPath ? "ms" : "A frame", ...(hasMeans ? ["A frame"] : [])],
        "Whose time it is, by the critical path. A frame: in the mean of those that end in the range",
        linesOf(root, sum => [formatMoment(sum.time), ...(hasMeans ? [means.get(sum) ?? ""] : [])]),
    );
}

/** @param {Timeline} timeline @param {Interval} range @param {number[] | undefined} layers @param {boolean} isFrame */
export function makeTables(timeline, range, layers, isFrame) {
    const { trace, state } = timeline,
        { facts } = trace;
    const process = facts.summaries[state.summary]?.process ?? 0,
        samples = sumSamples(trace, process, range);
    /** @param {Sum} sum */
    const countAndTime = sum => (sum.count ? [formatCount(sum.count), formatMoment(sum.time)] : ["", ""]);
    return make(
        "div",
        "tables",
        ...makeLayerTable(timeline, range, layers, isFrame),
        ...makeSumTable(
            timeline,
            "gpu",
            ["GPU work", "n", "ms"],
            "The jobs and passes that begin in the range, each counted whole",
            linesOf(sumGpu(trace, range), countAndTime),
        ),
        ...makeThreadTable(timeline, range),
        ...makeSumTable(
            timeline,
            "calls",
            ["Marker or call", "n", "ms"],
            "Those that begin in the range, each counted whole. Markers are without their graphics waits",
            linesOf(sumCalls(trace, process, range), countAndTime),
        ),
        ...makeSumTable(
            timeline,
            "samples",
            ["Sampled code", "Samples"],
            "On all threads of the process, whether on the critical path or not",
            linesOf(samples, sum => [formatCount(sum.count)]),
        ),
    );
}
