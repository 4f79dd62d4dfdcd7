// The top of the page: the verdict, what weakens it, what differs between the sides, and the layers.
import { byId, make, makeButton, makeTable } from "../common/dom.js";
import { comparison, facts } from "./data.js";
import { signed } from "./words.js";

/** A layer under this many milliseconds is not named, as in the text. */
const LEAST_LAYER = 0.005;
const LAYER_WIDTH = 110;

/** @param {string} className @param {(string | null | undefined)[]} texts */
export function makeParagraphs(className, texts) {
    return texts.flatMap(text => (text ? make("p", className, text) : []));
}

/** The headline opens with the pacing, where that differs and B is not slower. */
function leadingOutcome() {
    const { pacing, verdict } = comparison;
    if (verdict === "slower" || pacing.worse.length) return "slower";
    return pacing.better.length ? "faster" : verdict;
}

function fillGates() {
    const items = comparison.gates.map(({ result, text }) => {
        const lead = text.search(/ (passes|fails|cannot tell): /),
            end = text.indexOf(": ", lead) + 1;
        return make("li", result, make("b", "", text.slice(0, end)), text.slice(end));
    });
    byId("gates").hidden = !items.length;
    byId("gates").append(make("ul", "", ...items));
}

function fillVerdict() {
    const { work } = comparison,
        headline = comparison.headline.slice(work.text ? work.text.length + 1 : 0),
        lead = headline.search(/[:.] /) + 1;
    byId("verdict").append(make("b", "", headline.slice(0, lead)), headline.slice(lead));
    byId("verdict").className = work.text ? "" : leadingOutcome();
    byId("verdict").before(...makeParagraphs("other-work", [work.text]));
    byId("verdict").after(...makeParagraphs("finding", [comparison.findings_text]));
}

function makeNotesLink() {
    const count = comparison.notes.length - comparison.warnings.length;
    if (count <= 0) return [];
    const link = makeButton(`${count} note${count > 1 ? "s" : ""} on what limits this comparison`, () => {
        byId("notes").scrollIntoView();
        byId("notes").focus();
    });
    return [Object.assign(link, { className: "link" })];
}

function fillDoubts() {
    const warnings = comparison.warnings.filter(text => !comparison.work.text?.includes(text)),
        items = [...warnings, comparison.advice_text ?? [], makeNotesLink()].flat();
    byId("doubts").hidden = !items.length;
    byId("doubts").classList.toggle("warns", warnings.length > 0);
    byId("doubts").append(make("ul", "", ...items.map(item => make("li", "", item))));
}

/** @param {boolean} minor */
function setupRows(minor) {
    return comparison.setup.filter(row => row.minor === minor).map(row => [row.key, row.a ?? "-", row.b ?? "-"]);
}

function fillSides() {
    const { a, b, work } = comparison,
        major = setupRows(false),
        minor = setupRows(true);
    byId("setup").append(
        makeTable(["Side", `A: ${a.path}`, `B: ${b.path}`], [["runs", a.choice, b.choice], ...major]),
        ...makeParagraphs("", [comparison.sensors_text, comparison.counters_text]),
        make(
            "details",
            "",
            make(
                "summary",
                "",
                major.length ? "" : `The traces show no ${minor.length ? "major " : ""}difference in the set-up. `,
                comparison.method_text,
            ),
            ...makeParagraphs("faint", [work.coverage_text]),
            minor.length ? makeTable(["Minor, or told by one side only", "A", "B"], minor) : "",
        ),
    );
}

function fillLayers() {
    const layers = Object.entries(comparison.layers_ms)
        .sort(([, a], [, b]) => Math.abs(b) - Math.abs(a))
        .filter(([, ms], index) => !index || Math.abs(ms) >= LEAST_LAYER);
    byId("layers").hidden = !comparison.layers_text;
    for (const [name, ms] of layers) {
        const bar = make("span", `block ${ms < 0 ? "less" : ""}`);
        bar.style.width = `${LAYER_WIDTH * Math.abs(ms / (layers[0][1] || 1))}px`;
        byId("layers").append(make("div", "layer", `${name} `, make("b", "", signed(ms)), bar));
    }
}

export function fillHeader() {
    document.title = `${comparison.b.path} against ${comparison.a.path} - dxparity ${facts.version}`;
    fillVerdict();
    fillGates();
    fillDoubts();
    fillSides();
    fillLayers();
}
