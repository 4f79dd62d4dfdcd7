// Opens the pages of `diff` in the folder $PAGES. tests/cli/test_diff_page.py makes them, and runs the tests here.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, before } from "node:test";
import { launch, open, settled } from "../support/browser.js";

let browser;
const opened = [];

before(async () => {
    browser = await launch();
});
after(() => browser.close());
afterEach(async () => {
    for (const page of opened.splice(0)) {
        await page.close();
        assert.deepEqual(page.faults, []);
    }
});

/** At the Steam Deck's size, unless the options give another. */
export async function visit(name, options) {
    const viewport = { width: 1280, height: 800 };
    opened.push(await open(browser, `${process.env.PAGES}/${name}.html`, { viewport, ...options }));
    return opened.at(-1);
}

/** What `diff` printed for the same arguments: "json" or "txt". */
export function printed(name, form) {
    const text = readFileSync(`${process.env.PAGES}/${name}.${form}`, "utf8");
    return form === "json" ? JSON.parse(text) : text;
}

export function near(a, b, slack) {
    assert.ok(Math.abs(a - b) <= slack, `${a} is not near ${b}`);
}

/** The tag and the text of what has the focus. */
export function focused(page) {
    return page.evaluate(() => `${document.activeElement.tagName} ${document.activeElement.innerText.slice(0, 60)}`);
}

/** Returns what is chosen after the keys. */
export async function press(page, ...keys) {
    for (const key of keys) await page.keyboard.press(key);
    return settled(page);
}

export const lengthOf = ({ start, end }) => end - start;

/** The middle of a span on the screen, and whether it is seen there: in the window, and not under the pinned rows. */
export function placeOnScreen(page, side, id) {
    return page.evaluate(
        ([index, span]) => {
            const { parts, layout, trace } = dxparity.panes[index].timeline,
                canvas = parts.canvas.getBoundingClientRect(),
                box = dxparity.boxesOf(index, span).reduce((a, b) => (b.width > a.width ? b : a));
            const isPinned = [...layout.rowOf].some(
                ([track, row]) => row.pinned && track.lanes.some(lane => span >= lane.first && span < lane.end),
            );
            const x = canvas.x + box.x + box.width / 2,
                y = canvas.y + box.y + box.height / 2,
                isUncovered = isPinned || y > canvas.y + layout.pinnedHeight;
            return {
                x,
                y,
                name: trace.text(trace.spans.name[span]),
                isSeen: isUncovered && document.elementFromPoint(x, y) === parts.canvas,
            };
        },
        [side, id],
    );
}

/** The longest span of that name on a thread or the GPU that lies wholly in view. */
export function findSpan(page, side, name) {
    return page.evaluate(
        ([index, wanted]) => {
            const { trace, state } = dxparity.panes[index].timeline,
                { start, end } = trace.spans;
            let best = 0;
            for (let id = 1; id <= trace.facts.spans; id++) {
                const isInView = start[id] >= state.view.start && end[id] <= state.view.end;
                if (
                    isInView &&
                    trace.text(trace.spans.name[id]) === wanted &&
                    end[id] - start[id] > end[best] - start[best]
                )
                    best = id;
            }
            if (!best) throw new Error(`no ${wanted} is in view`);
            return best;
        },
        [side, name],
    );
}
