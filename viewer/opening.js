// What the page shows first: the frames that show its finding.
import { select, showFrame, showStall, typicalFrame } from "./timeline/actions.js";
import { lengthOf, overlapOf } from "./timeline/search.js";
import { setView } from "./timeline/state.js";
import { timeline, trace } from "./instance.js";

/** @import {Stall} from "./timeline/trace.js" */

/** A kind of stall is the finding if it takes this share of the frames' time. */
const MAIN_SHARE = 0.1;

/** It comes some frames into a phase that is neither the start nor a pause. @param {Stall} stall */
function isSteady(stall) {
    const { phases } = trace.facts.summaries[timeline.state.summary],
        ms = stall.start / 1e6;
    const phase = phases.find(each => each.from_ms + 2 * each.median_ms <= ms && ms <= each.to_ms);
    return phase && phase.kind !== "start-up" && phase.kind !== "pause" && !stall.loading;
}

/** The stall that costs the most, if it costs much; else the worst hitch, with its stall; else a typical frame. */
export function showOpening() {
    const { facts, runs } = trace,
        summary = facts.summaries[timeline.state.summary];
    const stalls = facts.stalls.filter(stall => stall.process === summary?.process);

    select(timeline, 0);
    timeline.state.scroll = 0;
    const steady = summary?.timedFrames ? stalls.filter(isSteady) : stalls,
        [main] = steady.toSorted((a, b) => a.group - b.group);
    if (main && main.groupTotal >= MAIN_SHARE * summary.mean * summary.timedFrames)
        return showStall(timeline, facts.stalls.indexOf(main));
    if (!summary?.timedFrames) return setView(timeline, facts.start, facts.end);

    const [hitch] = runs[timeline.state.summary].hitches.toSorted((a, b) => lengthOf(trace, b) - lengthOf(trace, a));
    const inHitch = steady.find(stall => hitch && overlapOf(trace, hitch, stall) > lengthOf(trace, hitch) / 2);
    if (inHitch) showStall(timeline, facts.stalls.indexOf(inHitch));
    else showFrame(timeline, hitch ?? typicalFrame(timeline));
}
