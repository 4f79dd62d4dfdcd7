// Pacing, memory and the log: in the header, in the dialog of figures and on the timeline.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../support/browser.js";
import { press, report, view } from "./pages.js";

test("dropped frames are in the header, and the dialog has report's latency", async () => {
    const page = await view("drops"),
        [{ dropped_frames, latency_ms }] = report("drops").processes;
    assert.match(
        await page.innerText(".faults"),
        new RegExp(`^Dropped: ${dropped_frames} of .* fourth frame is dropped`),
    );
    await press(page, "g");
    const row = page.locator("#figures tr", { hasText: "Latency from Present" });
    assert.equal(await row.locator("td").first().innerText(), latency_ms.mean.toFixed(2));
});

test("a leak is in the header, its holder in the dialog, and a warning stays text", async () => {
    const page = await view("leak");
    assert.match(await page.innerText(".faults"), /^Memory grows steadily by 40.* "Chunk/);
    const titles = await page.evaluate(() => dxparity.facts.tracks.map(track => track.title));
    assert.ok(titles.includes("Warnings in the log"));
    await page.click("#open-figures");
    assert.match(await page.innerText("#figures"), /<b>Refused<\/b>[^]*Who holds it[^]*100%.*"Chunk/);
    await assertAccessible(page);
    await press(page, "Escape");
    assert.ok(await page.isHidden("#figures"));
});
