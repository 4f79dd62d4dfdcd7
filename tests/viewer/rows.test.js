// What the rows draw, and how keys and the filter move among them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { settled } from "../support/browser.js";
import { go, needs, press, seeded, selection, view } from "./pages.js";

/** In the page: compares every row on the screen with every one of its spans, pixel by pixel. */
function findBlanks(views) {
    const { timeline, state } = dxparity,
        { spans } = timeline.trace,
        { canvas } = timeline.parts;
    const left = document.querySelector(".jumps").offsetWidth,
        blanks = [];
    let checked = 0;
    Object.assign(state, { vsync: false, selected: 0, stall: -1, summary: 0 });
    dxparity.facts.completeFrom = 0; // its stripes would pass for spans

    for (const [start, end] of views) {
        dxparity.setView(start, end);
        dxparity.drawNow();
        const pixels = new Uint32Array(
            canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer,
        );
        const x = time =>
            left + ((time - state.view.start) / (state.view.end - state.view.start)) * (canvas.width - left);
        for (const row of timeline.layout.rows.filter(each => each.track && each.top + each.height < canvas.height)) {
            const isInked = at =>
                Array.from({ length: row.height - 5 }, (_, y) => pixels[(row.top + 2 + y) * canvas.width + at]).some(
                    pixel => pixel !== 0xffffffff,
                );
            const busy = new Uint8Array(canvas.width - 2);
            for (const lane of row.folded ? row.bands.flatMap(band => band.lanes) : row.track.lanes) {
                for (let id = lane.first; id < lane.end; id++) {
                    if (x(spans.end[id]) > left + 2)
                        busy.fill(1, Math.max(x(spans.start[id]), left + 2), x(spans.end[id]) + 1);
                }
            }
            for (let at = 0; at < busy.length; at++) {
                checked += busy[at];
                if (busy[at] && ![0, -1, 1].some(step => isInked(at + step)))
                    blanks.push(`${row.title}, x ${at}, ${start} to ${end}`);
            }
        }
    }
    return { blanks: blanks.slice(0, 5), checked };
}

for (const name of ["deep", "lists", "amdgpu"]) {
    test(`${name}: no busy stretch of a row is blank at any zoom, folded or not`, needs(name), async () => {
        const page = await view(name),
            random = seeded(19),
            whole = await page.evaluate(() => dxparity.facts.end);
        const views = name === "lists" ? [[4857e6, 4897e6]] : [];
        for (let length = whole; length > 1e5; length /= 2.5) {
            const middle = whole * (0.65 + 0.05 * random());
            views.push([middle - length / 2, middle + length / 2]);
        }
        for (const fold of ["", Array.from({ length: 40 }, (_, id) => `t${id}`)]) {
            await go(page, `#ms=0,1&theme=light&fold=${fold}`);
            const { blanks, checked } = await page.evaluate(findBlanks, views);
            assert.deepEqual(blanks, []);
            assert.ok(checked > 5000);
        }
    });
}

for (const [name, ms] of [
    ["sampled", "100,130"],
    ["amdgpu", "2854.155,2865.438"],
]) {
    test(`${name}: Down and Up go row by row, and the view stays`, needs(name), async () => {
        const page = await view(name),
            { view: before } = await go(page, `#ms=${ms}`),
            tops = [];
        await page.focus(".scroller");
        for (const key of [...Array(name === "amdgpu" ? 16 : 6).fill("ArrowDown"), "ArrowUp"]) {
            assert.deepEqual((await press(page, key)).view, before);
            const { isSeen, y } = await selection(page);
            assert.ok(isSeen);
            tops.push(y);
        }
        assert.ok(tops.slice(1, -1).every((top, index) => top > tops[index]) && tops.at(-1) < tops.at(-2), `${tops}`);
    });
}

test("threads of one name have their ids, and rows are filtered by name and process", needs("amdgpu"), async () => {
    const page = await view("amdgpu");
    async function filtered(words) {
        await page.fill(".row-filter", words);
        await settled(page);
        return (await page.locator(".label:not(.heading) .fold").evaluateAll(all => all.map(fold => fold.title)))
            .sort()
            .slice(2);
    }
    assert.deepEqual(
        await filtered("ipc listen vrcompositor"),
        [25154, 25168, 25356].map(id => `thread "IPC Listen:VR_C" ${id}`),
    );
    const ofXorg = await filtered("pid 1128");
    assert.ok(ofXorg.includes("gfx context 105") && !ofXorg.some(title => title.includes("RenderThread")));
    assert.deepEqual(await filtered("no such row"), []);

    // What is asked for comes into view all the same.
    await page.click(".stall");
    assert.equal((await settled(page)).filter, "");
});
