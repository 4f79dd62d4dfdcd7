// The page fits a small screen, and works without a pointer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, settled } from "../support/browser.js";
import { press, selection, view } from "./pages.js";

test("a frame's tables fit whole, and names that are cut have a tooltip", async () => {
    const page = await view("sampled");
    await press(page, "2");
    const seen = await page.evaluate(() => {
        const details = document.getElementById("details");
        return {
            tables: [...details.querySelectorAll("table")].map(table => table.className),
            fits:
                details.scrollHeight <= details.clientHeight &&
                details.getBoundingClientRect().bottom <= innerHeight + 1,
            rowsHeight: document.querySelector(".tracks").clientHeight,
            untitled: [...details.querySelectorAll(".name")].filter(
                name => !name.title.includes(name.querySelector(".words").textContent),
            ).length,
        };
    });
    assert.deepEqual(
        seen.tables.filter(table => table !== "gpu"),
        ["layers", "threads", "calls", "samples"],
    );
    assert.ok(seen.fits && seen.rowsHeight > 400 && !seen.untitled, JSON.stringify(seen));
});

test("the focus stays near a button that changes or goes, and the strip takes it", async () => {
    const page = await view("deep"),
        isWithin = selector => page.evaluate(part => Boolean(document.activeElement.closest(part)), selector);
    await press(page, "2");
    for (const [button, part] of [
        [".details td button", ".details"],
        [".jumps button", ".jumps"],
        [".label .fold", ".scroller"],
        [".label .pin", ".scroller"],
    ]) {
        await page.focus(button);
        await press(page, "Enter");
        assert.ok(await isWithin(part), button);
    }
    await page.focus(".strip");
    const before = await selection(page);
    await press(page, "ArrowRight");
    assert.ok((await isWithin(".strip")) && Math.abs((await selection(page)).start - before.start - before.ms) < 1e-5);

    const stalled = await view("shadows");
    for (const [button, part] of [
        ["#stalls p button", "#stalls"],
        [".chain button:last-child", ".details"],
        [".details p:last-child button", ".details"],
    ]) {
        await stalled.focus(button);
        await press(stalled, "Enter");
        assert.ok(await stalled.evaluate(near => Boolean(document.activeElement.closest(near)), part), button);
    }
});

test("axe-core finds nothing serious in either theme", async () => {
    const page = await view("sampled");
    await press(page, "2");
    for (const tab of ["frames", "events"]) {
        await page.click(`#tab-${tab}`);
        await settled(page);
        await assertAccessible(page);
    }
});
