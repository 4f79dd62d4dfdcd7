// Canvases and colours.

/** Paul Tol's light colours, which stay apart for colour-blind people. */
const NAME_COLOURS = ["#77aadd", "#ee8866", "#eedd88", "#ffaabb", "#99ddff", "#44bb99", "#bbcc33", "#c9b3e6"];
export const CALL_COLOUR = "#b9c6d6",
    INK = "#101215";
const FONT = "11px system-ui, sans-serif";
export const LETTER_WIDTH = 6;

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
    gpu: "",
    cpu: "",
    idle: "",
};
/** @type {boolean | undefined} */
let appliedDark;

/** @param {boolean} dark */
export function applyTheme(dark) {
    if (appliedDark === dark) return;
    document.documentElement.classList.toggle("dark", (appliedDark = dark));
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

/** @type {Map<string, string>} */
const nameColours = new Map();

/** Numbers in a name do not change its colour. @param {string} name */
export function nameColour(name) {
    let colour = nameColours.get(name);
    if (!colour) {
        const hash = [...name.replace(/\d+/g, "")].reduce(
            (sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 65521,
            7,
        );
        nameColours.set(name, (colour = NAME_COLOURS[hash % NAME_COLOURS.length]));
    }
    return colour;
}

/** Writes as much of a text as fits. @param {CanvasRenderingContext2D} pen @param {string} words @param {number} x @param {number} y @param {number} width */
export function paintText(pen, words, x, y, width) {
    const letters = Math.floor(width / LETTER_WIDTH);
    if (letters >= 3) pen.fillText(words.length > letters ? `${words.slice(0, letters - 1)}…` : words, x, y, width);
}
