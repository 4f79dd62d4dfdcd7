// The tables below the timelines.
import { byId, make, makeButton, makeTable } from "../common/dom.js";
import { counted, formatCount, formatLength } from "../common/format.js";
import { hitches, isHeld, showSight } from "./actions.js";
import { comparison, facts, isBusy, sides } from "./data.js";
import { makeParagraphs } from "./header.js";
import { hitchLength, hitchPlace, makeLink, makeName, margin, signed } from "./words.js";

/** @import {Entry, Figure} from "./data.js" */

const ROWS_SHOWN = 10;

/** @param {typeof sides[number]} side */
function describeLimits({ letter, runs }) {
    const held = runs.filter(run => run.heldFrames),
        leastLength = Math.max(...held.map(run => run.leastLength)),
        tracksLeftOut = Math.max(...held.map(run => run.tracksLeftOut));
    return [
        held.length < runs.length && `The page holds ${held.length} of ${letter}'s ${runs.length} runs.`,
        leastLength && `${letter}'s spans under ${formatLength(leastLength)} may be left out.`,
        tracksLeftOut && `${letter} lacks ${counted(tracksLeftOut, "quieter track")}.`,
    ].filter(Boolean);
}

function fillLimits() {
    const isCut = sides.some(side => side.runs.some(run => run.heldFrames && run.heldFrames < run.frames));
    const sentences = [
        isCut && "The page has spans only around the listed frames; dxparity view shows them all.",
        facts.replay &&
            isBusy &&
            "Red frames are long, which may be the replayer's doing. Listed hitches are in busy time.",
        ...sides.flatMap(describeLimits),
    ];
    byId("limits").append(sentences.filter(Boolean).join(" "));
}

/** @param {string} title @param {...(Node | string)} children */
function addSection(title, ...children) {
    return byId("tables").appendChild(make("section", "", make("h2", "", title), ...children));
}

/** These are worse or better, and not slower or faster. @type {[string, Figure | null][]} */
const UNEVENNESS = [
    ["Variation from frame to frame", comparison.variation_ms],
    ["Hitches in 1,000 frames", comparison.hitches_per_1000],
    ["Dropped frames in 100", comparison.dropped_percent],
    ["Displayed interval", comparison.displayed_ms],
    ["Variation on the screen", comparison.displayed_variation_ms],
    ["Latency from Present", comparison.latency_ms],
    ["Latency from the frame's start", comparison.display_latency_ms],
];

/** @param {Figure} figure */
function verdictWord(figure) {
    const { verdict } = figure;
    if (!UNEVENNESS.some(([, other]) => other === figure)) return verdict;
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
        [`1% low, as ${ofBusy ? "busy" : "frame"} time`, comparison.low_1_percent_ms],
        [`0.1% low, as ${ofBusy ? "busy" : "frame"} time`, comparison.low_01_percent_ms],
        ...UNEVENNESS,
        [ofBusy ? "CPU in Direct3D's calls" : "CPU busy", comparison.cpu_busy_ms],
        ["GPU busy", comparison.gpu_busy_ms],
    ];
    const rows = figures.flatMap(([name, figure]) => (figure ? [figureCells(name, figure)] : []));
    const section = Object.assign(addSection("Figures", makeTable(FIGURE_HEADER, rows)), { id: "figures" });

    // Where the finding is in the pacing, the layers and the causes do not show it.
    if (comparison.pacing.worse.length || comparison.pacing.better.length) byId("layers").before(section);
}

/**
 * A section that shows its first rows, and the rest on request; or nothing if it has none.
 * @template T @param {string} title @param {string[]} header @param {T[]} items
 * @param {(item: T) => (string | Node)[]} cellsOf
 */
function addList(title, header, items, cellsOf) {
    if (!items.length) return null;
    const table = makeTable(header, items.slice(0, ROWS_SHOWN).map(cellsOf));
    const more = makeButton(`Show all ${formatCount(items.length)}`, () => {
        const whole = makeTable(header, items.map(cellsOf));
        table.replaceWith(whole);
        Object.assign(whole.rows[ROWS_SHOWN + 1], { tabIndex: -1 }).focus();
        more.remove();
    });
    return addSection(title, table, items.length > ROWS_SHOWN ? more : "");
}

/** @param {string} title @param {Entry[]} entries @param {(entry: Entry) => number} rowOf */
function addEntries(title, entries, rowOf = () => 0) {
    const timed = entries.flatMap(entry => (entry.own_ms ? [{ entry, own: entry.own_ms }] : []));
    addList(title, FIGURE_HEADER, timed, ({ entry, own }) => figureCells(makeName(entry, rowOf(entry)), own));
}

function addHitches() {
    const [a, b] = sides.map(side => formatCount(side.hitches)),
        isCut = hitches.length < sides[0].hitches + sides[1].hitches,
        longestFirst = [...hitches].sort((first, second) => hitchLength(second) - hitchLength(first));
    const title = `Hitches: ${a} in A and ${b} in B${isCut ? ", of which the longest are listed" : ""}`;
    const section = addList(
        title,
        ["Hitch", facts.replay && isBusy ? "Busy" : "Length", "What took the time"],
        longestFirst,
        sight => [
            isHeld(sight) ? makeLink(hitchPlace(sight), () => showSight(sight)) : hitchPlace(sight),
            formatLength(hitchLength(sight)),
            sight.cause,
        ],
    );
    if (section) section.id = "hitches";
}

function addFunctions() {
    const rows = comparison.causes.flatMap(({ layer, functions = [] }) =>
        functions.map(change => [
            [change.function, change.module].filter(Boolean).join(" of "),
            layer,
            signed(change.delta_ms),
        ]),
    );
    addList("Functions that changed, by CPU samples", ["Function", "Layer", "ms a frame"], rows, row => row);
}

function addPairs() {
    const sights = facts.sights.filter(sight => sight.kind === "pair");
    const rows = comparison.frames.map((pair, index) => {
        const link = makeLink(`Frame ${formatCount(pair.frame)}`, () => showSight(sights[index]));
        const mostly = pair.submission
            ? ` on the GPU, mostly in ${pair.submission} (${signed(pair.submission_delta_ms)})`
            : "";
        return [
            make("span", "", link, make("span", "faint", mostly)),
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
            comparison.memory?.text,
            comparison.memory_pressure,
            comparison.commands_text,
        ]),
    );
    fillLimits();
    addFigures();
    addHitches();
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
    const notes = comparison.notes
        .filter(note => !comparison.warnings.includes(note))
        .map(note => make("li", "", note));
    if (notes.length) Object.assign(addSection("Notes", make("ul", "", ...notes)), { id: "notes", tabIndex: -1 });
}
