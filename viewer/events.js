// The list of events, with its search and its filter by provider. Chosen events become lines across the tracks.
import { revealSpan, select } from "./actions.js";
import { byId, make } from "./common/dom.js";
import { formatCount, formatMoment } from "./common/format.js";
import { Kind, Layer, TrackKind } from "./common/kinds.js";
import { firstAtLeast } from "./common/sorted.js";
import { holdsEvents } from "./search.js";
import { MARK_LIMIT, changed, state } from "./state.js";
import { allLanes, sites, spans, text } from "./trace.js";
import { spanTitle } from "./words.js";

const ROW_HEIGHT = 20,
    TALLEST_LIST = 8e6; // browsers cut off taller elements
const eventList = byId("event-list"),
    searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const providerBox = /** @type {HTMLSelectElement} */ (byId("provider"));

const CPU_SAMPLES = -100;

/** Events that are no markers are told apart by where they are. */
const OTHER_SOURCES = new Map([
    [-1 - TrackKind.THREAD, "Calls and waits"],
    [-1 - TrackKind.QUEUE, "Queue packets"],
    [-1 - TrackKind.ENGINE, "GPU work and passes"],
    [-1 - TrackKind.DISPLAY, "Vsyncs and flips"],
    [CPU_SAMPLES, "CPU samples"],
]);

/** @type {Uint32Array | null} */
let listed = null;
let listedTimes = new Float64Array(0),
    cursor = 0,
    anchor = 0;

/** @param {(id: number, source: number) => void} visit a marker's source is its provider */
function eachEvent(visit) {
    for (const lane of allLanes.filter(holdsEvents)) {
        const place = lane.layer === Layer.CPU_SAMPLES ? CPU_SAMPLES : -1 - lane.track.kind;
        for (let id = lane.first; id < lane.end; id++)
            visit(id, spans.kind[id] === Kind.MARKER ? spans.object[id] : place);
    }
}

function fillProviders() {
    /** @type {Map<number, number>} */
    const counts = new Map();
    eachEvent((_, source) => counts.set(source, (counts.get(source) ?? 0) + 1));
    const sources = [...counts].sort(([a], [b]) => b - a).slice(0, 1000),
        hasMarkers = sources.some(([source]) => source >= 0);
    providerBox.append(
        new Option("All events", "all"),
        ...(hasMarkers ? [new Option("All markers", "markers", true, true)] : []),
        ...sources.map(
            ([source, count]) =>
                new Option(
                    `${OTHER_SOURCES.get(source) ?? (text(source) || "Markers")} (${formatCount(count)})`,
                    String(source),
                ),
        ),
    );
}

function filterEvents() {
    const wanted = searchBox.value.trim().toLowerCase(),
        provider = providerBox.value,
        chosen = Number(provider);
    /** @type {Map<number, boolean>} */
    const known = new Map();
    /** @param {number} id of a text */
    const matches = id => known.get(id) ?? known.set(id, text(id).toLowerCase().includes(wanted)).get(id);
    /** @type {number[]} */
    const found = [];

    eachEvent((id, source) => {
        if (provider !== "all" && (provider === "markers" ? source < 0 : source !== chosen)) return;
        if (provider === "all" && source === CPU_SAMPLES && !wanted) return; // they would bury the rest
        if (
            !wanted ||
            matches(spans.name[id]) ||
            matches(spans.detail[id]) ||
            (source === CPU_SAMPLES &&
                [sites[spans.value[id]].callerModule, sites[spans.value[id]].callerName].some(matches)) ||
            (source < 0 && matches(spans.object[id]))
        )
            found.push(id);
    });
    const sorted = (listed = Uint32Array.from(found.sort((a, b) => spans.start[a] - spans.start[b])));
    listedTimes = Float64Array.from(sorted, id => spans.start[id]);
    byId("event-count").textContent = `${formatCount(sorted.length)} events`;
    byId("event-spacer").style.height =
        `${Math.max(0, Math.min((sorted.length + 1) * ROW_HEIGHT, TALLEST_LIST) - eventList.clientHeight)}px`;
    anchor = cursor = Math.max(
        0,
        Math.min(firstAtLeast(listedTimes, state.view.start, 0, sorted.length), sorted.length - 1),
    );
    scrollToRow(cursor);
    return sorted;
}

