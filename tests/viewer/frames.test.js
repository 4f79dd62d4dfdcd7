// Frames, hitches, and what the page opens on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { settled } from "../support/browser.js";
import { assertNear, length, needs, press, report, selection, view } from "./pages.js";

/** The colour of the strip's foot at a time in milliseconds. */
function stripColour(page, ms) {
    return page.evaluate(time => {
        const strip = document.querySelector(".strip"),
            { start, end } = dxparity.facts,
            left = document.querySelector(".jumps").offsetWidth;
        const x = left + ((time - start) / (end - start)) * (strip.width - left - 1);
        return strip
            .getContext("2d")
            .getImageData(x, strip.height - 5, 1, 1)
            .data.join();
    }, ms * 1e6);
}

for (const name of ["deep", "hitches"]) {
    test(`${name}: it opens on a hitch, lists both, and keys reach them`, needs(name), async () => {
        const page = await view(name),
            { hitches } = report(name).processes[0],
            isHitch = seen => hitches.some(hitch => Math.abs(hitch.start_ms - seen.start) < 1e-5 && seen.isSeen);
        assert.ok(hitches.length === 2 && isHitch(await selection(page)));
        await page.click("#tab-frames");
        assert.equal(await page.locator(".hitch:visible").count(), 2);

        const starts = [];
        for (const key of ["h", "h", "Shift+H"]) {
            await press(page, key);
            assert.ok(isHitch(await selection(page)));
            starts.push((await selection(page)).start);
        }
        assert.ok(starts[0] !== starts[1] && starts[0] === starts[2]);
        assert.match(await page.textContent("#details"), name === "deep" ? /took the time: Load/ : /not shown by/);
        await press(page, "2");
        assert.ok(!isHitch(await selection(page)));
        await page.click(".hitch");
        assert.ok(isHitch(await selection(page)));
    });
}

test("a frame that ends at time 0 has a bar, and can be shown", needs("mangohud"), async () => {
    const page = await view("mangohud");
    assert.equal(await stripColour(page, -200), await stripColour(page, 8));
    assert.notEqual(await stripColour(page, -200), "255,255,255,255");
    const state = await press(page, "1");
    assertNear((await selection(page)).ms, 397.99, 0.01);
    assert.ok(state.view.start < -397e6);
});

test("each process of a log is in a list, and choosing one goes to it", needs("presentmon"), async () => {
    const page = await view("presentmon"),
        { processes } = report("presentmon");
    const tags = await page.$$eval(".label.heading .tag", all =>
        all.filter(tag => tag.scrollWidth <= tag.clientWidth).map(tag => tag.textContent),
    );
    assert.ok(processes.every(({ pid }) => tags.includes(`pid ${pid}`)));
    assert.ok((await page.locator(".label").count()) < 2 * processes.length);

    await page.locator("#frames button", { hasText: "11112" }).filter({ hasText: "71.88 ms" }).first().click();
    assertNear((await selection(page)).ms, 71.88, 0.01);
    assert.match(await page.textContent("#summary"), /11112/);

    const ordinary = new Set(),
        alarming = new Set();
    for (const [index, { pid, hitches, frame_ms }] of processes.entries()) {
        await page.selectOption("#process", String(index));
        const state = await settled(page),
            { phases } = processes[index];
        assert.ok(state.view.end / 1e6 > phases[0].from_ms && state.view.start / 1e6 < phases.at(-1).to_ms, pid);
        const long = hitches.find(hitch => hitch.ms > 100);
        if (long) alarming.add(await stripColour(page, long.start_ms + long.ms / 2));
        if (!hitches.length && frame_ms.worst > 0)
            ordinary.add(await stripColour(page, (phases[0].from_ms + phases.at(-1).to_ms) / 2));
    }
    assert.ok(alarming.size === 1 && ordinary.size > 0 && [...alarming].every(colour => !ordinary.has(colour)));
});

for (const name of ["deep", "amdgpu"]) {
    test(`${name}: the worst and the typical frame are those of report`, needs(name), async () => {
        const page = await view(name);
        for (const kind of ["Typical", "Worst"]) {
            const [{ marked_frames, frame_ms }] = report(name, "--markers", "--frame", kind.toLowerCase()).processes;
            await page.locator(".jumps button", { hasText: kind }).click();
            const { start, ms, isSeen } = await selection(page),
                present = marked_frames[0].events.findLast(event => event.kind === "present");
            assert.ok(isSeen);
            assertNear(ms, kind === "Worst" ? frame_ms.worst : frame_ms.median, kind === "Worst" ? 1e-5 : 0.01, kind);
            assertNear(start + ms, present.start_ms, 1e-5, kind);
            assert.match(await page.textContent("#details b"), new RegExp(` ${marked_frames[0].frame}$`));
        }
        if (name === "amdgpu") assertNear((await selection(page)).start, 2854.155, 0.001);
    });
}

for (const name of ["shadows", "sampled", "nbody", "lists"]) {
    test(`${name}: it opens on a few frames, after the loading`, needs(name), async () => {
        const state = await settled(await view(name)),
            { phases, frame_ms } = report(name).processes[0];
        const middle = (state.view.start + state.view.end) / 2e6;
        assert.ok(phases.some(phase => phase.kind !== "start-up" && phase.from_ms < middle && middle < phase.to_ms));
        assert.ok(length(state) / 1e6 < 12 * frame_ms.median, `${length(state)}`);
    });
}
