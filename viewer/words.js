// Text for people about the trace.
import { formatCount, formatLength, formatMoment } from "./common/format.js";
import { Flag, KIND_NAMES, Kind, flagWords } from "./common/kinds.js";
import { isRuntimeWork, isWait, laneOf } from "./search.js";
import { facts, sites, spans, text } from "./trace.js";

/** @param {number} value @param {string} unit */
export function formatValue(value, unit) {
    return unit === "bytes" ? `${formatCount(value / 2 ** 20)} MiB` : `${formatCount(value)} ${unit}`.trim();
}

/** @param {number} process */
export function processTitle(process) {
    const { pid, name } = facts.processes[process - 1];
    return name ? `${name} (${pid})` : `pid ${pid}`;
}

/** @param {number} module @param {number} name */
function siteTitle(module, name) {
    return name ? `${text(name)} in ${text(module)}` : text(module);
}

/** As in `Code`. */
const OWNERS = [
    "Whose code it is is not known",
    "The game's code",
    "The runtime's code",
    "The driver's code",
    "The system's code",
    "The recorder's code",
    "A library's code, whose caller is not known",
];

/** @param {number} id */
function sampleFacts(id) {
    const { owner, callerModule, callerName } = sites[spans.value[id]];
    return [
        `At ${formatMoment(spans.start[id])} ms`,
        ...(callerModule ? [`Called by ${siteTitle(callerModule, callerName)}`] : []),
        OWNERS[owner],
    ];
}

/** @param {number} id */
export function spanTitle(id) {
    const kind = spans.kind[id],
        name = text(spans.name[id]) || KIND_NAMES[kind],
        object = text(spans.object[id]);
    if (kind === Kind.CPU_SAMPLE) return siteTitle(spans.object[id], sites[spans.value[id]].name);
    if (kind === Kind.RUNNING) return `CPU ${spans.value[id]}`;
    if ((kind === Kind.PACKET || kind === Kind.WORK) && object) return object;
    return isWait(id) && object ? `${name}: ${object}` : name;
}

/** Lines that tell all about a span. @param {number} id */
export function spanFacts(id) {
    const kind = spans.kind[id],
        length = spans.end[id] - spans.start[id],
        object = text(spans.object[id]);
    const owner = spans.process[id] ? ` of ${processTitle(spans.process[id])}` : "";
    const hasFence = spans.value[id] && kind !== Kind.RUNNING;
    const where = `${KIND_NAMES[kind]}${owner}, on ${laneOf(id).track.title}`;
    if (kind === Kind.CPU_SAMPLE) return [where, ...sampleFacts(id)];
    return [
        where,
        `${length ? `${formatLength(length)} from` : "At"} ${formatMoment(spans.start[id])} ms`,
        hasFence
            ? `Fence ${object} value ${spans.value[id]}`
            : object && `${kind === Kind.MARKER ? "Provider" : "Object"}: ${object}`,
        text(spans.detail[id]),
        isRuntimeWork(id) ? "The runtime adds it to the game's work" : "",
        // Of a Vulkan wait these two flags tell how well its cause is known. Its own time is measured.
        flagWords(spans.flags[id] & ~(kind === Kind.DRIVER_WAIT ? Flag.INFERRED | Flag.UNTIMED : 0)),
    ].filter(Boolean);
}
