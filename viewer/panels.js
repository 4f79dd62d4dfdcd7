// The verdict on top, and the side's tabs with the stalls, the frames and the facts about the trace.
import { byId, make, makeButton, makeTable, replaceKeepingFocus } from "./common/dom.js";
import { counted, formatCount, formatLength, formatMoment } from "./common/format.js";
import { OWNER_NAMES } from "./common/kinds.js";
import { select, showFrame, showStall, zoomToSelection } from "./timeline/actions.js";
import { OWNER_COLOURS } from "./timeline/paint.js";
import { lengthOf } from "./timeline/search.js";
import { changed } from "./timeline/state.js";
import { processTitle } from "./timeline/words.js";
import { page, timeline, trace } from "./instance.js";
import { showOpening } from "./opening.js";

/** @import {Summary} from "./timeline/trace.js" */

const TABS = ["stalls", "frames", "events", "about"],
    LISTED = 300,
    LEAST_LAYER = 5000;
const processBox = /** @type {HTMLSelectElement} */ (byId("process"));
const { facts, spans, runs } = trace,
    { state } = timeline;

/** What is on the page now, so that only what has changed is made anew. */
const shown = { summary: -1, rank: "?", tab: "?" };

/** Unless the main process stalls, the frames are the first thing to see. */
const firstTab = facts.stalls.some(stall => stall.process === facts.summaries[0].process) ? "stalls" : "frames";

function currentTab() {
    return TABS.includes(page.tab) ? page.tab : firstTab;
}

/** @param {string} name */
export function openTab(name) {
    page.tab = name;
    drawPanels();
    changed(timeline);
}

/** By stall, and by the id of a frame or phase. @type {Map<number, HTMLElement>[]} */
const [stallButtons, spanButtons] = [new Map(), new Map()];

/** The stalls that the list shows: each group's worst by the group's total time, or all by their own. */
function rankedStalls() {
    const indexes = [...facts.stalls.keys()],
        seen = new Set();
    if (page.rank) return indexes.slice(0, LISTED);
    return indexes
        .filter(index => !seen.has(facts.stalls[index].group) && seen.add(facts.stalls[index].group))
        .sort((a, b) => facts.stalls[a].group - facts.stalls[b].group)
        .slice(0, LISTED);
}

/** The entry that stands for the stall that is shown, or -1. */
function listedStall() {
    const group = facts.stalls[state.stall]?.group;
    return page.rank
        ? state.stall
        : ([...stallButtons.keys()].find(index => facts.stalls[index].group === group) ?? -1);
}

/** @param {number} step */
export function stepStall(step) {
    const ranked = rankedStalls(),
        index = ranked[Math.max(ranked.indexOf(listedStall()) + step, 0)];
    if (index !== undefined) showStall(timeline, index);
}

/** @param {string} kind @param {() => void} action @param {string} title @param {string} when @param {string} words */
function makeEntry(kind, action, title, when, words) {
    const button = makeButton("", action);
    button.className = `entry ${kind}`;
    button.append(make("b", "", title), " ", make("span", "faint", when), make("span", "words", words));
    return button;
}

function fillStalls() {
    const ranked = rankedStalls();
    stallButtons.clear();
    for (const index of ranked) {
        const stall = facts.stalls[index],
            amount = page.rank
                ? formatLength(stall.end - stall.start)
                : `${formatLength(stall.groupTotal)} in ${formatCount(stall.groupCount)} ×`;
        const owner = facts.summaries.length > 1 ? `${processTitle(trace, stall.process)}, ` : "",
            when = `${owner}at ${formatMoment(stall.start)} ms${stall.loading ? ", while loading" : ""}`;
        stallButtons.set(
            index,
            makeEntry("stall", () => showStall(timeline, index), `${amount} ${stall.kind}`, when, stall.text),
        );
    }
    const switcher = makeButton(page.rank ? "Group them" : "Rank each one", () => {
        page.rank = page.rank ? "" : "each";
        changed(timeline);
    });
    const heading = !ranked.length
        ? ["No stalls."]
        : [
              `${counted(facts.stallCount, "stall")}. ${page.rank ? "The longest:" : "The worst of each kind:"} `,
              switcher,
          ];
    replaceKeepingFocus(byId("stalls"), [make("p", "faint", ...heading), ...stallButtons.values()]);
}

/** @param {string} kind @param {number} id @param {string} title @param {string} words */
function makeSpanEntry(kind, id, title, words) {
    const action = () => {
        if (kind !== "phase") return showFrame(timeline, id);
        select(timeline, id);
        zoomToSelection(timeline);
    };
    const button = makeEntry(kind, action, title, `at ${formatMoment(spans.start[id])} ms`, words);
    if (!spanButtons.has(id)) spanButtons.set(id, button);
    return button;
}

/** Of many, the longest. @param {number[]} ids */
function longestOf(ids) {
    return ids.toSorted((a, b) => lengthOf(trace, b) - lengthOf(trace, a)).slice(0, LISTED);
}

