// The search finds whatever is drawn.
import assert from "node:assert/strict";
import { test } from "node:test";
import { settled } from "../support/browser.js";
import { needs, press, selection, view } from "./pages.js";

/** In the page: the labels that are written on spans, at several zooms. */
function drawnLabels() {
    const pen = document.querySelector(".tracks").getContext("2d"),
        labels = new Set(),
        middle = dxparity.state.view.start;
    // Only a span's label is given a width.
    pen.fillText = (words, x, y, width) => width && labels.add(words.replace(/…$/, ""));
    dxparity.facts.completeFrom = 0;
    for (const reach of [2e5, 2e6, 8e6, 4e7]) {
        dxparity.setView(middle - reach, middle + reach);
        dxparity.drawNow();
    }
    delete pen.fillText;
    return [...labels];
}

function countFound(labels) {
    const box = document.getElementById("search");
    return labels.map(label => {
        box.value = label;
        box.dispatchEvent(new Event("input"));
        return [label, parseInt(document.getElementById("event-count").textContent)];
    });
}

for (const name of ["sampled", "steamvr", "amdgpu"]) {
    test(`${name}: every label on the screen is found`, needs(name), async () => {
        const page = await view(name);
        await press(page, "2", "/");
        const labels = await page.evaluate(drawnLabels);
        assert.ok(labels.length > 8);
        assert.deepEqual(
            (await page.evaluate(countFound, labels)).filter(([, count]) => !count),
            [],
        );
    });
}

test("flips and a process's work are found, and come into view", needs("steamvr"), async () => {
    const page = await view("steamvr");
    await press(page, "/");
    for (const words of ["Flip", "pid 14808"]) {
        await page.fill("#search", words);
        await settled(page);
        const first = page.locator(".event", { hasText: words }).first();
        assert.ok((await first.getAttribute("title")).includes(words));
        await first.click();
        assert.ok((await selection(page)).isSeen);
    }
});
