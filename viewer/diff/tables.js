// The tables below the timelines.
import { byId, make, makeButton, makeTable } from "../common/dom.js";
import { formatCount, formatLength } from "../common/format.js";
import { comparison, facts, isBusy, sides } from "./data.js";
import { makeParagraphs } from "./header.js";
import { changed, showFrames } from "./state.js";
import { makeName, margin, signed } from "./words.js";

/** @import {Entry, Figure, Side} from "./data.js" */

const ROWS_SHOWN = 10;

/** @param {Side} side */
function describeLimits(side) {
    const runs = (side.index ? comparison.b : comparison.a).runs.length,
        held = side.frames.length;
    return [
        runs > 1 && `${side.letter}'s timeline is of its typical run of ${runs}.`,
        held < side.frameCount &&
            `This page holds ${formatCount(held)} of ${side.letter}'s ${formatCount(side.frameCount)} frames, which the strip underlines; dxparity view shows them all.`,
        side.leastLength && `${side.letter}'s spans under ${formatLength(side.leastLength)} are left out.`,
        side.tooDeep && `${side.letter}'s most deeply nested or queued spans are left out.`,
        side.tracksLeftOut && `${formatCount(side.tracksLeftOut)} of ${side.letter}'s quieter tracks are left out.`,
    ].filter(Boolean);
}

/** @param {string} title @param {...(Node | string)} children */
function addSection(title, ...children) {
    return byId("tables").appendChild(make("section", "", make("h2", "", title), ...children));
}

/** @param {Figure} figure */
function verdictWord(figure) {
    const { verdict } = figure;
    if (figure !== comparison.hitches_per_1000) return verdict;
    return { slower: "worse", faster: "better" }[verdict] ?? verdict;
}

/** @param {string | Node} name @param {Figure} figure */
function figureCells(name, figure) {
    /** @param {string} value @param {number | null} noise */
    const cell = (value, noise) => make("span", "", value, make("span", "faint", ` ${margin(noise)}`));
    return [
        name,
        cell(figure.a.toFixed(3), figure.a_noise),
        cell(figure.b.toFixed(3), figure.b_noise),
        cell(signed(figure.delta), figure.noise),
        make("span", figure.verdict, verdictWord(figure)),
    ];
}

const FIGURE_HEADER = ["ms a frame, ± 95%", "A", "B", "B − A", "B is"];

function addFigures() {
    const ofBusy = facts.replay && isBusy;
    /** @type {[string, Figure | null | undefined][]} */
    const figures = [
        ["Busy time", comparison.busy_ms],
        [ofBusy ? "Frame time, with the replayer's" : "Frame time", comparison.frame_ms],
        [ofBusy ? "Median busy time" : "Median", comparison.median_ms],
        ["99th percentile", comparison.p99_ms],
        ["Hitches in 1,000 frames", comparison.hitches_per_1000],
        [ofBusy ? "CPU in Direct3D's calls" : "CPU busy", comparison.cpu_busy_ms],
        ["GPU busy", comparison.gpu_busy_ms],
    ];
    addSection(
        "Figures",
        makeTable(
            FIGURE_HEADER,
            figures.flatMap(([name, figure]) => (figure ? [figureCells(name, figure)] : [])),
        ),
    );
}

/** @param {string} title @param {Entry[]} entries @param {(entry: Entry) => number} rowOf */
function addEntries(title, entries, rowOf = () => 0) {
    /** @param {Entry[]} some */
    const tabulate = some =>
        makeTable(
            FIGURE_HEADER,
            some.flatMap(entry => (entry.own_ms ? [figureCells(makeName(entry, rowOf(entry)), entry.own_ms)] : [])),
        );
    if (!entries.length) return;
    const table = tabulate(entries.slice(0, ROWS_SHOWN));
    const more = makeButton(`Show all ${formatCount(entries.length)}`, () => {
        const whole = tabulate(entries);
        table.replaceWith(whole);
        Object.assign(whole.rows[ROWS_SHOWN + 1], { tabIndex: -1 }).focus();
        more.remove();
        changed();
    });
    addSection(title, table, entries.length > ROWS_SHOWN ? more : "");
}

function addFunctions() {
    const rows = comparison.causes.flatMap(({ layer, functions = [] }) =>
        functions.map(change => [
            [change.function, change.module].filter(Boolean).join(" of "),
            layer,
            signed(change.delta_ms),
        ]),
    );
    if (rows.length)
        addSection("Functions that changed, by CPU samples", makeTable(["Function", "Layer", "ms a frame"], rows));
}

function addPairs() {
    const rows = comparison.frames.map(pair => {
        const link = makeButton(`Frame ${formatCount(pair.frame)}`, () => showFrames([pair.frame, pair.frame]));
        const mostly = pair.submission
            ? ` on the GPU, mostly in ${pair.submission} (${signed(pair.submission_delta_ms)})`
            : "";
        return [
            make("span", "", Object.assign(link, { className: "link" }), make("span", "faint", mostly)),
            pair.a_ms.toFixed(3),
            pair.b_ms.toFixed(3),
            signed(pair.b_ms - pair.a_ms),
        ];
    });
    if (rows.length) addSection("The frames that differ the most", makeTable(["ms", "A", "B", "B − A"], rows));
}

export function fillTables() {
    /** @type {Entry[]} */
    const causes = comparison.causes;
    byId("findings").append(
        ...makeParagraphs("", [
            comparison.ranking?.text,
            comparison.common_text,
            comparison.memory_pressure,
            comparison.commands_text,
        ]),
    );
    byId("limits").append(sides.flatMap(describeLimits).join(" "));
    byId("tables").addEventListener("click", event => {
        if (/** @type {Element} */ (event.target).matches(".link")) byId("timelines").scrollIntoView();
    });
    addFigures();
    addFunctions();
    const { ranking } = comparison;
    if (ranking)
        addEntries(
            `Pipelines in ${ranking.pass}`,
            ranking.pipelines.map(entry => ({ ...entry, detail: entry.stands_out ? "stands out" : null })),
        );
    addEntries(
        "Changed, but hidden behind other work",
        comparison.causes.filter(cause => cause.hidden),
        entry => causes.indexOf(entry) + 1,
    );
    addEntries("GPU time by pipeline", comparison.pipelines);
    addEntries("GPU time by submission", comparison.submissions);
    addPairs();
    const notes = comparison.notes.filter(note => !comparison.warnings.includes(note)).map(note => make("li", "", note));
    if (notes.length) Object.assign(addSection("Notes", make("ul", "", ...notes)), { id: "notes", tabIndex: -1 });
}
