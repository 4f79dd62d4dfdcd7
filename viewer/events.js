// The list of events, with its search and its filter by provider. Chosen events become lines across the tracks.
import { byId, make } from "./common/dom.js";
import { counted, formatCount, formatMoment } from "./common/format.js";
import { KIND_NAMES, Kind, Layer, TrackKind } from "./common/kinds.js";
import { firstAtLeast } from "./common/sorted.js";
import { revealSpan, select } from "./timeline/actions.js";
import { holdsEvents } from "./timeline/search.js";
import { MARK_LIMIT, changed } from "./timeline/state.js";
import { processTitle, spanLabel, spanTitle } from "./timeline/words.js";
import { page, timeline, trace } from "./instance.js";

const ROW_HEIGHT = 20,
    TALLEST_LIST = 8e6; // browsers cut off taller elements
const eventList = byId("event-list"),
    searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const providerBox = /** @type {HTMLSelectElement} */ (byId("provider"));

const { spans, sites, allLanes, text } = trace,
    { state } = timeline;

const CPU_SAMPLES = -100,
    SCHEDULE = -101;

/** These would bury the rest, so all events include them only in a search. */
const DENSE_SOURCES = [CPU_SAMPLES, SCHEDULE, -1 - TrackKind.PATH];

/** Events that are no markers are told apart by where they are. */
const OTHER_SOURCES = new Map([
    [-1 - TrackKind.THREAD, "Calls and waits"],
    [-1 - TrackKind.QUEUE, "Queue packets"],
    [-1 - TrackKind.ENGINE, "GPU work and passes"],
    [-1 - TrackKind.DISPLAY, "Vsyncs and flips"],
    [-1 - TrackKind.FRAMES, "Frames and phases"],
    [-1 - TrackKind.PATH, "Critical path"],
    [CPU_SAMPLES, "CPU samples"],
    [SCHEDULE, "Running and blocked"],
]);

/** @type {Uint32Array | null} */
let listed = null;
let listedFor = "",
    listedTimes = new Float64Array(0),
    cursor = 0,
    anchor = 0;

/** @param {(id: number, source: number) => void} visit a marker's source is its provider */
function eachEvent(visit) {
    for (const lane of allLanes.filter(holdsEvents)) {
        const place =
            lane.layer === Layer.CPU_SAMPLES
                ? CPU_SAMPLES
                : lane.layer === Layer.SCHEDULE
                  ? SCHEDULE
                  : -1 - lane.track.kind;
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
        ...(hasMarkers ? [new Option("All markers", "markers")] : []),
        ...sources.map(
            ([source, count]) =>
                new Option(
                    `${OTHER_SOURCES.get(source) ?? (text(source) || "Markers")} (${formatCount(count)})`,
                    String(source),
                ),
        ),
    );
}

/** Returns whether a span's label, kind, process or fields hold the words. @param {string} wanted in lower case */
function makeMatcher(wanted) {
    /** @param {(key: number, id: number) => string} words of the first span that has the key */
    const remembering = words => {
        /** @type {Map<number, boolean>} */
        const known = new Map();
        return (/** @type {number} */ key, id = 0) =>
            known.get(key) ?? known.set(key, words(key, id).toLowerCase().includes(wanted)).get(key);
    };
    const inText = remembering(key => text(key)),
        inProcess = remembering(key =>
            key ? `${processTitle(trace, key)}\npid ${trace.facts.processes[key - 1].pid}` : "",
        ),
        inTitle = KIND_NAMES.map(name => remembering((_, id) => `${spanTitle(trace, id)}\n${name}`));

    return (/** @type {number} */ id) => {
        const kind = spans.kind[id];
        if (kind === Kind.FRAME || kind === Kind.PHASE)
            return spanLabel(trace, id).toLowerCase().includes(wanted) || inText(spans.detail[id]);
        if (kind === Kind.CPU_SAMPLE) {
            const { callerModule, callerName } = sites[spans.value[id]];
            return inTitle[kind](spans.value[id], id) || inText(callerModule) || inText(callerName);
        }
        const key = kind === Kind.RUNNING ? spans.value[id] : spans.name[id] + spans.object[id] * 2 ** 26;
        return (
            inTitle[kind](key, id) ||
            inText(spans.detail[id]) ||
            (kind === Kind.WORK && inProcess(spans.process[id])) ||
            (kind !== Kind.MARKER && kind !== Kind.STEP && inText(spans.object[id]))
        );
    };
}