const rowsInView = () => Math.floor(eventList.clientHeight / ROW_HEIGHT);
const rowsPerPixel = () =>
    Math.max(0, listedTimes.length - rowsInView()) / Math.max(1, eventList.scrollHeight - eventList.clientHeight);
let topRow = 0,
    ownScrollTop = 0;

/** @param {number} row */
function scrollToRow(row) {
    topRow = Math.max(0, Math.min(row, listedTimes.length - rowsInView()));
    eventList.scrollTop = topRow / (rowsPerPixel() || 1);
    ownScrollTop = eventList.scrollTop;
}

/** @param {number} first @param {number} last */
function markRows(first, last) {
    for (const id of listed?.subarray(first, last + 1) ?? []) {
        if (state.marks.size < MARK_LIMIT) state.marks.add(id);
    }
    changed();
}

/** @param {number} row @param {boolean} extend from the row chosen before */
function chooseRow(row, extend) {
    const id = listed?.[row];
    if (!id) return;
    if (extend) markRows(Math.min(anchor, row), Math.max(anchor, row));
    else if (!state.marks.delete(id)) markRows(row, row);
    anchor = cursor = row;
    select(id);
    revealSpan(id);
}

export function drawEvents() {
    if (byId("events").hidden) return;
    if (!listed) fillProviders();
    const ids = (listed ?? filterEvents()).subarray(topRow, topRow + rowsInView() + 1),
        box = byId("event-rows");
    while (box.children.length > ids.length) box.lastChild?.remove();
    for (const [offset, id] of ids.entries()) {
        const row =
            box.children[offset] ??
            box.appendChild(Object.assign(make("div", "event"), { role: "option", id: `event-${offset}` }));
        const words = spanTitle(id),
            moment = formatMoment(spans.start[id]);
        if (row.textContent !== moment + words) row.replaceChildren(make("span", "faint", moment), words);
        row.classList.toggle("cursor", topRow + offset === cursor);
        row.ariaSelected = String(state.marks.has(id));
    }
    eventList.setAttribute("aria-activedescendant", `event-${cursor - topRow}`);
}

for (const box of [searchBox, providerBox]) {
    box.addEventListener("input", () => {
        filterEvents();
        changed();
    });
}
searchBox.addEventListener("keydown", event => {
    if (event.key === "Enter" || event.key === "ArrowDown") eventList.focus();
});

eventList.addEventListener("scroll", () => {
    if (eventList.scrollTop !== ownScrollTop) topRow = Math.round(eventList.scrollTop * rowsPerPixel());
    changed();
});

eventList.addEventListener("click", event => {
    const row = /** @type {HTMLElement} */ (event.target).closest(".event");
    if (row) chooseRow(topRow + [...byId("event-rows").children].indexOf(row), event.shiftKey);
});

eventList.addEventListener("keydown", event => {
    /** @type {Record<string, number | undefined>} */
    const steps = {
        ArrowDown: 1,
        ArrowUp: -1,
        PageDown: rowsInView(),
        PageUp: -rowsInView(),
        Home: -Infinity,
        End: Infinity,
        " ": 0,
        Enter: 0,
    };
    const step = steps[event.key];
    if (step === undefined) return;
    cursor = Math.max(0, Math.min(cursor + step, listedTimes.length - 1));
    scrollToRow(Math.max(Math.min(topRow, cursor), cursor - rowsInView() + 1));
    if (!step || event.shiftKey) chooseRow(cursor, event.shiftKey);
    event.preventDefault();
    changed();
});

byId("mark-visible").addEventListener("click", () => {
    const first = firstAtLeast(listedTimes, state.view.start, 0, listedTimes.length);
    scrollToRow(first);
    markRows(first, firstAtLeast(listedTimes, state.view.end, first, listedTimes.length) - 1);
});
byId("clear-marks").addEventListener("click", () => {
    state.marks.clear();
    changed();
});
