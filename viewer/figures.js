// The dialog with the parts of `report` that the timeline does not draw: pacing, memory, counters and the log.
import { byId, make, makeTable } from "./common/dom.js";
import { processTitle } from "./timeline/words.js";
import { timeline, trace } from "./instance.js";

/** @import {Block} from "./timeline/trace.js" */

/** @param {Block} block */
function makeBlock({ heading, text, alignments = "", cells = [] }) {
    if (heading) return make("h3", "", heading);
    if (text) return make("p", "", text);

    const columns = alignments.length,
        [header, ...rows] = Array.from({ length: cells.length / columns }, (_, row) =>
            cells.slice(row * columns, (row + 1) * columns),
        ),
        table = makeTable(header, rows);
    for (const row of table.rows) {
        for (const cell of row.cells) cell.classList.toggle("number", alignments[cell.cellIndex] === "r");
    }
    return table;
}

export function openFigures() {
    const summary = trace.facts.summaries[timeline.state.summary];
    if (!summary?.figures?.length) return;
    byId("figures-title").textContent = processTitle(trace, summary.process);
    byId("figure-blocks").replaceChildren(...summary.figures.map(makeBlock));
    /** @type {HTMLDialogElement} */ (byId("figures")).showModal();
}
