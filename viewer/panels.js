// The verdict on top, and the side's tabs with the stalls and the facts about the trace.
import { showStall } from "./actions.js";
import { byId, make, makeButton, makeTable } from "./common/dom.js";
import { formatCount, formatLength, formatMoment } from "./common/format.js";
import { changed, state } from "./state.js";
import { facts } from "./trace.js";
import { processTitle } from "./words.js";

const TABS = ["stalls", "events", "about"],
    STALLS_LISTED = 300;
const processBox = /** @type {HTMLSelectElement} */ (byId("process"));

/** @param {string} name */
export function openTab(name) {
    for (const tab of TABS) {
        byId(tab).hidden = tab !== name;
        byId(`tab-${tab}`).ariaSelected = String(tab === name);
    }
    changed();
}

/** @type {Map<number, HTMLElement>} */
const stallButtons = new Map();
let listsEach = false;

/** The stalls that the list shows: each group's worst by the group's total time, or all by their own. */
export function rankedStalls() {
    const indexes = [...facts.stalls.keys()],
        seen = new Set();
    if (listsEach) return indexes.slice(0, STALLS_LISTED);
    return indexes
        .filter(index => !seen.has(facts.stalls[index].group) && seen.add(facts.stalls[index].group))
        .sort((a, b) => facts.stalls[a].group - facts.stalls[b].group)
        .slice(0, STALLS_LISTED);
}

function fillStalls() {
    const ranked = rankedStalls();
    stallButtons.clear();
    for (const index of ranked) {
        const stall = facts.stalls[index],
            button = makeButton("", () => showStall(index));
        const amount = listsEach
            ? formatLength(stall.end - stall.start)
            : `${formatLength(stall.groupTotal)} in ${formatCount(stall.groupCount)} ×`;
        button.className = "stall";
        button.append(
            make("b", "", `${amount} ${stall.kind}`),
            make("span", "faint", `${processTitle(stall.process)}, at ${formatMoment(stall.start)} ms`),
            stall.text,
        );
        stallButtons.set(index, button);
    }
    const switcher = makeButton(listsEach ? "Group them" : "Rank each one", () => {
        listsEach = !listsEach;
        fillStalls();
        changed();
    });
    const heading = !ranked.length
        ? ["No stalls."]
        : [
              `${formatCount(facts.stallCount)} stalls. ${listsEach ? "The longest:" : "The worst of each kind:"} `,
              switcher,
          ];
    byId("stalls").replaceChildren(make("p", "faint", ...heading), ...stallButtons.values());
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
            .map(summary => makeTable([processTitle(summary.process), ""], Object.entries(summary.setup))),
    );
    if (facts.notes.length || facts.lost)
        byId("tab-about").textContent = `About (${facts.notes.length + Number(facts.lost > 0)})`;
}

export function fillPanels() {
    document.title = `${facts.title} - dxparity`;
    for (const tab of TABS) byId(`tab-${tab}`).addEventListener("click", () => openTab(tab));
    processBox.append(
        ...facts.summaries.map((summary, index) => new Option(processTitle(summary.process), String(index))),
    );
    processBox.hidden = facts.summaries.length < 2;
    processBox.addEventListener("input", () => {
        state.summary = Number(processBox.value);
        changed();
    });
    fillStalls();
    fillAbout();
    openTab("stalls");
}

let shownSummary = -1;

export function drawPanels() {
    for (const [index, button] of stallButtons) {
        if (button.ariaCurrent !== String(index === state.stall)) button.ariaCurrent = String(index === state.stall);
    }
    const summary = facts.summaries[state.summary];
    if (shownSummary === state.summary) return;
    processBox.value = String((shownSummary = state.summary));
    if (!summary) return byId("summary").replaceChildren(make("b", "", facts.title));
    const times =
        !summary.mean || !summary.hasRate
            ? ""
            : `, mean ${formatLength(summary.mean)}${summary.sampled ? "" : `, 99th percentile ${formatLength(summary.p99)}`}`;
    byId("summary").replaceChildren(
        make("b", "", processTitle(summary.process)),
        ` ${formatCount(summary.frames)} frames${times}`,
        make("div", "", make("b", "", `Bottleneck: ${summary.bottleneck}. `), summary.verdict),
    );
}
