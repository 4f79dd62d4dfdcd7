// Uses the pages of `diff` in the folder $PAGES as a person does. tests/cli/test_diff_page.py makes them and runs this.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { launch, open } from "./support/browser.js";

let browser, page;

before(async () => {
    browser = await launch();
});
after(() => browser.close());
afterEach(async () => {
    assert.deepEqual(page.faults, []);
    await page.close();
});

/** What the user has chosen, once it is drawn. */
function shown() {
    return page.evaluate(async () => {
        await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
        const { frames, view, row } = dxparity.state;
        return { frames, numbers: frames.map(frame => frame.number), view, length: view.end - view.start, row };
    });
}

async function visit(name, options) {
    page = await open(browser, `${process.env.PAGES}/${name}.html`, options);
    return shown();
}

async function press(...keys) {
    for (const key of keys) await page.keyboard.press(key);
    return shown();
}

/** How many pixels of each side's lanes of one kind have the colour that marks the chosen cause. */
function marked(holds) {
    return page.evaluate(wanted => {
        const canvas = document.getElementById("tracks"),
            counts = [0, 0];
        for (const { side, top, height } of dxparity.allLanes.filter(lane => lane.holds === wanted)) {
            const { data } = canvas.getContext("2d").getImageData(0, top, canvas.width, height);
            for (let i = 0; i < data.length; i += 4) counts[side.index] += data[i] === 0xa0 && data[i + 1] === 0x24;
        }
        return counts.map(Boolean);
    }, holds);
}

const barOf = name => page.locator(".fall", { hasText: name }).locator(".block").boundingBox();
const near = (a, b, slack) => assert.ok(Math.abs(a - b) <= slack, `${a} is not near ${b}`);

test("the bars lead from A's time to B's, to scale", async () => {
    await visit("live");
    const [a, lighting, post, b] = await Promise.all(["A: frame", "Lighting", "Post", "B: frame"].map(barOf));
    assert.match(await page.textContent("#verdict"), /^B is [\d.]+ ms slower\./);
    assert.match(await page.textContent("#setup"), /Microsoft.*vkd3d-proton/);
    near(lighting.x, a.x + a.width, 1);
    near(post.x + post.width, lighting.x + lighting.width, 1);
    near(post.x, b.x + b.width, 0.1 * lighting.width);
    near(lighting.width / post.width, 4, 0.4);

    const bars = await page.locator(".fall").count();
    await page.click("#more");
    assert.ok((await page.locator(".fall").count()) > bars + 3);
});

test("a chosen cause is marked on both sides, on the path only if it is there", async () => {
    await visit("live");
    assert.deepEqual(await marked("spans"), [false, false]);
    await page.getByRole("button", { name: "Lighting" }).click();
    await shown();
    assert.deepEqual([await marked("path"), await marked("spans")].flat(), [true, true, true, true]);
    await page.getByRole("button", { name: "Simulate" }).click();
    await shown();
    assert.deepEqual([await marked("path"), await marked("spans")].flat(), [false, false, true, true]);
});

test("frames are chosen, stepped through, zoomed and panned, and the address keeps them", async () => {
    const opening = await visit("live");
    assert.deepEqual(
        (await press("n", "n", "p")).numbers,
        opening.numbers.map(number => number + 1),
    );
    const zoomed = await press("w");
    assert.ok(zoomed.length < opening.length && (await press("d")).view.start > zoomed.view.start);

    await page.selectOption("#sight", "Worst frames");
    const worst = await press("w");
    assert.ok(worst.frames[1].end - worst.frames[1].start > 30e6);
    await page.waitForURL(url => url.hash.includes(`${worst.numbers}&ns=${Math.round(worst.view.start)}`));
    await page.reload();
    assert.deepEqual((await shown()).numbers, worst.numbers);
    near((await shown()).length, worst.length, 2);

    await page.click("#strip", { position: { x: 240, y: 10 } });
    const { frames } = await shown();
    assert.ok(frames[0].place < 3 && frames[1].number === worst.numbers[1]);
});

test("the pointer and the keys both tell about a span", async () => {
    await visit("live");
    const position = await page.evaluate(() => {
        const lane = dxparity.allLanes.findLast(({ holds }) => holds === "path"),
            zero = dxparity.state.frames[1].start,
            box = lane.boxes.find(({ start, look }) => start > zero && look.name === "Lighting");
        return {
            x: dxparity.makeScale(document.getElementById("tracks").clientWidth).x(box.start - zero) + 9,
            y: lane.top + 5,
        };
    });
    await page.hover("#tracks", { position });
    assert.match(await page.textContent("#tooltip"), /^LightingB: Critical path[67]\.\d+ ms.*Counts in Lighting/);

    await page.focus("#tracks");
    await press("ArrowDown", "ArrowDown");
    for (let i = 0; i < 20 && !(await page.textContent("#details")).startsWith("Lighting"); i++)
        await press("ArrowRight");
    assert.equal((await press("Enter")).row, 1);
    assert.equal((await press("Escape")).row, 0);
});

test("replays show one frame on both sides, and a name stays text in a narrow window", async () => {
    const opening = await visit("paired", { viewport: { width: 400, height: 800 } });
    // Firefox grants a test no access to the clipboard.
    await page.evaluate(() => (navigator.clipboard.writeText = async text => (window.copied = text)));
    assert.equal(opening.numbers[0], opening.numbers[1]);
    assert.match(await page.textContent("#verdict"), /^B is [\d.]+ ms faster\./);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 400);
    assert.equal(await page.locator("img").count(), 0);
    await page.locator(".fall", { hasText: "</script><img" }).getByText("Copy").click();
    await page.getByText("Copied").waitFor();
    assert.match(await page.evaluate(() => window.copied), /^<\/script><img src=1>(Long){40}$/);
    await page.getByRole("button", { name: "Frame 70" }).click();
    assert.deepEqual((await press("n")).numbers, [71, 71]);
});

test("a side with only frame times still has its frames", async () => {
    const { frames } = await visit("log");
    assert.equal(frames[1].end - frames[1].start, 12e6);
    assert.deepEqual(
        await page.evaluate(() => dxparity.allLanes.filter(lane => lane.side.index).map(lane => lane.holds)),
        ["frames"],
    );
    assert.match(await page.textContent("#limits"), /holds 2,000 of B's (20,000|19,999) frames/);
});

test("other work is said before any time", async () => {
    await visit("work");
    const text = await page.locator("header").innerText();
    assert.match(text, /B does not do the same work: 8 draws a frame against 24\.\s+B is 5\.0 ms faster\./);
    assert.equal(text.split("same work").length, 2);
});
