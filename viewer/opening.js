// What the page shows first: the frames that show its finding.
import { select, showFrame, showStall, typicalFrame } from "./timeline/actions.js";
import { lengthOf, overlapOf } from "./timeline/search.js";
import { setView } from "./timeline/state.js";
import { timeline, trace } from "./instance.js";

/** @import {Stall} from "./timeline/trace.js" */

/** A kind of stall is the finding if it takes this share of the frames' time. */
const MAIN_SHARE = 0.1;

/** @param {Stall} stall */
function isSteady(stall) {
    const { phases } = trace.facts.summaries[timeline.state.summary],
        ms = (stall.start + stall.end) / 2e6;
    return (
        !stall.loading &&
        phases.some(
            phase => phase.from_ms <= ms && ms <= phase.to_ms && phase.kind !== "start-up" && phase.kind !== "pause",
        )
    );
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
