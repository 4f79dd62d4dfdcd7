// Text for people about the trace.
import { counted, formatCount, formatLength, formatMoment } from "../common/format.js";
import { Flag, KIND_NAMES, Kind, OWNER_NAMES, flagWords } from "../common/kinds.js";
import { isRuntimeWork, isWait, laneOf, lengthOf } from "./search.js";
import { frameFigures } from "./trace.js";

/** @import {Trace, Track} from "./trace.js" */

/** @param {number} value @param {string} unit */
export function formatValue(value, unit) {
    return unit === "bytes" ? `${formatCount(value / 2 ** 20)} MiB` : `${formatCount(value)} ${unit}`.trim();
}

/** @param {Trace} trace @param {number} process */
export function processTitle(trace, process) {
    const { facts } = trace;
    const { pid, name } = facts.processes[process - 1];
    if (name && !pid) return name;
    return name ? `${name} (${pid})` : `pid ${pid}`;
}

/** @param {Trace} trace @param {number} module @param {number} name */
function siteTitle(trace, module, name) {
    const { text } = trace;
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

/** @param {Trace} trace @param {number} id */
function sampleFacts(trace, id) {
    const { spans, sites } = trace;
    const { owner, callerModule, callerName } = sites[spans.value[id]];
    return [
        `At ${formatMoment(spans.start[id])} ms`,
        ...(callerModule ? [`Called by ${siteTitle(trace, callerModule, callerName)}`] : []),
        OWNERS[owner],
    ];
}

/** Threads may share a name. @param {Track} track */
export function trackTitle(track) {
    return threadTag(track) ? `${track.title} (${threadTag(track)})` : track.title;
}

/** A thread's id, unless its title has it. @param {Track} track */
export function threadTag(track) {
    return !track.tid || track.title === `thread ${track.tid}` ? "" : String(track.tid);
}

/** @param {Trace} trace @param {number} id */
function objectOf(trace, id) {
    const { spans, text } = trace;
    return spans.kind[id] === Kind.STEP ? "" : text(spans.object[id]);
}

/** @param {Trace} trace @param {number} id */
function phaseOf(trace, id) {
    const { facts, spans, ranks } = trace;
    return facts.summaries[ranks.get(spans.process[id]) ?? 0].phases[spans.value[id]];
}

/** An inferred pass is known to its author by its pipeline's name. @param {string} name @param {string} detail */
function withPipeline(name, detail) {
    const pipeline = /; by "(.*?)" \(/.exec(detail);
    return pipeline ? `${pipeline[1]}: ${name}` : name;
}

/** @param {number} flags @param {number} number */
function frameTitle(flags, number) {
    if (flags & Flag.DROPPED) return `${flags & Flag.HITCH ? "Hitch in dropped" : "Dropped"} frame ${number}`;
    return `${flags & Flag.HITCH ? "Hitch in frame" : "Frame"} ${number}`;
}

/** @param {Trace} trace @param {number} id */
export function spanTitle(trace, id) {
    const { spans, sites, text } = trace;
    const kind = spans.kind[id],
        name = text(spans.name[id]) || KIND_NAMES[kind],
        object = objectOf(trace, id);
    if (kind === Kind.CPU_SAMPLE) return siteTitle(trace, spans.object[id], sites[spans.value[id]].name);
    if (kind === Kind.FRAME) return frameTitle(spans.flags[id], spans.value[id]);
    if (kind === Kind.PHASE)
        return `${phaseOf(trace, id).kind}, median ${formatLength(phaseOf(trace, id).median_ms * 1e6)}`;
    if (kind === Kind.PASS || kind === Kind.STEP) return withPipeline(name, text(spans.detail[id]));
    if (kind === Kind.RUNNING) return `CPU ${spans.value[id]}`;
    if ((kind === Kind.PACKET || kind === Kind.WORK) && object) return object;
    return isWait(trace, id) && object ? `${name}: ${object}` : name;
}

/**
 * What is written on a span. On an engine, unnamed work is known by its owner.
 * @param {Trace} trace @param {number} id
 */
export function spanLabel(trace, id) {
    const { spans } = trace;
    if (spans.kind[id] === Kind.FRAME)
        return `${formatLength(lengthOf(trace, id))}, ${spanTitle(trace, id).toLowerCase()}`;
    return spans.kind[id] === Kind.WORK && !spans.object[id] && spans.process[id] && !isRuntimeWork(trace, id)
        ? processTitle(trace, spans.process[id])
        : spanTitle(trace, id);
}

/** @param {Trace} trace @param {number} id */
function frameFacts(trace, id) {
    const { facts, spans, ranks, text } = trace;
    const { gpuBusy, isHitch, isDropped, displayed, latency, displayLatency } = frameFigures(trace, id),
        { gpuEstimated } = facts.summaries[ranks.get(spans.process[id]) ?? 0];
    return [
        gpuBusy < 0 ? "" : `GPU busy ${formatLength(gpuBusy)}${gpuEstimated ? ", estimated from its load" : ""}`,
        isDropped ? "It never reached the screen" : "",
        displayed ? `On the screen for ${formatLength(displayed)}` : "",
        latency ? `Latency ${formatLength(latency)} from Present` : "",
        displayLatency ? `Latency ${formatLength(displayLatency)} from the frame's start` : "",
        isHitch ? `What took the time: ${text(spans.detail[id])}` : "",
    ];
}

/** @param {Trace} trace @param {number} id */
function stepFacts(trace, id) {
    const { spans, tracks, causes, text } = trace;
    const track = tracks[spans.object[id] - 1];
    return [
        `Layer: ${OWNER_NAMES[causes[spans.value[id]].owner]}`,
        track ? `On ${trackTitle(track)}` : "",
        text(spans.detail[id]),
    ];
}

/** @param {Trace} trace @param {number} id */
function ownFacts(trace, id) {
    const { spans, text } = trace;
    const kind = spans.kind[id],
        object = objectOf(trace, id);
    if (kind === Kind.FRAME) return frameFacts(trace, id);
    if (kind === Kind.STEP) return stepFacts(trace, id);
    if (kind === Kind.PHASE) return [counted(phaseOf(trace, id).frames, "frame")];
    return [
        spans.value[id] && kind !== Kind.RUNNING && kind !== Kind.PASS
            ? `Fence ${object} value ${spans.value[id]}`
            : object && `${kind === Kind.MARKER ? "Provider" : "Object"}: ${object}`,
        text(spans.detail[id]),
        isRuntimeWork(trace, id) ? "The runtime adds it to the game's work" : "",
        // Of a Vulkan wait these two flags tell how well its cause is known. Its own time is measured.
        kind === Kind.FRAME
            ? ""
            : flagWords(spans.flags[id] & ~(kind === Kind.DRIVER_WAIT ? Flag.INFERRED | Flag.UNTIMED : 0)),
    ];
}

/** Lines that tell all about a span. @param {Trace} trace @param {number} id */
export function spanFacts(trace, id) {
    const { spans } = trace;
    const kind = spans.kind[id],
        length = lengthOf(trace, id),
        owner = spans.process[id] ? ` of ${processTitle(trace, spans.process[id])}` : "";
    const place = kind > Kind.CPU_SAMPLE ? "" : `, on ${trackTitle(laneOf(trace, id).track)}`,
        where = kind === Kind.FRAME ? `Of ${processTitle(trace, spans.process[id])}` : KIND_NAMES[kind] + owner + place;
    if (kind === Kind.CPU_SAMPLE) return [where, ...sampleFacts(trace, id)];
    return [
        where,
        `${length ? `${formatLength(length)} from` : "At"} ${formatMoment(spans.start[id])} ms`,
        ...ownFacts(trace, id),
    ].filter(Boolean);
}
