// The two timelines, and the address.
import assert from "node:assert/strict";
import { test } from "node:test";
import { settled } from "../support/browser.js";
import { findSpan, focused, lengthOf, near, placeOnScreen, press, printed, visit } from "./pages.js";

const numbersOf = state => state.sides.map(side => side.frame.number);

/** Whether each side's canvas has the colour that outlines a cause. */
function outlined(page) {
    return page.$$eval(".pane .tracks", canvases =>
        canvases.map(canvas => {
            const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            return new Uint32Array(data.buffer).includes(0xff8c24a0);
        }),
    );
}

/** Both show the same stretch around their frames. */
function assertAligned({ sides: [a, b] }) {
    near(a.view.start - a.frame.start, b.view.start - b.frame.start, 2);
    near(lengthOf(a.view), lengthOf(b.view), 2);
}

test("a cause is one click from its place on both sides, and an address opens there", async () => {
    const page = await visit("live");
    assert.deepEqual(await outlined(page), [false, false]);
    await page.getByRole("button", { name: "Simulate" }).click();
    const state = await settled(page);
    assert.deepEqual(await outlined(page), [true, true]);
    assertAligned(state);
    for (const side of [0, 1])
        assert.ok((await placeOnScreen(page, side, await findSpan(page, side, "Simulate"))).isSeen);
    assert.match(await page.textContent("#counts"), /^B: counts in Simulate/);

    for (const fragment of [await page.evaluate(() => location.hash), `#cause=${state.row}`]) {
        const shared = await visit("live", { fragment }),
            { selected } = (await settled(shared)).sides[1],
            place = await placeOnScreen(shared, 1, selected);
        assert.ok(place.isSeen && place.name === "Simulate", fragment);
    }
});

test("keys step, zoom and pan both sides, and keep the selection in the window", async () => {
    const page = await visit("live"),
        opening = await settled(page);
    assert.deepEqual(
        numbersOf(await press(page, "n", "n", "p")),
        numbersOf(opening).map(number => number + 1),
    );
    const zoomed = await press(page, "w", "w"),
        panned = await press(page, "d");
    assert.ok(lengthOf(zoomed.sides[0].view) < lengthOf(opening.sides[0].view));
    assert.ok(panned.sides[0].view.start > zoomed.sides[0].view.start);
    assertAligned(panned);

    await press(page, "0");
    await page.evaluate(() => {
        dxparity.panes[1].timeline.parts.scroller.focus();
        scrollTo(0, 0);
    });
    const selections = new Set();
    for (let i = 0; i < 6; i++) {
        const { selected } = (await press(page, "ArrowDown")).sides[1];
        selections.add(selected);
        if (i) assert.ok((await placeOnScreen(page, 1, selected)).isSeen, `after ${i + 1} times Down`);
    }
    assert.equal(selections.size, 6);
});

test("a click on a wait tells what it waited for, and keeps the cause", async () => {
    const page = await visit("live");
    await page.getByRole("button", { name: "Lighting" }).click();
    await settled(page);
    const wait = await placeOnScreen(page, 0, await findSpan(page, 0, "Wait for fence"));
    await page.mouse.click(wait.x, wait.y);
    assert.equal((await settled(page)).row, 1);
    assert.match(await page.locator("#details-a").innerText(), /Wait for fence.*Waited for /s);

    const pass = await placeOnScreen(page, 1, await findSpan(page, 1, "Post"));
    await page.mouse.click(pass.x, pass.y);
    assert.equal(printed("live", "json").causes[(await press(page, "c")).row - 1].name, "Post");
    assert.equal((await press(page, "Escape", "Escape")).row, 0);
});

test("the worst frame and the hitches are those of all runs", async () => {
    const page = await visit("runs"),
        worst = (await press(page, "1")).sides[1];
    assert.ok(worst.run === 2 && lengthOf(worst.frame) > 1e6 * printed("runs", "json").p99_ms.b);
    assert.match(await page.textContent("#pane-b .caption"), /^B: run-2\.dxp/);
    const first = await press(page, "2", "h");
    assert.deepEqual([first.sides[1].run, (await press(page, "h")).sides[1].run], [1, 2]);
    assertAligned(first);
    assert.match(await page.locator("#hitches").innerText(), /0 in A and 2 in B.*run-2\.dxp.*GPU work/s);
});

