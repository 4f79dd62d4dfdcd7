// The kinds of spans and tracks, and their names.

/** These follow src/timeline/timeline.h. */
export const Kind = Object.freeze({
    MARKER: 0,
    FRAME_MARK: 1,
    CALL: 2,
    RECORD: 3,
    SUBMIT: 4,
    COMPILE: 5,
    PRESENT: 6,
    SIGNAL: 7,
    WAIT: 8,
    LATENCY_WAIT: 9,
    SLEEP: 10,
    BLOCKED: 11,
    RUNNING: 12,
    OFF_CPU: 13,
    DRIVER_CALL: 14,
    DRIVER_WAIT: 15,
    PACKET: 16,
    QUEUE_PRESENT: 17,
    QUEUE_WAIT: 18,
    QUEUE_SIGNAL: 19,
    WORK: 20,
    PASS: 21,
    VSYNC: 22,
    FLIP: 23,
    CPU_SAMPLE: 24, // only the page takes these and the following for spans
    FRAME: 25,
    PHASE: 26,
    STEP: 27,
});
export const Flag = Object.freeze({
    INFERRED: 1,
    INCOMPLETE: 2,
    NEW_PIPELINE: 4,
    SPINS: 8,
    TIMED_OUT: 16,
    PREEMPTED: 32,
    UNTIMED: 64,
    OF_RUNTIME: 128, // on work
    HITCH: 128, // on a frame
    DROPPED: 64, // likewise
});
export const TrackKind = Object.freeze({
    THREAD: 0,
    QUEUE: 1,
    ENGINE: 2,
    DISPLAY: 3,
    COUNTER: 4,
    LOG: 5,
    FRAMES: 6,
    PATH: 7,
});
export const Layer = Object.freeze({
    MARKS: 0,
    INSTANTS: 1,
    ACTIVITY: 2,
    SCHEDULE: 3,
    CPU_SAMPLES: 4,
    FRAMES: 5,
    PHASES: 6,
    PATH: 7,
    TAGGED: 8,
});
export const Code = Object.freeze({ UNKNOWN: 0, GAME: 1, RUNTIME: 2, DRIVER: 3, SYSTEM: 4, RECORDER: 5, LIBRARY: 6 });

/** The layers, as in src/analysis/graph/causes.h. */
export const OWNER_NAMES = ["unknown", "game", "runtime", "driver", "system", "recorder", "gpu", "display"];

export const KIND_NAMES = [
    "Marker",
    "Frame mark",
    "Call",
    "Recording of a command list",
    "Submission",
    "Pipeline creation",
    "Present",
    "Signal",
    "Wait",
    "Frame-latency wait",
    "Sleep",
    "Blocked",
    "Running",
    "Off the CPU",
    "Vulkan call",
    "Vulkan call that may wait",
    "Queue packet",
    "Present packet",
    "Wait packet",
    "Signal packet",
    "GPU work",
    "Pass",
    "Vsync",
    "Flip",
    "CPU sample",
    "Frame",
    "Phase",
    "Step of the critical path",
];

/** @type {[number, string][]} */
const FLAG_WORDS = [
    [Flag.INFERRED, "its time is inferred, not measured"],
    [Flag.INCOMPLETE, "cut off by the trace"],
    [Flag.NEW_PIPELINE, "first use of a pipeline"],
    [Flag.SPINS, "polling"],
    [Flag.TIMED_OUT, "timed out"],
    [Flag.PREEMPTED, "preempted"],
    [Flag.UNTIMED, "not timed on the GPU"],
];

/** @param {number} flags */
export function flagWords(flags) {
    return FLAG_WORDS.filter(([flag]) => flags & flag)
        .map(([, words]) => words)
        .join("; ")
        .replace(/^./, letter => letter.toUpperCase());
}