function filterEvents() {
    const wanted = page.search.trim().toLowerCase(),
        matches = makeMatcher(wanted);
    /** @type {number[]} */
    const found = [];

    // Until the user chooses, a search is of everything, and without one the program's markers are listed.
    const offered = [...providerBox.options].map(option => option.value),
        provider = [page.source, wanted ? "all" : "markers", "all"].find(value => offered.includes(value)) ?? "",
        chosen = Number(provider);
    providerBox.value = provider;
    if (searchBox.value !== page.search) searchBox.value = page.search;

    eachEvent((id, source) => {
        if (provider !== "all" && (provider === "markers" ? source < 0 : source !== chosen)) return;
        if (wanted ? matches(id) : provider !== "all" || !DENSE_SOURCES.includes(source)) found.push(id);
    });
    const sorted = (listed = Uint32Array.from(found.sort((a, b) => spans.start[a] - spans.start[b])));
    listedTimes = Float64Array.from(sorted, id => spans.start[id]);
    byId("event-count").textContent = counted(sorted.length, "event");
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
    changed(timeline);
}

/** @param {number} row @param {boolean} extend from the row chosen before */
function chooseRow(row, extend) {
    const id = listed?.[row];
    if (!id) return;
    if (extend) markRows(Math.min(anchor, row), Math.max(anchor, row));
    else if (!state.marks.delete(id)) markRows(row, row);
    anchor = cursor = row;
    select(timeline, id);
    revealSpan(timeline, id);
}

export function drawEvents() {
    if (byId("events").hidden) return;
    if (!listed) fillProviders();
    const wanted = JSON.stringify([page.search, page.source]),
        all = listed && listedFor === wanted ? listed : filterEvents();
    listedFor = wanted;
    const ids = all.subarray(topRow, topRow + rowsInView() + 1),
        box = byId("event-rows");
    while (box.children.length > ids.length) box.lastChild?.remove();
    for (const [offset, id] of ids.entries()) {
        const row =
            box.children[offset] ??
            box.appendChild(Object.assign(make("div", "event"), { role: "option", id: `event-${offset}` }));
        const words = spanLabel(trace, id),
            moment = formatMoment(spans.start[id]);
        if (row.textContent !== moment + words) row.replaceChildren(make("span", "faint", moment), words);
        row.setAttribute("title", [words, text(spans.detail[id])].filter(Boolean).join("\n"));
        row.classList.toggle("cursor", topRow + offset === cursor);
        row.setAttribute("aria-selected", String(state.marks.has(id)));
    }
    if (box.children[cursor - topRow]) eventList.setAttribute("aria-activedescendant", `event-${cursor - topRow}`);
    else eventList.removeAttribute("aria-activedescendant");
}

searchBox.addEventListener("input", () => {
    page.search = searchBox.value;
    drawEvents();
    changed(timeline);
});
providerBox.addEventListener("input", () => {
    page.source = providerBox.value;
    drawEvents();
    changed(timeline);
});
searchBox.addEventListener("keydown", event => {
    if (event.key === "Enter" || event.key === "ArrowDown") eventList.focus();
});

eventList.addEventListener("scroll", () => {
    if (eventList.scrollTop !== ownScrollTop) topRow = Math.round(eventList.scrollTop * rowsPerPixel());
    changed(timeline);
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
    changed(timeline);
});

byId("mark-visible").addEventListener("click", () => {
    const first = firstAtLeast(listedTimes, state.view.start, 0, listedTimes.length);
    scrollToRow(first);
    markRows(first, firstAtLeast(listedTimes, state.view.end, first, listedTimes.length) - 1);
});
byId("clear-marks").addEventListener("click", () => {
    state.marks.clear();
    changed(timeline);
});
