// The order and the heights of the rows: the chosen frames, displays and GPU engines on top, then each process.
import { compareTitles } from "../common/format.js";
import { Kind, Layer, TrackKind } from "../common/kinds.js";
import { laneOf } from "./search.js";
import { processTitle, threadTag, trackTitle } from "./words.js";

/**
 * @import {Timeline} from "./main.js"
 * @import {Lane, Trace, Track} from "./trace.js"
 */

/**
 * @typedef {{lanes: Lane[], top: number, height: number, stacked: boolean}} Band one lane, or a whole queue's
 * @typedef {{key: string, title: string, tag: string, process: number, track: Track | null, group: string,
 *     folded: boolean, pinned: boolean, top: number, height: number, bands: Band[]}} Row a track, or with none a
 *     group's heading. Its `tag` is an id, which is never cut off
 * @typedef {{signature: string, rows: Row[], rowOf: Map<Track, Row>, pinnedHeight: number, height: number}} Layout
 * @typedef {{key: string, title: string, tag: string, process: number, tracks: Track[], startsFolded: boolean}} Group
 */

export const LABEL_WIDTH = 236,
    RULER_HEIGHT = 22,
    LANE_HEIGHT = 17,
    LEVEL_HEIGHT = 7,
    LEVEL_LIMIT = 8;
const HEADING_HEIGHT = 19,
    COUNTER_HEIGHT = 34,
    SCHEDULE_HEIGHT = 6,
    SAMPLES_HEIGHT = 8,
    PHASES_HEIGHT = 14,
    ENGINE_LEVELS = 4,
    FEW_PROCESSES = 3,
    LANES_SHOWN = 16;

/** @param {Track} track */
const isScheduleOnly = track =>
    track.kind === TrackKind.THREAD &&
    track.lanes.every(
        lane =>
            lane.layer === Layer.SCHEDULE ||
            lane.layer === Layer.CPU_SAMPLES ||
            (lane.layer === Layer.ACTIVITY && track.lanes.some(other => other.layer === Layer.SCHEDULE)),
    );

/**
 * The game's own threads come first, then those with calls, then those that are only seen to run.
 * @param {Trace} trace @param {Track} track
 */
function threadRank(trace, track) {
    const { spans } = trace;
    const calls = track.lanes.filter(lane => lane.layer === Layer.ACTIVITY);
    if (!isScheduleOnly(track) || calls.some(lane => spans.kind.subarray(lane.first, lane.end).includes(Kind.PRESENT)))
        return 0;
    return calls.length ? 1 : 2;
}

/** @type {number[]} */
const TRACK_ORDER = [
    TrackKind.FRAMES,
    TrackKind.PATH,
    TrackKind.LOG,
    TrackKind.DISPLAY,
    TrackKind.ENGINE,
    TrackKind.QUEUE,
    TrackKind.THREAD,
    TrackKind.COUNTER,
];

/** @param {Trace} trace @returns {Group[]} */
export function makeGroups(trace) {
    const { facts, tracks, ranks } = trace;
    const places = tracks.map(track => 3 * TRACK_ORDER.indexOf(track.kind) + threadRank(trace, track));
    const isAlone = facts.summaries.filter(summary => summary.frames).length < 2;
    /** @type {Map<number, Track[]>} */
    const members = new Map([0, ...ranks.keys(), -1].map(group => [group, []]));

    for (const track of tracks.filter(each => each.lanes.length || each.times.length)) {
        // Of several processes' own engines, each goes with its process.
        const onTop =
            !track.process || (isAlone && (track.kind === TrackKind.ENGINE || track.kind === TrackKind.DISPLAY));
        const isMinor =
            !ranks.has(track.process) && (track.kind === TrackKind.THREAD || track.kind === TrackKind.COUNTER);
        const group = onTop && track.kind !== TrackKind.THREAD ? 0 : isMinor || !track.process ? -1 : track.process;
        if (!members.get(group)?.push(track)) members.set(group, [track]);
    }
    return [...members]
        .filter(([, list]) => list.length)
        .map(([process, list]) => ({
            key: `p${process}`,
            process: Math.max(process, 0),
            tracks: list.sort((a, b) => places[a.id] - places[b.id] || compareTitles(a.title, b.title)),
            ...(process > 0
                ? processLabel(trace, process)
                : { title: process ? "Other processes" : "GPU and display", tag: "" }),
            startsFolded: process < 0 || (process > 0 && ranks.size > FEW_PROCESSES),
        }));
}

/** @param {Trace} trace @param {number} process */
export function processLabel(trace, process) {
    const { facts } = trace;
    const { name, pid } = facts.processes[process - 1];
    return name ? { title: name, tag: pid ? `pid ${pid}` : "" } : { title: `pid ${pid}`, tag: "" };
}

