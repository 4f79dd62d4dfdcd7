// What the user has chosen, and its copy in the address's fragment.
import { UNEXPLAINED_ROW, facts, isPaired, sides } from "./data.js";

/** @import {Box, Frame, Side} from "./data.js" @import {Lane} from "./layout.js" */

const LEAST_VIEW = 200;

export const state = {
    /** Each side's frame, whose start is the time 0 of the view. */
    frames: sides.map(side => side.frames[0]),
    view: { start: 0, end: 1 },
    /** The chosen cause, as a look's `row`; or 0. */
    row: 0,
    /** @type {{lane: Lane, box: Box} | null} */
    selected: null,
    dark: matchMedia("(prefers-color-scheme: dark)").matches,
};

/** @type {(() => void)[]} */
export const listeners = [];
let drawPending = false,
    saveTimer = 0;

export function drawNow() {
    drawPending = false;
    for (const listener of listeners) listener();
}

function saveFragment() {
    const frames = state.frames.map(frame => frame.number),
        view = [state.view.start, state.view.end].map(Math.round);
    history.replaceState(null, "", `#frames=${frames}&ns=${view}&cause=${state.row}`);
}

export function changed() {
    const SAVE_DELAY_MS = 150;
    if (!drawPending) requestAnimationFrame(drawNow);
    drawPending = true;
    clearTimeout(saveTimer);
    saveTimer = setTimeout(saveFragment, SAVE_DELAY_MS);
}

/** Shows this stretch of time, as far as either side's excerpt reaches. @param {number} start @param {number} end */
export function setView(start, end) {
    const reaches = sides.map(side => {
        const frame = state.frames[side.index],
            stretch = side.stretches.find(candidate => candidate.end >= frame.end) ?? frame;
        return { start: stretch.start - frame.start, end: stretch.end - frame.start };
    });
    const low = Math.min(...reaches.map(reach => reach.start)),
        high = Math.max(...reaches.map(reach => reach.end));
    const length = Math.max(Math.min(end - start, 1.5 * (high - low)), LEAST_VIEW);
    start = Math.max(low - length / 4, Math.min((start + end - length) / 2, high + length / 4 - length));
    state.view = { start, end: start + length };
    changed();
}

/** The frames, and most of the next ones, in which the GPU does their work. */
export function fitFrames() {
    const length = Math.max(...state.frames.map(frame => Math.max(frame.end - frame.start, frame.measured)));
    setView(-0.1 * length, 1.9 * length);
}

const framesByNumber = sides.map(side => new Map(side.frames.map(frame => [frame.number, frame])));

/** @param {Side} side @param {number} number */
export function frameNumbered(side, number) {
    return framesByNumber[side.index].get(number);
}

/** False if the page does not hold them all. @param {(Frame | undefined)[]} frames */
function setFrames(frames) {
    if (!frames.every(frame => frame !== undefined)) return false;
    Object.assign(state, { frames, selected: null });
    return true;
}

/** @param {number[]} numbers of each side's frame */
export function showFrames(numbers) {
    const found = setFrames(sides.map(side => frameNumbered(side, numbers[side.index])));
    if (found) fitFrames();
    return found;
}

/** Each side's next frame on the page in that direction; paired ones stay twins. @param {number} step */
export function neighbours(step) {
    const onward = sides.map(side => {
        const at = side.frames.indexOf(state.frames[side.index]);
        return step > 0 ? side.frames.slice(at + 1) : side.frames.slice(0, at).reverse();
    });
    if (!isPaired)
        return onward.some(list => list.length) ? onward.map((list, side) => list[0] ?? state.frames[side]) : null;
    const twin = onward[0].find(frame => frameNumbered(sides[1], frame.number));
    return twin ? sides.map(side => frameNumbered(side, twin.number)) : null;
}

/** @param {number} step */
export function stepFrames(step) {
    const frames = neighbours(step);
    if (frames && setFrames(frames)) setView(state.view.start, state.view.end);
}

/** Choosing the chosen cause again clears it. @param {number} row */
export function chooseCause(row) {
    state.row = state.row === row ? 0 : row;
    changed();
}

/** Whatever the fragment names that this page lacks is skipped. */
export function readFragment() {
    const parts = new URLSearchParams(location.hash.slice(1));
    /** @param {string} key */
    const numbers = key => parts.get(key)?.split(",").map(Number) ?? [];
    const [row] = numbers("cause"),
        [start, end] = numbers("ns");
    state.row = Number.isInteger(row) && row > 0 && row <= UNEXPLAINED_ROW ? row : 0;
    if (!showFrames(numbers("frames"))) showFrames(facts.sights[0].numbers);
    else if (Number.isFinite(end - start) && end > start) setView(start, end);
}
