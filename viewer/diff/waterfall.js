// From A's time to B's, cause by cause. Its times are milliseconds.
import { byId, make, makeButton } from "../common/dom.js";
import { formatCount, ticksWithin } from "../common/format.js";
import { UNEXPLAINED_ROW, comparison, measured } from "./data.js";
import { changed, state } from "./state.js";
import { MEASURE_NAME, fromTo, makeName, margin, signed } from "./words.js";

/**
 * @import {Cause} from "./data.js"
 * @typedef {{name: HTMLElement, ms: number, interval: number[], noise: number | null, look?: string, row?: number,
 *     layer?: string, own?: string, why?: string | null}} Change
 * @typedef {Change & {from: number}} Fall
 */

const CAUSES_SHOWN = 10,
    MORE_CAUSES = 50;

/** The causes that have bars, and the others, by their rows. */
function divideRows() {
    const rows = comparison.causes.map((_, index) => index + 1),
        chief = new Set(rows.filter(row => !comparison.causes[row - 1].minor).slice(0, CAUSES_SHOWN)),
        smaller = rows.filter(row => !chief.has(row)).slice(state.more * MORE_CAUSES);
    return { shown: rows.filter(row => chief.has(row) || !(row >= smaller[0])), smaller };
}

/** @param {number[]} rows */
function makeMoreButton(rows) {
    const button = makeButton(`${formatCount(rows.length)} smaller cause${rows.length > 1 ? "s" : ""}`, () => {
        state.more++;
        fillWaterfall();
        /** @type {HTMLElement} */ (byId("waterfall").querySelector(`.link[data-row="${rows[0]}"]`)).focus();
        changed();
    });
    return make("div", "name", Object.assign(button, { id: "more", title: "Show them" }));
}

/** @param {Cause} cause @param {number} row @returns {Change} */
function changeOf(cause, row) {
    const detail = [cause.stands_out && "stands out", cause.detail].filter(Boolean).join("; ");
    return {
        name: makeName({ ...cause, detail }, row),
        look: cause.where,
        row,
        ms: cause.delta_ms,
        interval: cause.interval_ms,
        noise: cause.noise_ms,
        layer: cause.layer,
        own: fromTo(cause.own_ms),
        why: cause.overlap_text,
    };
}

function listChanges() {
    const { shown, smaller } = divideRows(),
        changes = shown.map(row => changeOf(comparison.causes[row - 1], row));
    if (smaller.length)
        changes.push({
            name: makeMoreButton(smaller),
            ms: smaller.reduce((sum, row) => sum + comparison.causes[row - 1].delta_ms, 0),
            interval: [],
            noise: null,
        });
    changes.push({
        name: makeName({ name: "Unexplained", detail: null, own_ms: null }, UNEXPLAINED_ROW),
        row: UNEXPLAINED_ROW,
        ms: comparison.unexplained_ms,
        interval: comparison.unexplained_interval_ms,
        noise: comparison.unexplained_noise_ms,
    });
    return changes;
}

/** @returns {Fall[]} */
function listFalls() {
    /** @param {"a" | "b"} side @returns {Fall} */
    const total = side => ({
        name: make("div", "name", `${side.toUpperCase()}: ${MEASURE_NAME.toLowerCase()}`),
        look: "total",
        ms: measured[side],
        interval: measured[`${side}_interval`],
        noise: measured[`${side}_noise`],
        from: 0,
    });
    let level = measured.a;
    const falls = listChanges().map(change => {
        const from = level;
        level += change.ms;
        return { ...change, from };
    });
    return [total("a"), ...falls, total("b")];
}

/** @param {Fall} fall */
const whiskerOf = fall => fall.interval.map(end => fall.from + end);

/** The axis leaves out the time that both sides share, but never so much that noise looks large. @param {Fall[]} falls */
function findAxis(falls) {
    const LEAST_RANGE = 0.05;
    const ends = falls.flatMap(fall => [fall.from + fall.ms, ...whiskerOf(fall)]),
        least = Math.min(...ends),
        most = Math.max(...ends);
    const range = Math.max(most - least, LEAST_RANGE * measured.a, 1e-6),
        low = (least + most) / 2 - 0.7 * range;
    return {
        low: low < range / 2 ? Math.min(0, ...falls.map(fall => fall.from + fall.ms)) : low,
        high: (least + most) / 2 + 0.55 * range,
    };
}

export function fillWaterfall() {
    const TICKS = 6;
    const falls = listFalls(),
        { low, high } = findAxis(falls);
    /** @param {string} look @param {number[]} ends one, or two @param {string} text */
    const mark = (look, ends, text = "") => {
        const [left, right] = ends.map(end => (100 * (Math.max(end, low) - low)) / (high - low)).sort((a, b) => a - b);
        const element = make("span", look, text);
        element.style.left = `${left}%`;
        if (ends.length > 1) element.style.width = `${right - left}%`;
        return element;
    };
    /** @param {Fall} fall @param {number} index */
    const makeFall = (fall, index) => {
        const { name, look = "", row, from, ms } = fall,
            to = from + ms,
            whisker = whiskerOf(fall);
        const isTotal = look === "total",
            shape = isTotal ? (low > 0 ? "cut" : "") : whisker[0] <= from && whisker[1] >= from ? "unclear" : "";
        const plot = make(
            "div",
            "plot",
            mark(`block ${shape} ${to < from ? "less" : ""}`, [from, to]),
            index ? mark("joint", [isTotal ? to : from]) : "",
            index < falls.length - 1 ? mark("joint after", [to]) : "",
            whisker[1] > whisker[0] ? mark("whisker", whisker) : "",
        );
        const amount = make(
            "div",
            "amount",
            isTotal ? ms.toFixed(3) : signed(ms),
            make("span", "faint", ` ${margin(fall.noise)}`),
        );
        const element = make(
            "div",
            `fall ${look} ${row ? "choosable" : ""}`,
            name,
            make("div", "whose faint", fall.layer ?? ""),
            make("div", "own faint", fall.own ?? ""),
            amount,
            plot,
            fall.why ? make("div", "why", fall.why) : "",
        );
        element.addEventListener("click", event => {
            if (row && !(/** @type {Element} */ (event.target).closest("button")) && getSelection()?.isCollapsed)
                name.querySelector("button")?.click();
        });
        return element;
    };
    const ticks = ticksWithin(low * 1e6, (high - (high - low) / 8) * 1e6, ((high - low) * 1e6) / TICKS);
    byId("waterfall").replaceChildren(
        make(
            "div",
            "fall head",
            make("div", ""),
            make("div", "whose", "Layer"),
            make("div", "own", "Its own time, A → B"),
            make("div", "amount", "Adds, ms a frame"),
            make("div", "plot", ...ticks.map(({ time, label }) => mark("tick", [time / 1e6], label))),
        ),
        ...falls.map(makeFall),
    );
}

/** Marks the chosen cause wherever it is named. */
export function drawChoice() {
    for (const link of document.querySelectorAll(".link[data-row]")) {
        const isChosen = link.getAttribute("data-row") === String(state.row);
        link.setAttribute("aria-current", String(isChosen));
        link.closest(".fall, tr")?.classList.toggle("chosen", isChosen);
    }
}
