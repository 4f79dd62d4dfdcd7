// Pages of real recordings and kernel traces.
import assert from "node:assert/strict";
import { test } from "node:test";
import { settled } from "../support/browser.js";
import { findSpan, lengthOf, placeOnScreen, press, printed, visit } from "./pages.js";

test("among noisy runs, a pass is called slower by the game's name for it", async () => {
    const page = await visit("noisy");
    assert.match(await page.textContent(".finding"), /Post: .*, 12\.0 ms slower/);
    assert.equal(await page.textContent('.fall .link[data-row="1"]'), "Post");
    assert.doesNotMatch(await page.locator("body").innerText(), /" vs /);
    assert.ok((await page.locator("#figures").innerText()).includes("56.198 ±88.606"));
    await page.click('.fall .link[data-row="1"]');
    await settled(page);
    assert.match(await page.locator("#details-b").innerText(), /^Post: Draw to/);
});

test("a wait that grew says why it counts for little, and what it waited for", async () => {
    const page = await visit("imgui"),
        row = page.locator(".fall", { hasText: "Wait for swap chain" });
    assert.match(await row.locator(".why").innerText(), /2\.8 ms more in B, but most of that is off the critical path/);

    const [a, b] = (await settled(page)).sides;
    assert.ok(lengthOf(b.frame) - lengthOf(a.frame) > 1e6);
    const worst = (await press(page, "1")).sides[1];
    assert.ok(lengthOf(worst.frame) > 1e6 * printed("imgui", "json").p99_ms.b);

    await press(page, "2");
    await page.click('.fall .link[data-row="1"]');
    await settled(page);
    const wait = await placeOnScreen(page, 1, await findSpan(page, 1, "Wait for swap chain"));
    await page.mouse.click(wait.x, wait.y);
    assert.equal((await settled(page)).row, 1);
    assert.match(await page.locator("#details-b").innerText(), /Wait for swap chain.*Waited for /s);
});

test("other programs and systems are said beside the verdict, and other processes' GPU work is shown", async () => {
    const page = await visit("systems");
    assert.match(
        await page.textContent("#doubts"),
        /different programs: .* on Windows, and B is vrcompositor on Linux/,
    );
    assert.match(await page.locator("#setup").innerText(), /os\s+Windows\s+Linux/);
    const owners = await page.evaluate(() => new Set(dxparity.panes[0].timeline.trace.spans.process).size);
    assert.ok(owners > 2);
});