/** The chosen process's hitches, every process's longest frame, the chosen one's phases, and the others' hitches. */
function fillFrames() {
    const summary = facts.summaries[state.summary],
        own = runs[state.summary]?.hitches ?? [],
        others = runs.flatMap((run, index) => (index === state.summary ? [] : run.hitches));
    const worst = facts.summaries.flatMap((each, index) =>
        each.timedFrames ? runs[index].frames.first + each.worstFrame : [],
    );
    const ofWhom = summary && worst.length > 1 ? ` of ${processTitle(trace, summary.process)}` : "";
    /** @param {number} id */
    const owner = id => (worst.length > 1 ? `${processTitle(trace, spans.process[id])}: ` : "");
    /** @param {string} kind @param {number[]} ids @param {(id: number) => string} words */
    const frames = (kind, ids, words) =>
        longestOf(ids).map(id => makeSpanEntry(kind, id, formatLength(lengthOf(trace, id)), words(id)));
    /** @param {string} title @param {HTMLElement[]} entries */
    const section = (title, entries) => (entries.length ? [make("p", "faint", title), ...entries] : []);
    /** @param {Summary["phases"][0]} phase @param {number} index */
    const phaseEntry = (phase, index) =>
        makeSpanEntry(
            "phase",
            runs[state.summary].phases.first + index,
            phase.kind,
            `${counted(phase.frames, "frame")}, median ${formatLength(phase.median_ms * 1e6)}`,
        );
    const none = summary?.sampled ? "The rows are samples, which say nothing of hitches." : `No hitches${ofWhom}.`;

    spanButtons.clear();
    byId("tab-frames").textContent = own.length ? `Hitches (${formatCount(own.length)})` : "Frames";
    replaceKeepingFocus(byId("frames"), [
        ...(own.length ? [] : [make("p", "faint", worst.length ? none : "No frames.")]),
        ...section(
            `${counted(own.length, "hitch", "hitches")}${ofWhom}, and what took the time:`,
            frames("hitch", own, id => trace.text(spans.detail[id])),
        ),
        ...section(
            ofWhom ? "Each process's longest frame:" : "The longest frame:",
            frames("longest", worst, id => `${owner(id)}frame ${spans.value[id]}`),
        ),
        ...section(`Phases${ofWhom}:`, summary?.phases.slice(0, LISTED).map(phaseEntry) ?? []),
        ...section(
            "Other processes' hitches:",
            frames("other", others, id => owner(id) + trace.text(spans.detail[id])),
        ),
    ]);
}

function fillAbout() {
    const clock = facts.clockError
        ? ` GPU times are on the CPU's clock to within ${formatLength(facts.clockError)}.`
        : "";
    byId("about").append(
        make("p", "", make("b", "", facts.title)),
        make(
            "p",
            "",
            `${formatCount(facts.events)} events, ${formatCount(facts.lost)} lost. ${formatCount(facts.spans)} spans are on this page.${clock}`,
        ),
        ...facts.notes.map(note => make("p", "", note)),
        ...facts.summaries
            .filter(summary => Object.keys(summary.setup).length)
            .map(summary => makeTable([processTitle(trace, summary.process), ""], Object.entries(summary.setup))),
    );
    if (facts.notes.length || facts.lost)
        byId("tab-about").textContent = `About (${facts.notes.length + Number(facts.lost > 0)})`;
}

export function fillPanels() {
    document.title = `${facts.title} - dxparity`;
    for (const tab of TABS) byId(`tab-${tab}`).addEventListener("click", () => openTab(tab));
    processBox.append(
        ...facts.summaries.map((summary, index) => new Option(processTitle(trace, summary.process), String(index))),
    );
    processBox.hidden = facts.summaries.length < 2;
    processBox.addEventListener("input", () => {
        state.summary = Number(processBox.value);
        showOpening();
    });
    fillAbout();
}

function fillSummary() {
    const summary = facts.summaries[state.summary];
    processBox.value = String(state.summary);
    byId("open-figures").hidden = !summary?.figures?.length;
    if (!summary) return byId("summary").replaceChildren(make("b", "", facts.title));

    const hasTimes = summary.timedFrames && summary.hasRate;
    const times = {
        mean: summary.mean,
        median: summary.median,
        ...(summary.sampled ? {} : { "99th percentile": summary.p99 }),
    };
    const layers = [...summary.layers.entries()]
        .filter(([, time]) => hasTimes && time >= LEAST_LAYER)
        .sort((a, b) => b[1] - a[1]);
    byId("summary").replaceChildren(
        make("b", "", processTitle(trace, summary.process)),
        ` ${counted(summary.frames, summary.sampled ? "sample" : "frame")}`,
        ...Object.entries(hasTimes ? times : {}).map(([name, time]) => `, ${name} ${formatLength(time)}`),
        " ",
        make(
            "span",
            "layers",
            ...layers.map(([owner, time]) => {
                const layer = make("span", "", `${OWNER_NAMES[owner]} ${formatLength(time)}`);
                layer.style.borderColor = OWNER_COLOURS[owner];
                layer.title = "Its part of the mean frame";
                return layer;
            }),
        ),
        make("div", "", make("b", "", `Bottleneck: ${summary.bottleneck}. `), summary.verdict),
        Object.assign(make("div", "faults", summary.faults ?? ""), { title: summary.faults ?? "" }),
    );
}

/** @param {Map<number, HTMLElement>} buttons @param {number} current */
function markCurrent(buttons, current) {
    for (const [key, button] of buttons) {
        if (button.getAttribute("aria-current") !== String(key === current))
            button.setAttribute("aria-current", String(key === current));
    }
}

export function drawPanels() {
    for (const tab of shown.tab === currentTab() ? [] : TABS) {
        byId(tab).hidden = tab !== currentTab();
        byId(`tab-${tab}`).setAttribute("aria-selected", String(tab === currentTab()));
    }
    if (shown.rank !== page.rank) fillStalls();
    if (shown.summary !== state.summary) {
        fillSummary();
        fillFrames();
    }
    Object.assign(shown, { summary: state.summary, rank: page.rank, tab: currentTab() });
    markCurrent(stallButtons, listedStall());
    markCurrent(spanButtons, state.selected);
}
