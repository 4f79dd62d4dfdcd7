// How one span looks.
import { CALL_COLOUR, INK, LETTER_WIDTH, hatch, nameColour, paintText, theme } from "../common/canvas.js";
import { Code, Flag, Kind } from "../common/kinds.js";
import { isRuntimeWork, isWait } from "./search.js";
import { spanLabel } from "./words.js";

/** @import {Trace} from "./trace.js" */

/** Mostly Okabe and Ito's colours, which stay apart for colour-blind people. */
const PROCESS_COLOURS = ["#56b4e9", "#e69f00", "#2fb58f", "#cc79a7", "#f0e442", "#9ccc65", "#8f9ff0", "#b5b5b5"];

/** By whose code it is, as in `Code`. Vulkan's calls are the driver's. */
const CODE_COLOURS = ["#c8c8c8", "#3f9be0", "#f0a030", "#b98af0", "#7f8c8d", "#f06ea9", "#a8c256"];

/** By layer, as in `OWNER_NAMES`. */
export const OWNER_COLOURS = [...CODE_COLOURS.slice(0, Code.LIBRARY), "#2fb58f", "#e6d84a"];

/** No process has this, or the hitches' colour. */
const FRAME_COLOUR = "#8fb0cc",
    HITCH_COLOUR = "#f2603d";
export const DROPPED_COLOUR = "#7b2fbe";

/** @param {Trace} trace @param {number} process */
export function processColour(trace, process) {
    const { ranks } = trace;
    return PROCESS_COLOURS[Math.min(ranks.get(process) ?? Infinity, PROCESS_COLOURS.length - 1)];
}

/** @param {Trace} trace @param {number} id */
export function spanColour(trace, id) {
    const { spans, sites, causes, text } = trace;
    const kind = spans.kind[id];
    if (kind === Kind.FRAME) return spans.flags[id] & Flag.HITCH ? HITCH_COLOUR : FRAME_COLOUR;
    if (kind === Kind.STEP) return OWNER_COLOURS[causes[spans.value[id]].owner];
    if (isWait(trace, id) || kind === Kind.PHASE) return theme.wait;
    if (kind === Kind.MARKER || kind === Kind.PASS) return nameColour(text(spans.name[id]));
    if (kind === Kind.VSYNC) return theme.vsync;
    if (kind === Kind.CPU_SAMPLE) return CODE_COLOURS[sites[spans.value[id]].owner];
    if (kind === Kind.DRIVER_CALL || kind === Kind.DRIVER_WAIT) return CODE_COLOURS[Code.DRIVER];
    if (isRuntimeWork(trace, id)) return CODE_COLOURS[Code.RUNTIME];
    if (kind === Kind.BLOCKED || kind === Kind.OFF_CPU || kind === Kind.COMPILE) return theme.alarm;
    if (kind === Kind.CALL || kind === Kind.RECORD || kind === Kind.SIGNAL || kind === Kind.QUEUE_SIGNAL)
        return CALL_COLOUR;
    return processColour(trace, spans.process[id]);
}

/**
 * @param {Trace} trace @param {CanvasRenderingContext2D} pen @param {number} id
 * @param {number} x @param {number} y @param {number} width @param {number} height
 * @param {boolean} pale it is queued, and not yet executing
 */
export function paintSpan(trace, pen, id, x, y, width, height, pale) {
    const { spans } = trace;
    const kind = spans.kind[id],
        flags = spans.flags[id] & ~(kind === Kind.DRIVER_WAIT ? Flag.INFERRED : 0),
        waits = isWait(trace, id);
    const presents =
        kind === Kind.PRESENT ||
        kind === Kind.QUEUE_PRESENT ||
        (kind === Kind.WORK && spans.kind[spans.origin[id]] === Kind.QUEUE_PRESENT);

    pen.globalAlpha = pale ? 0.35 : flags & Flag.INCOMPLETE ? 0.55 : 1;
    pen.fillStyle = spanColour(trace, id);
    pen.fillRect(x, y, width > 3 ? width - 0.5 : width, height - 1);
    if (presents && width > 2) {
        pen.fillStyle = hatch(pen, "#0007", true);
        pen.fillRect(x, y, width, height - 1);
    }
    pen.globalAlpha = 1;
    if (kind === Kind.DRIVER_WAIT || (waits && kind !== Kind.BLOCKED && kind !== Kind.OFF_CPU && kind !== Kind.SLEEP)) {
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
        const label = spanLabel(trace, id);
        pen.fillStyle = spanColour(trace, id);
        if (presents) pen.fillRect(x + 2, y + 2, Math.min(label.length * LETTER_WIDTH + 2, width - 8), height - 5);
        pen.fillStyle = waits || kind === Kind.PHASE ? theme.text : INK;
        paintText(pen, label, x + 3, y + height / 2, width - 5);
    }
}
