// The page's one trace and timeline, and what the user has chosen outside the timeline.
import { byId } from "./common/dom.js";
import { createTimeline } from "./timeline/main.js";
import { readTrace } from "./timeline/trace.js";

export const trace = readTrace("trace");

export const timeline = createTimeline(byId("timeline"), trace, { details: byId("details") });

/** Each is as the address has it, and empty by default. */
export const page = { tab: "", rank: "", theme: "", search: "", source: "" };
