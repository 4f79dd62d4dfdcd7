// Uses the page of the trace "trace" as a person does.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { settled } from "../support/browser.js";
import { length, pictureOf, press as pressOn, view } from "./pages.js";

const { MARKER, CAUSE } = process.env;
let page, opening;

const picture = () => pictureOf(page);
const press = (...keys) => pressOn(page, ...keys);
const shownStall = () => page.evaluate(() => dxparity.facts.stalls[dxparity.state.stall]);

beforeEach(async () => {
    page = await view("trace", { viewport: { width: 1500, height: 900 } });
    await page.click("#tab-stalls");
    opening = await press("Escape", "n");
});

/** Where on the screen a span is widest. */
async function pointAt(id) {
    const canvas = await page.locator(".tracks").boundingBox(),
        boxes = await page.evaluate(span => dxparity.boxesOf(span), id);
    const box = boxes.reduce((a, b) => (b.width > a.width ? b : a));
    return [canvas.x + box.x + box.width / 2, canvas.y + box.y + box.height / 2];
}

test("the worst stall leads to its cause", async () => {
    const stall = await shownStall();
    assert.match(await page.textContent("#summary"), /Bottleneck: \w+/);
    assert.ok(stall.group === 0 && opening.view.start < stall.start && opening.view.end > stall.end);

    const withArrows = await picture();
    await press("Escape");
    assert.notEqual(await picture(), withArrows);
    await page.click("#stalls .stall");
    await settled(page);
    assert.equal(await picture(), withArrows);
    assert.ok((await page.textContent("#details")).includes(stall.text));
    assert.ok((await page.textContent("#details .chain button:last-child")).includes(CAUSE));
    assert.equal((await press(...stall.chain.map(() => "]"))).selected, stall.chain.at(-1));
});

test("keys, wheel and drag zoom and pan, and the address keeps the view", async () => {
    const before = await picture(),
        closer = await press("w", "w");
    assert.ok(length(closer) < length(opening) * 0.7);
    assert.notEqual(await picture(), before);
    assert.ok((await press("a")).view.start < closer.view.start);

    await page.mouse.move(700, 300);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -300);
    await page.keyboard.up("Control");
    await page.waitForFunction(most => dxparity.state.view.end - dxparity.state.view.start < most, length(closer) / 2);
    const zoomed = await settled(page);
    await page.keyboard.down("Shift");
    await page.mouse.down();
    await page.mouse.move(800, 300, { steps: 2 });
    await page.mouse.up();
    await page.keyboard.up("Shift");
    const panned = await settled(page);
    assert.ok(panned.view.start < zoomed.view.start && Math.abs(length(panned) - length(zoomed)) < 1);

    await page.waitForURL(url => url.hash.startsWith(`#ms=${(panned.view.start / 1e6).toFixed(6)}`));
    await page.reload();
    const reloaded = await settled(page);
    assert.ok(Math.abs(reloaded.view.start - panned.view.start) < 2 && reloaded.stall === panned.stall);
    assert.ok(length(await press("0")) > 5 * length(opening));
});

test("a search finds markers, which become lines", async () => {
    await press("Escape", "/");
    const all = await page.textContent("#event-count"),
        before = await picture();
    await page.keyboard.type(MARKER.toUpperCase());
    await settled(page);
    const rows = await page.locator(".event").allTextContents();
    assert.ok(rows.length > 3 && rows.every(row => row.includes(MARKER)));
    assert.notEqual(await page.textContent("#event-count"), all);

    await page.click(".event:nth-child(1)");
    await page.click(".event:nth-child(3)", { modifiers: ["Shift"] });
    assert.equal((await settled(page)).marks.length, 3);
    assert.notEqual(await picture(), before);
    assert.equal((await press("ArrowUp", " ")).marks.length, 2);
    await page.selectOption("#provider", {
        label: (await page.locator("#provider option").allTextContents()).find(label => label.startsWith("GPU work")),
    });
    await settled(page);
    assert.equal(await page.textContent("#event-count"), "0 events");
});

test("a span has a tooltip and can be selected, measured, pinned and folded", async () => {
    const stall = await shownStall(),
        [x, y] = await pointAt(stall.chain[0]);
    await page.mouse.move(x, y);
    assert.match(await page.textContent("#tooltip"), /ms from/);
    await page.mouse.click(x, y);
    assert.equal((await settled(page)).selected, stall.chain[0]);
    const { range } = await press("m");
    assert.ok(range.start <= stall.start && range.end >= stall.end);

    assert.equal((await press("i")).pinned.length, 1);
    assert.ok((await pointAt(stall.chain[0]))[1] < y);
    assert.equal((await press("x")).toggled.length, opening.toggled.length + 1);
});

test("a drag measures a range", async () => {
    await page.mouse.move(400, 300);
    await page.mouse.down();
    await page.mouse.move(900, 300, { steps: 2 });
    await page.mouse.up();
    const { range } = await settled(page),
        share = (range.end - range.start) / length(opening);
    assert.ok(share > 0.5 && share < 0.6);
    assert.ok((await page.locator("#details tr").count()) > 2);
    assert.ok((await page.textContent("#details")).includes((range.start / 1e6).toFixed(3)));
});

test("the strip goes to a frame, and help, themes and arrow keys work", async () => {
    const strip = await page.locator(".strip").boundingBox();
    await page.mouse.click(strip.x + strip.width * 0.9, strip.y + 30);
    await settled(page);
    assert.match(await page.textContent("#details b"), /^(Frame|Hitch in frame) \d+$/);

    const light = await picture();
    await press("t");
    assert.ok(await page.isVisible("html.dark"));
    assert.notEqual(await picture(), light);
    assert.ok((await press("Escape", "ArrowDown", "ArrowDown", "ArrowRight")).selected > 0);
    await press("?");
    assert.ok(await page.isVisible("#help"));
});
