// The page of `trend`. tests/cli/test_trend_page.py makes the pages, with their JSON and text beside them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, afterEach, test } from "node:test";
import { assertAccessible, launch, open, settled } from "../support/browser.js";

const browser = await launch(),
    opened = [];
const fileOf = name => path.join(process.env.PAGES, name);

after(() => browser.close());
afterEach(async () => {
    for (const page of opened.splice(0)) {
        assert.deepEqual(page.faults, []);
        await page.close();
    }
});

async function view(name, fragment = "") {
    const page = await open(browser, fileOf(`${name}.html`), { fragment, viewport: { width: 1280, height: 800 } });
    opened.push(page);
    return page;
}

async function press(page, ...keys) {
    for (const key of keys) await page.keyboard.press(key);
    return settled(page);
}

test("it has the figures of the text, and a step has its comparison", async () => {
    const page = await view("steps"),
        result = JSON.parse(readFileSync(fileOf("steps.json"), "utf8")),
        text = readFileSync(fileOf("steps.txt"), "utf8").replace(/ +/g, " ");
    assert.equal(await page.textContent("#verdict"), result.headline);
    const cells = await page.locator("#table tr:nth-child(6) td").allTextContents();
    assert.ok(text.includes(cells.slice(0, 5).join(" ")), cells.join(" "));

    await page.click("#findings button");
    const details = await page.textContent("#details");
    for (const part of [result.steps[0].text, result.steps[0].diff.summary, "Mesa 24.1 to Mesa 24.2", "gpuPost"])
        assert.ok(details.includes(part), part);
    assert.equal(await page.textContent("#details code"), "dxparity diff build03 build04");
    assert.equal(await page.locator("img").count(), 0);
});

test("the chart puts the step between its builds, and the pointer finds them", async () => {
    const page = await view("steps"),
        centres = selector =>
            page.$$eval(selector, parts =>
                parts.map(part => part.getBoundingClientRect()).map(box => [box.x + box.width / 2, box.y]),
            );
    const points = await centres("#chart .value"),
        [[step]] = await centres("#chart path.change");
    assert.ok(points.length === 10 && points[3][0] < step && step < points[4][0]);
    assert.ok(points[3][1] - points[4][1] > 50 && Math.abs(points[2][1] - points[3][1]) < 10);
    await page.mouse.click(...points[2]);
    assert.deepEqual(await settled(page), { figure: 0, build: 2, finding: -1, theme: "" });
    assert.match(await page.textContent("#tooltip"), /^build02Frame time, ms: 10\.\d\d ±/);
});

test("keys reach every build, finding and figure, and the address keeps the choice", async () => {
    const page = await view("steps");
    assert.equal((await settled(page)).build, 7);
    assert.equal((await press(page, "p")).build, 4);
    assert.equal((await press(page, "Home", "ArrowRight")).build, 1);
    assert.equal((await press(page, "End", "ArrowLeft", "ArrowLeft")).finding, 1);
    const chosen = await press(page, "f", "f", "Shift+F", "t");
    assert.equal(await page.textContent("#chart-title"), "Median, ms");
    assert.deepEqual(await settled(await view("steps", await page.evaluate(() => location.hash))), chosen);
    assert.equal((await press(page, "Escape")).build, -1);
    assert.equal((await settled(await view("steps", "#build=99&figure=none&finding=1"))).build, 4);
});

for (const name of ["steps", "long", "flat"])
    test(`${name}: the chart and its details fit a small screen, and axe-core finds nothing serious`, async () => {
        const page = await view(name);
        const seen = await page.evaluate(() => ({
            bottom: document.getElementById("details").getBoundingClientRect().bottom,
            width: document.documentElement.scrollWidth,
        }));
        assert.ok(seen.bottom <= 800 && seen.width <= 1280, JSON.stringify(seen));
        await assertAccessible(page);
    });
