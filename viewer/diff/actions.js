// What the user can do to both timelines at once, whichever key, click or table asks for it.
import { byId } from "../common/dom.js";
import * as widget from "../timeline/main.js";
import { causeOf, touches } from "../timeline/search.js";
import { comparison, facts, isPaired, sides } from "./data.js";
import { changed, frameAt, frameOf, idOf, panes, setFrame, setRun, state } from "./state.js";

/** @import {Sight} from "./data.js" @import {Pane} from "./state.js" */

export function scrollToTimelines() {
    byId("timelines").scrollIntoView();
}

/** Takes the keyboard along, from a button that is then out of view. */
export function goToTimelines() {
    scrollToTimelines();
    panes[state.side].timeline.parts.scroller.focus({ preventScroll: true });
}

/** The frames, and most of the next ones, in which the GPU does their work. */
export function fitFrames() {
    const length = Math.max(...panes.map(frameOf).map(frame => frame.end - frame.start)),
        { timeline } = panes[0];
    widget.setView(timeline, timeline.origin - 0.1 * length, timeline.origin + 1.9 * length);
}

/** @param {Sight} sight */
export function isHeld(sight) {
    return sight.frames.every(({ run }, side) => sides[side].runs[run].heldFrames);
}

/** @param {Sight} sight */
export function isShown(sight) {
    return panes.every(pane => idOf(pane, sight.frames[pane.index]) === pane.frame);
}

/** A hitch is selected, which explains it. @param {Sight | undefined} sight */
export function showSight(sight) {
    if (!sight || !isHeld(sight)) return;
    for (const pane of panes) {
        const frame = sight.frames[pane.index],
            isHitch = sight.kind === "hitch" && sight.side === pane.index;
        setRun(pane, frame.run);
        setFrame(pane, idOf(pane, frame));
        widget.select(pane.timeline, isHitch ? pane.frame : 0);
        widget.highlight(pane.timeline, state.row ? [state.row] : []);
    }
    state.side = panes[sight.side]?.index ?? state.side;
    fitFrames();
}

/** Of paired replays B's, and A's if that is shown already. @param {string} kind */
export function showKind(kind) {
    const alike = facts.sights.filter(sight => sight.kind === kind);
    showSight(alike.findLast(sight => !isShown(sight)) ?? alike[0]);
}

export const hitches = facts.sights.filter(sight => sight.kind === "hitch");

/** Through those of all runs, B's first. @param {number} step */
export function stepHitch(step) {
    const held = hitches.filter(isHeld).sort((a, b) => b.side - a.side),
        at = step > 0 ? held.findLastIndex(isShown) : held.findIndex(isShown);
    showSight(held.at(at < 0 ? Math.min(step, 0) : (at + step) % held.length));
}

/** A paired side follows. @param {Pane} pane @param {number} id */
function moveTo(pane, id) {
    const other = panes[1 - pane.index];
    setFrame(pane, id);
    const twin = isPaired && widget.frameNumbered(other.timeline, frameOf(pane).number);
    if (twin) setFrame(other, twin);
}

/** @param {Pane} pane @param {number} id */
export function showFrame(pane, id) {
    state.side = pane.index;
    moveTo(pane, id);
    widget.select(pane.timeline, id);
    fitFrames();
}

/** @param {Pane} pane @param {number} step */
function hasNeighbour(pane, step) {
    const { first, end } = pane.timeline.trace.runs[0].frames;
    return pane.frame + step >= first && pane.frame + step < end;
}

/** @param {number} step */
export function canStep(step) {
    return panes[isPaired ? "every" : "some"](pane => hasNeighbour(pane, step));
}

/** @param {number} step */
export function stepFrames(step) {
    for (const pane of canStep(step) ? panes.filter(each => hasNeighbour(each, step)) : []) {
        setFrame(pane, pane.frame + step);
        widget.select(pane.timeline, 0);
    }
}

/** Only outlines it. @param {number} row or 0 for none */
export function markCause(row) {
    state.row = row;
    for (const { timeline } of panes) widget.highlight(timeline, row ? [row] : []);
    changed();
}

/** Brings it into view on both sides, and selects it on the side that spends more in it. @param {number} row */
export function showCause(row) {
    const cause = comparison.causes[row - 1],
        leader = panes[Number((cause?.own_ms?.delta ?? cause?.delta_ms ?? comparison.unexplained_ms) >= 0)];
    markCause(row);
    fitFrames();
    for (const pane of isPaired ? [leader] : panes) {
        const { trace, state: own } = pane.timeline,
            step = widget.findHighlight(pane.timeline, frameOf(pane));
        if (step && !touches(trace, step, own.view)) moveTo(pane, frameAt(pane, trace.spans.start[step]));
    }
    fitFrames();
    const steps = panes.map(pane => {
        const { timeline } = pane,
            step = widget.findHighlight(timeline, frameOf(pane));
        return step && touches(timeline.trace, step, timeline.state.view) ? step : 0;
    });
    for (const pane of panes) widget.select(pane.timeline, pane === leader ? steps[pane.index] : 0);
    state.side = leader.index;

    // The details take their height from both timelines.
    widget.drawNow(leader.timeline);
    for (const { timeline, index } of panes.filter(pane => steps[pane.index])) {
        widget.revealRows(timeline, [causeOf(timeline.trace, steps[index]) || steps[index]]);
        widget.changed(timeline);
    }
}
