// Canvases, colours, and how one span looks.
import { isWait } from "./search.js";
import { state } from "./state.js";
import { Flag, Kind, facts, spans, text } from "./trace.js";
import { processTitle, spanTitle } from "./words.js";

/** Okabe and Ito's colours, and Paul Tol's light ones: both stay apart for colour-blind people. */
const PROCESS_COLOURS = ["#56b4e9", "#e69f00", "#2fb58f", "#cc79a7", "#f0e442", "#f07c2e", "#8f9ff0", "#b5b5b5"];
const NAME_COLOURS = ["#77aadd", "#ee8866", "#eedd88", "#ffaabb", "#99ddff", "#44bb99", "#bbcc33", "#c9b3e6"];
const CALL_COLOUR = "#b9c6d6",
    INK = "#101215";
export const FONT = "11px system-ui, sans-serif";
const LETTER_WIDTH = 6;

export const theme = {
    back: "",
    panel: "",
    line: "",
    text: "",
    faint: "",
    accent: "",
    alarm: "",
    wait: "",
    vsync: "",
    mark: "",
};
/** @type {boolean | undefined} */
let appliedDark;

export function applyTheme() {
    if (appliedDark === state.dark) return;
    document.documentElement.classList.toggle("dark", (appliedDark = state.dark));
    const style = getComputedStyle(document.documentElement);
    Object.assign(
        theme,
        Object.fromEntries(Object.keys(theme).map(key => [key, style.getPropertyValue(`--${key}`).trim()])),
    );
}

/** Clears a canvas, and gives it as many pixels as the display has there. @param {HTMLElement} element */
export function beginPainting(element) {
    const canvas = /** @type {HTMLCanvasElement} */ (element),
        width = canvas.clientWidth,
        height = canvas.clientHeight;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    if (canvas.width !== Math.round(width * devicePixelRatio)) canvas.width = Math.round(width * devicePixelRatio);
    if (canvas.height !== Math.round(height * devicePixelRatio)) canvas.height = Math.round(height * devicePixelRatio);
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.font = FONT;
    pen.textBaseline = "middle";
    pen.fillStyle = theme.back;
    pen.fillRect(0, 0, width, height);
    return { pen, width, height };
}

/** @type {Map<string, CanvasPattern | string>} */
const hatches = new Map();

/** @param {CanvasRenderingContext2D} pen @param {string} colour @param {boolean} crossed */
export function hatch(pen, colour, crossed) {
    const SIZE = 8,
        key = `${colour}${crossed}`;
    let pattern = hatches.get(key);
    if (!pattern) {
        const tile = Object.assign(document.createElement("canvas"), { width: SIZE, height: SIZE });
        const tilePen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
        tilePen.strokeStyle = colour;
        tilePen.stroke(new Path2D(`M0 ${SIZE}L${SIZE} 0${crossed ? `M0 0L${SIZE} ${SIZE}` : ""}`));
        hatches.set(key, (pattern = pen.createPattern(tile, "repeat") ?? colour));
    }
    return pattern;
}

const processRanks = new Map(facts.summaries.map((summary, rank) => [summary.process, rank]));

/** @param {number} process */
export function processColour(process) {
    return PROCESS_COLOURS[Math.min(processRanks.get(process) ?? Infinity, PROCESS_COLOURS.length - 1)];
}

/** @type {Map<number, string>} */
const nameColours = new Map();

/** Numbers in a name do not change its colour. @param {number} name */
function nameColour(name) {
    let colour = nameColours.get(name);
    if (!colour) {
        const hash = [...text(name).replace(/\d+/g, "")].reduce(
            (sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 65521,
            7,
        );
        nameColours.set(name, (colour = NAME_COLOURS[hash % NAME_COLOURS.length]));
    }
    return colour;
}

/** @param {number} id */
export function spanColour(id) {
    const kind = spans.kind[id];
    if (isWait(id)) return theme.wait;
    if (kind === Kind.MARKER || kind === Kind.PASS) return nameColour(spans.name[id]);
    if (kind === Kind.VSYNC) return theme.vsync;
    if (kind === Kind.BLOCKED || kind === Kind.COMPILE) return theme.alarm;
    if (kind === Kind.CALL || kind === Kind.RECORD || kind === Kind.SIGNAL || kind === Kind.QUEUE_SIGNAL)
        return CALL_COLOUR;
    return processColour(spans.process[id]);
}

/** Writes as much of a text as fits. @param {CanvasRenderingContext2D} pen @param {string} words @param {number} x @param {number} y @param {number} room */
export function paintText(pen, words, x, y, room) {
    const letters = Math.floor(room / LETTER_WIDTH);
    if (letters >= 3) pen.fillText(words.length > letters ? `${words.slice(0, letters - 1)}…` : words, x, y, room);
}

/**
 * @param {CanvasRenderingContext2D} pen @param {number} id
 * @param {number} x @param {number} y @param {number} width @param {number} height
 * @param {boolean} pale it is queued, and not yet executing
 */
export function paintSpan(pen, id, x, y, width, height, pale) {
    const kind = spans.kind[id],
        flags = spans.flags[id],
        waits = isWait(id);
    const presents =
        kind === Kind.PRESENT ||
        kind === Kind.QUEUE_PRESENT ||
        (kind === Kind.WORK && spans.kind[spans.origin[id]] === Kind.QUEUE_PRESENT);

    pen.globalAlpha = pale ? 0.35 : flags & Flag.INCOMPLETE ? 0.55 : 1;
    pen.fillStyle = spanColour(id);
    pen.fillRect(x, y, width > 3 ? width - 0.5 : width, height - 1);
    if (presents && width > 2) {
        pen.fillStyle = hatch(pen, "#0007", true);
        pen.fillRect(x, y, width, height - 1);
    }
    pen.globalAlpha = 1;
    if (waits && kind !== Kind.BLOCKED && kind !== Kind.SLEEP) {
        pen.fillStyle = theme.alarm;
        pen.fillRect(x, y + height - 2.5, width, 1.5);
    }
    if (flags & (Flag.INFERRED | Flag.INCOMPLETE) && width > 8 && !pale) {
        pen.strokeStyle = theme.faint;
        pen.setLineDash(flags & Flag.INCOMPLETE ? [1, 2] : [4, 3]);
        pen.strokeRect(x + 0.5, y + 0.5, width - 1.5, height - 2);
        pen.setLineDash([]);
    }
    if (height > 12 && width > 24 && !pale) {
        const label = spanLabel(id);
        pen.fillStyle = spanColour(id);
        if (presents) pen.fillRect(x + 2, y + 2, Math.min(label.length * LETTER_WIDTH + 2, width - 8), height - 5);
        pen.fillStyle = waits ? theme.text : INK;
        paintText(pen, label, x + 3, y + height / 2, width - 5);
    }
}

/** On an engine, unnamed work is known by its owner. @param {number} id */
function spanLabel(id) {
    return spans.kind[id] === Kind.WORK && !spans.object[id] && spans.process[id]
        ? processTitle(spans.process[id])
        : spanTitle(id);
}
