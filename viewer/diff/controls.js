// The buttons, keys and captions around the two timelines.
import { applyTheme } from "../common/canvas.js";
import { byId, make, makeButton, replaceKeepingFocus } from "../common/dom.js";
import { formatCount, formatLength } from "../common/format.js";
import * as widget from "../timeline/main.js";
import {
    canStep,
    fitFrames,
    hitches,
    isHeld,
    isShown,
    markCause,
    scrollToTimelines,
    showCause,
    showFrame,
    showKind,
    showSight,
    stepFrames,
    stepHitch,
} from "./actions.js";
import { UNEXPLAINED_ROW, comparison, facts, isBusy, sides } from "./data.js";
import { changed, frameOf, hooks, idOf, panes, state } from "./state.js";
import { causeSummary, sightTitle } from "./words.js";

/** @import {Pane} from "./state.js" */

const ZOOM_STEP = 1.6;
const sightBox = /** @type {HTMLSelectElement} */ (byId("sight")),
    causeBox = /** @type {HTMLSelectElement} */ (byId("cause"));
const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;

export const isDark = () => (state.theme ? state.theme === "dark" : prefersDark);

function switchTheme() {
    state.theme = isDark() ? "light" : "dark";
    applyTheme(isDark());
    changed();
}

function selectedRow() {
    const { timeline } = panes[state.side];
    return widget.tagOf(timeline, timeline.state.selected);
}

function clearChoice() {
    const { timeline } = panes[state.side];
    if (timeline.state.selected || timeline.state.range) widget.select(timeline, 0);
    else markCause(0);
}

/** @param {number} factor */
function zoom(factor) {
    const { timeline } = panes[state.side];
    widget.zoom(timeline, factor, (timeline.state.view.start + timeline.state.view.end) / 2);
}

/** Before the timelines are made. */
export function attachControls() {
    let isShifted = false;
    hooks.onFrame = showFrame;
    hooks.keys = {
        0: fitFrames,
        1: () => showKind("worst"),
        2: () => showKind("typical"),
        h: () => stepHitch(isShifted ? -1 : 1),
        n: () => stepFrames(1),
        p: () => stepFrames(-1),
        c: () => markCause(selectedRow() || state.row),
        t: switchTheme,
        escape: clearChoice,
    };
    addEventListener("keydown", event => (isShifted = event.shiftKey), { capture: true });
    document.addEventListener("keydown", event => {
        // Outside the timelines, arrows scroll the page.
        if (!event.key.startsWith("Arrow")) widget.handleKey(panes[state.side].timeline, event);
        if (event.defaultPrevented && !["t", "escape"].includes(event.key.toLowerCase())) scrollToTimelines();
    });
    // Not when the button goes down: other details would move the rows under the pointer.
    for (const [index, id] of ["pane-a", "pane-b"].entries()) {
        const activate = () => {
            state.side = index;
            changed();
        };
        for (const type of ["pointerup", "keydown"]) byId(id).addEventListener(type, activate, { capture: true });
    }

    const buttons = {
        theme: switchTheme,
        hitch: () => stepHitch(1),
        previous: () => stepFrames(-1),
        next: () => stepFrames(1),
        "zoom-in": () => zoom(1 / ZOOM_STEP),
        "zoom-out": () => zoom(ZOOM_STEP),
        fit: fitFrames,
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
    byId("hitch").hidden = !hitches.length;

    sightBox.append(
        ...facts.sights.map(sight => Object.assign(new Option(sightTitle(sight)), { disabled: !isHeld(sight) })),
        Object.assign(new Option("Other frames"), { disabled: true }),
    );
    sightBox.addEventListener("input", () => showSight(facts.sights[sightBox.selectedIndex]));
    causeBox.append(
        new Option("No cause is outlined"),
        ...Array.from({ length: UNEXPLAINED_ROW }, (_, index) => new Option(causeSummary(index + 1).slice(0, 160))),
    );
    causeBox.addEventListener("input", () => (causeBox.selectedIndex ? showCause : markCause)(causeBox.selectedIndex));
}

/** @param {Pane} pane */
function drawCaption(pane) {
    const { number, start, end } = frameOf(pane),
        known = facts.sights.map(sight => sight.frames[pane.index]).find(at => idOf(pane, at) === pane.frame);
    const name = pane.timeline.trace.facts.summaries[0].sampled ? "Sample" : "Frame",
        title = `${pane.letter}: ${sides[pane.index].runs[pane.run].file}`,
        figures = `${name} ${formatCount(number)}: ${formatLength(end - start)}`,
        busy = isBusy && known ? `, busy ${formatLength(known.measured)}` : "";
    if (pane.caption.textContent !== title + figures + busy)
        pane.caption.replaceChildren(Object.assign(make("b", "", title), { title }), make("span", "", figures + busy));
}

function describeAbsence() {
    const lacking = panes.filter(pane => !pane.timeline.trace.causes.some(cause => cause.tag === state.row));
    if (!state.row || !lacking.length) return "";
    return `The outlined cause has no place in ${lacking.map(pane => `${pane.letter}'s`).join(" or ")} timeline.`;
}

function drawCounts() {
    const row = selectedRow(),
        counts = row && `${panes[state.side].letter}: counts in ${causeSummary(row)}.`,
        text = [counts, comparison.causes[row - 1]?.overlap_text, describeAbsence()].filter(Boolean).join(" ");
    const button = row && row !== state.row ? makeButton("Outline it", () => markCause(row)) : null;
    if (byId("counts").textContent !== text + (button?.textContent ?? ""))
        replaceKeepingFocus(byId("counts"), [text || [], button ?? []].flat(), causeBox);
}

export function drawControls() {
    const chosen = facts.sights[sightBox.selectedIndex];
    if (!chosen || !isShown(chosen)) {
        const index = facts.sights.findIndex(isShown);
        sightBox.selectedIndex = index < 0 ? facts.sights.length : index;
    }
    causeBox.selectedIndex = state.row;

    // A button that is disabled outright loses the focus.
    byId("previous").setAttribute("aria-disabled", String(!canStep(-1)));
    byId("next").setAttribute("aria-disabled", String(!canStep(1)));
    for (const pane of panes) {
        drawCaption(pane);
        byId(`details-${pane.letter.toLowerCase()}`).hidden = pane.index !== state.side;
    }
    drawCounts();
}