/** Whether any of the lane's work came from a packet. @param {Trace} trace @param {Lane} lane */
function isQueued(trace, lane) {
    const { spans } = trace;
    return spans.origin.subarray(lane.first, lane.end).some(Boolean);
}

/** @param {Trace} trace @param {Track} track @param {boolean} folded */
function makeBands(trace, track, folded) {
    /** @type {Band[]} */
    const bands = [];
    let top = 1;
    /** @param {Lane[]} lanes @param {number} height @param {boolean} stacked */
    const add = (lanes, height, stacked) => {
        bands.push({ lanes, top, height, stacked });
        top += height;
    };
    /** @param {number} layer */
    const inLayer = layer => track.lanes.filter(lane => lane.layer === layer);
    const activity = inLayer(Layer.ACTIVITY),
        isQueue = track.kind !== TrackKind.THREAD && activity.length > 0;

    if (folded || track.kind === TrackKind.PATH) {
        const lanes = activity.length
            ? activity
            : inLayer(track.kind === TrackKind.FRAMES ? Layer.FRAMES : track.lanes[0]?.layer);
        if (lanes.length) add(lanes, LANE_HEIGHT, false);
        return bands;
    }
    for (const lane of inLayer(Layer.PHASES)) add([lane], PHASES_HEIGHT, false);
    for (const lane of inLayer(Layer.FRAMES)) add([lane], LANE_HEIGHT, false);
    if (isQueue) {
        // An engine shows what is queued for it, if the trace has packets.
        const ofEngine = isQueued(trace, activity[0]) ? ENGINE_LEVELS : 1,
            levels = track.kind === TrackKind.ENGINE ? ofEngine : Math.min(activity.length, LEVEL_LIMIT);
        add(activity, LANE_HEIGHT + (levels - 1) * LEVEL_HEIGHT, true);
    }
    for (const layer of [Layer.MARKS, Layer.INSTANTS, Layer.ACTIVITY, Layer.SCHEDULE]) {
        const lanes = isQueue && layer === Layer.ACTIVITY ? [] : inLayer(layer),
            height = layer === Layer.SCHEDULE && track.lanes.length > 1 ? SCHEDULE_HEIGHT : LANE_HEIGHT;
        // The last band takes all that lie deeper.
        for (let depth = 0; depth < Math.min(lanes.length, LANES_SHOWN); depth++)
            add(lanes.slice(depth, depth + 1 < LANES_SHOWN ? depth + 1 : undefined), height, false);
    }
    for (const lane of inLayer(Layer.CPU_SAMPLES)) add([lane], SAMPLES_HEIGHT, false);
    return bands;
}

/**
 * The chosen process's frames and path stay on top, whatever is folded or filtered.
 * @param {Timeline} timeline @param {Track} track
 */
function isChosenRun(timeline, track) {
    const { state } = timeline,
        { facts } = timeline.trace;
    return track.kind >= TrackKind.FRAMES && track.process === facts.summaries[state.summary].process;
}

/** @param {Timeline} timeline @param {Track} track @param {Group} group @returns {Row} */
function makeRow(timeline, track, group) {
    const { trace, state } = timeline,
        { facts } = trace;
    const key = `t${track.id}`,
        folded = state.toggled.has(key),
        bands = makeBands(trace, track, folded),
        last = bands.at(-1);
    const pinned = state.pinned.has(key) !== isChosenRun(timeline, track),
        isAway = track.process && (pinned || !group.process) && (group.startsFolded || facts.summaries.length > 1);
    let title =
            track.kind === TrackKind.ENGINE && track.process && track.title !== "GPU"
                ? `GPU: ${track.title}`
                : track.title,
        tag = threadTag(track);
    if (track.kind === TrackKind.PATH) title = timeline.options.pathTitle ?? title;
    if (isAway) {
        const { name, pid } = facts.processes[track.process - 1];
        title = name && !isChosenRun(timeline, track) ? `${title}, ${name}` : title;
        tag = [`pid ${pid}`, tag].filter(Boolean).join(", ");
    }
    const height = Math.max(last ? last.top + last.height + 2 : folded ? 0 : COUNTER_HEIGHT, HEADING_HEIGHT);
    return { key, title, tag, process: track.process, track, group: group.key, folded, pinned, top: 0, height, bands };
}

/**
 * Every word must be in the track's title, its thread's id, or its process's name or id.
 * @param {Trace} trace @param {Track} track @param {string[]} words
 */
