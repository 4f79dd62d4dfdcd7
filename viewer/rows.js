// The order and the heights of the rows: displays and GPU engines on top, then each process.
import { compareTitles } from "./common/format.js";
import { Kind, Layer, TrackKind } from "./common/kinds.js";
import { laneOf } from "./search.js";
import { state } from "./state.js";
import { facts, spans, tracks } from "./trace.js";
import { processTitle } from "./words.js";

/**
 * @import {Lane, Track} from "./trace.js"
 * @typedef {{lanes: Lane[], top: number, height: number, stacked: boolean}} Band one lane, or a whole queue's
 * @typedef {{key: string, title: string, process: number, track: Track | null, group: string, folded: boolean,
 *     pinned: boolean, top: number, height: number, bands: Band[]}} Row a track, or with none a group's heading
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

/** The game's own threads come first, then those with calls, then those that are only seen to run. */
const threadRanks = tracks.map(track => {
    const calls = track.lanes.filter(lane => lane.layer === Layer.ACTIVITY);
    const presents = calls.some(lane => spans.kind.subarray(lane.first, lane.end).includes(Kind.PRESENT));
    if (presents || !isScheduleOnly(track)) return 0;
    return calls.length ? 1 : 2;
});

/** @param {Track} a @param {Track} b */
function compareTracks(a, b) {
    /** @type {number[]} */
    const order = [TrackKind.DISPLAY, TrackKind.ENGINE, TrackKind.QUEUE, TrackKind.THREAD, TrackKind.COUNTER];
    return (
        order.indexOf(a.kind) - order.indexOf(b.kind) ||
        threadRanks[a.id] - threadRanks[b.id] ||
        compareTitles(a.title, b.title)
    );
}

function makeGroups() {
    const ranks = new Map(facts.summaries.map((summary, rank) => [summary.process, rank]));
    /** @type {Map<number, Track[]>} */
    const members = new Map([
        [0, []],
        ...facts.summaries.map(summary => /** @type {[number, Track[]]} */ ([summary.process, []])),
        [-1, []],
    ]);
    for (const track of tracks) {
        const onTop = track.kind === TrackKind.ENGINE || track.kind === TrackKind.DISPLAY || !track.process;
        const isMinor =
            !ranks.has(track.process) && (track.kind === TrackKind.THREAD || track.kind === TrackKind.COUNTER);
        const group = onTop && track.kind !== TrackKind.THREAD ? 0 : isMinor || !track.process ? -1 : track.process;
        members
            .set(group, members.get(group) ?? [])
            .get(group)
            ?.push(track);
    }
    return [...members]
        .filter(([, list]) => list.length)
        .map(([process, list]) => ({
            key: `p${process}`,
            process: Math.max(process, 0),
            tracks: list.sort(compareTracks),
            title: process > 0 ? processTitle(process) : process ? "Other processes" : "GPU and display",
            startsFolded:
                process < 0 || (process > 0 && !facts.summaries[ranks.get(process) ?? -1]?.frames && ranks.size > 3),
        }));
}

const groups = makeGroups();

/** @param {Track} track @param {boolean} folded */
function makeBands(track, folded) {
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

    if (folded) {
        if (track.lanes.length) add([activity[0] ?? track.lanes[0]], LANE_HEIGHT, false);
        return bands;
    }
    if (isQueue) {
        const levels = track.kind === TrackKind.ENGINE ? 4 : Math.min(activity.length, LEVEL_LIMIT);
        add(activity, LANE_HEIGHT + (levels - 1) * LEVEL_HEIGHT, true);
    }
    for (const layer of [Layer.MARKS, Layer.INSTANTS, Layer.ACTIVITY, Layer.SCHEDULE]) {
        for (const lane of isQueue && layer === Layer.ACTIVITY ? [] : inLayer(layer).slice(0, LANES_SHOWN)) {
            add([lane], layer === Layer.SCHEDULE && track.lanes.length > 1 ? SCHEDULE_HEIGHT : LANE_HEIGHT, false);
        }
    }
    for (const lane of inLayer(Layer.CPU_SAMPLES)) add([lane], SAMPLES_HEIGHT, false);
    return bands;
}

/** @param {Track} track @param {typeof groups[number]} group @returns {Row} */
function makeRow(track, group) {
    const key = `t${track.id}`,
        folded = state.toggled.has(key),
        bands = makeBands(track, folded),
        last = bands.at(-1);
    const pinned = state.pinned.has(key),
        isAway = pinned || (!group.process && (group.startsFolded || facts.summaries.length > 1));
    const own = track.kind === TrackKind.ENGINE && track.process ? `GPU: ${track.title}` : track.title;
    const title = track.process && isAway ? `${own}, ${processTitle(track.process)}` : own;
    const height = last ? last.top + last.height + 2 : folded ? HEADING_HEIGHT : COUNTER_HEIGHT;
    return {
        key,
        title,
        process: track.process,
        track,
        group: group.key,
        folded,
        pinned,
        top: 0,
        height: Math.max(height, HEADING_HEIGHT),
        bands,
    };
}

let layout = { signature: "?", rows: /** @type {Row[]} */ ([]), pinnedHeight: 0, height: 0 };

/** Pinned rows come first. A row's `top` is before any scrolling. */
export function currentLayout() {
    const signature = `${[...state.toggled]}|${[...state.pinned]}`;
    if (layout.signature === signature) return layout;

    const rows = groups
        .flatMap(group => {
            const folded = group.startsFolded !== state.toggled.has(group.key);
            const heading = {
                ...group,
                track: null,
                group: group.key,
                folded,
                pinned: false,
                top: 0,
                height: HEADING_HEIGHT,
                bands: [],
            };
            return [
                heading,
                ...group.tracks
                    .filter(track => !folded || state.pinned.has(`t${track.id}`))
                    .map(track => makeRow(track, group)),
            ];
        })
        .sort((a, b) => Number(b.pinned) - Number(a.pinned));
    let top = RULER_HEIGHT,
        pinnedHeight = top;
    for (const row of rows) {
        row.top = top;
        top += row.height;
        if (row.pinned) pinnedHeight = top;
    }
    return (layout = { signature, rows, pinnedHeight, height: top });
}

/** @param {Row} row */
export function screenTop(row) {
    return row.pinned ? row.top : row.top - state.scroll;
}

/** Pinned rows come last, to be drawn over the others. @param {number} height of the screen */
export function visibleRows(height) {
    const { rows, pinnedHeight } = currentLayout();
    return rows
        .filter(row => row.pinned || (screenTop(row) + row.height > pinnedHeight && screenTop(row) < height))
        .sort((a, b) => Number(a.pinned) - Number(b.pinned));
}

/** The row that shows a span, or else its group's heading; and the band, if that is shown. @param {number} id */
export function placeOf(id) {
    const lane = laneOf(id),
        { rows } = currentLayout();
    const group = groups.find(candidate => candidate.tracks.includes(lane.track));
    const row =
        rows.find(candidate => candidate.track === lane.track) ??
        rows.find(candidate => candidate.key === group?.key) ??
        rows[0];
    return { row, band: row.bands.find(band => band.lanes.includes(lane)) };
}