test("each hitch of a long log is a click away, in the table and in the strip", async () => {
    const page = await visit("logs"),
        links = page.locator("#hitches .link");
    assert.equal(await links.count(), 8);
    for (let i = 0; i < 8; i++) {
        await links.nth(i).dispatchEvent("click");
        const { frame } = (await settled(page)).sides[1];
        assert.equal(lengthOf(frame), (67 - i) * 1e6);
    }
    const strip = await page.locator("#pane-b .strip").boundingBox(),
        labels = (await page.locator("#pane-b .caption").boundingBox()).width;
    await page.mouse.click(strip.x + labels + (strip.width - labels) * (21_000 / 50_000), strip.y + 20);
    assert.equal(lengthOf((await settled(page)).sides[1].frame), 63e6);
});

test("paired replays always show one frame on both sides", async () => {
    const page = await visit("paired"),
        assertTwins = state => assert.equal(...numbersOf(state));
    assert.match(await page.textContent("#verdict"), /^B is [\d.]+ ms faster\./);
    assertTwins(await settled(page));
    await page.getByRole("button", { name: "Frame 70" }).click();
    assert.deepEqual(numbersOf(await press(page, "n")), [71, 71]);
    await page.click("#pane-a .strip", { position: { x: 400, y: 20 } });
    const early = await settled(page);
    assert.ok(early.sides[0].frame.number < 40);
    for (const state of [early, await press(page, "."), await press(page, "1"), await press(page, "h")])
        assertTwins(state);
    await page.selectOption("#cause", { index: 1 });
    assertTwins(await settled(page));
    assert.deepEqual(await outlined(page), [true, true]);
});

test("a button that can do no more keeps the focus, and a strip takes it", async () => {
    const page = await visit("live", { fragment: "#a.run=1&a.frame=3&a.ms=0,9&b.run=1&b.frame=3&b.ms=0,9" });
    await page.focus("#previous");
    await press(page, "Enter", "Enter", "Enter");
    assert.equal(await page.getAttribute("#previous", "aria-disabled"), "true");
    assert.equal(await focused(page), "BUTTON Previous");

    await page.focus("#pane-a .strip");
    const before = await press(page, "ArrowRight");
    assert.equal(numbersOf(await press(page, "ArrowRight"))[0], numbersOf(before)[0] + 1);
    assert.match(await focused(page), /^CANVAS/);
});

test("the address brings back any view", async () => {
    const KEYS = [..."wwwsadnp12h.,cxilmvt]", "ArrowDown", "ArrowDown", "ArrowRight"];
    const page = await visit("runs"),
        other = await visit("runs");
    let seed = 19;
    const random = count => (seed = (seed * 48_271) % 0x7fffffff) % count;
    const describe = async tab => {
        await settled(tab);
        const state = await settled(tab),
            views = state.sides.flatMap(({ view }) => [view.start, view.end]),
            sides = state.sides.map(side => ({ ...side, view: null, scroll: Math.round(side.scroll) }));
        const text = await tab.locator(".caption, #counts, .details:visible, .fall.chosen").allTextContents();
        return { views, rest: { ...state, sides }, text };
    };

    await page.click("#more");
    for (let round = 0; round < 6; round++) {
        await page.bringToFront();
        await page.selectOption("#cause", { index: random(5) });
        await page.focus(`#pane-${"ab"[random(2)]} .scroller`);
        await press(page, ...Array.from({ length: 8 }, () => KEYS[random(KEYS.length)]));
        const shown = await describe(page);
        // A page that changes much is slow to write its address.
        await page.waitForFunction(() => location.hash === dxparity.address());
        const fragment = await page.evaluate(() => location.hash);

        await other.bringToFront();
        await other.evaluate(hash => {
            history.replaceState(null, "", hash);
            dispatchEvent(new HashChangeEvent("hashchange"));
        }, fragment);
        const restored = await describe(other);
        assert.deepEqual([restored.rest, restored.text], [shown.rest, shown.text], fragment);
        restored.views.forEach((time, index) => near(time, shown.views[index], 2));
    }
});