function passesFilter(trace, track, words) {
    const process = track.process ? `${processTitle(trace, track.process)} pid` : "";
    const known = `${track.kind === TrackKind.ENGINE ? "GPU:" : ""} ${trackTitle(track)} ${process}`.toLowerCase();
    return words.every(word => known.includes(word));
}

/**
 * A filter unfolds the groups in which it finds something.
 * @param {Timeline} timeline @param {Group} group @param {string[]} words @returns {Row[]}
 */
function rowsOfGroup(timeline, group, words) {
    const { trace, state } = timeline;
    const isChosen = group.process === trace.facts.summaries[state.summary]?.process;
    const folded = (group.startsFolded && !isChosen && !words.length) !== state.toggled.has(group.key);
    const heading = {
        ...group,
        track: null,
        group: group.key,
        folded,
        pinned: false,
        top: 0,
        height: HEADING_HEIGHT,
        bands: /** @type {Band[]} */ ([]),
    };
    /** @param {Track} track */
    const isPinned = track => state.pinned.has(`t${track.id}`) !== isChosenRun(timeline, track);
    const found = group.tracks.filter(
        track =>
            !isPinned(track) &&
            (track.kind !== TrackKind.PATH || isChosenRun(timeline, track)) &&
            (!words.length || passesFilter(trace, track, words)),
    );
    const rows = [...group.tracks.filter(isPinned), ...(folded ? [] : found)].map(track =>
        makeRow(timeline, track, group),
    );
    // A folded process still shows its frames.
    const frames = found.find(track => folded && track.kind === TrackKind.FRAMES);
    if (frames) heading.bands = makeBands(trace, frames, true);
    return found.length ? [heading, ...rows] : rows;
}

/**
 * Pinned rows come first, and the chosen process before the others. A row's `top` is before any scrolling.
 * @param {Timeline} timeline @returns {Layout}
 */
export function currentLayout(timeline) {
    const { state } = timeline,
        { facts } = timeline.trace;
    const signature = `${[...state.toggled]}|${[...state.pinned]}|${state.summary}|${state.filter}`;
    if (timeline.layout?.signature === signature) return timeline.layout;

    const words = state.filter.toLowerCase().split(" ").filter(Boolean),
        first = ["p0", `p${facts.summaries[state.summary]?.process}`];
    /** @param {Row} row */
    const place = row =>
        row.pinned ? Number(!row.track || !isChosenRun(timeline, row.track)) : 3 - Number(first.includes(row.group));
    const rows = timeline.groups
        .flatMap(group => rowsOfGroup(timeline, group, words))
        .sort((a, b) => place(a) - place(b));
    const rowOf = new Map();
    let top = RULER_HEIGHT,
        pinnedHeight = top;
    for (const row of rows) {
        row.top = top;
        top += row.height;
        if (row.pinned) pinnedHeight = top;
        rowOf.set(row.track, row);
    }
    return (timeline.layout = { signature, rows, rowOf, pinnedHeight, height: top });
}

/** @param {Timeline} timeline @param {Row} row */
export function screenTop(timeline, row) {
    const { state } = timeline;
    return row.pinned ? row.top : row.top - state.scroll;
}

/**
 * Pinned rows come last, to be drawn over the others.
 * @param {Timeline} timeline @param {number} height of the screen
 */
export function visibleRows(timeline, height) {
    const { rows, pinnedHeight } = currentLayout(timeline);
    return rows
        .filter(
            row =>
                row.pinned ||
                (screenTop(timeline, row) + row.height > pinnedHeight && screenTop(timeline, row) < height),
        )
        .sort((a, b) => Number(a.pinned) - Number(b.pinned));
}

/** Where a span is if the filter leaves no row for it. @type {Row} */
const NOWHERE = {
    key: "",
    title: "",
    tag: "",
    process: 0,
    track: null,
    group: "",
    folded: false,
    pinned: true,
    top: 0,
    height: 2,
    bands: [],
};

/** The row that shows a track, or else its group's heading. @param {Timeline} timeline @param {Track} track */
function rowOfTrack(timeline, track) {
    const { rows, rowOf } = currentLayout(timeline);
    const own = rowOf.get(track);
    if (own) return own;
    const group = timeline.groups.find(candidate => candidate.tracks.includes(track));
    return rows.find(row => row.key === group?.key) ?? NOWHERE;
}

/** A span's row, and its band if that is shown. @param {Timeline} timeline @param {number} id */
export function placeOf(timeline, id) {
    const { trace } = timeline;
    const lane = laneOf(trace, id),
        row = rowOfTrack(timeline, lane.track);
    return { row, band: row.bands.find(band => band.lanes.includes(lane)) };
}
