// What the tests of view's page share. tests/cli/test_view.py names the traces, and runs them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { after, afterEach, before } from "node:test";
import { launch, open, settled } from "../support/browser.js";

const { DXPARITY, FOLDER } = process.env,
    TRACES = JSON.parse(process.env.TRACES);
let browser;
const pages = [];

before(async () => {
    browser = await launch();
});
afterEach(async () => {
    for (const page of pages.splice(0)) {
        assert.deepEqual(page.faults, []);
        await page.close();
    }
});
after(() => browser.close());

const run = (...words) => execFileSync(DXPARITY, words, { encoding: "utf8", maxBuffer: 2 ** 28 });

/** The options of a test that reads this trace. */
export const needs = name => ({ skip: !TRACES[name] && `${name} is absent` });

export const report = (name, ...words) => JSON.parse(run("report", ...TRACES[name], "--json", ...words));

/** At the Steam Deck's size. */
export async function view(name, options = {}) {
    const file = path.join(FOLDER, `${name}.html`);
    if (!existsSync(file)) run("view", ...TRACES[name], "-o", file);
    const page = await open(browser, file, { viewport: { width: 1280, height: 800 }, ...options });
    pages.push(page);
    await settled(page);
    return page;
}

export async function press(page, ...keys) {
    for (const key of keys) await page.keyboard.press(key);
    return settled(page);
}

/** As when the user edits the address. */
export async function go(page, fragment) {
    await page.evaluate(hash => {
        location.hash = hash;
        dispatchEvent(new HashChangeEvent("hashchange"));
    }, fragment);
    return settled(page);
}

/** The selected span's times in milliseconds, and whether any of it can be seen. */
export async function selection(page) {
    await settled(page);
    return page.evaluate(() => {
        const { spans } = dxparity.timeline.trace,
            { selected, view } = dxparity.state,
            [start, end] = [spans.start[selected], spans.end[selected]];
        const { clientHeight } = dxparity.timeline.parts.canvas,
            boxes = selected ? dxparity.boxesOf(selected) : [];
        const isSeen =
            end >= view.start &&
            start <= view.end &&
            boxes.some(box => box.y > 0 && box.y + box.height <= clientHeight);
        return { start: start / 1e6, ms: (end - start) / 1e6, isSeen, y: boxes[0]?.y + dxparity.state.scroll };
    });
}

export const length = state => state.view.end - state.view.start;
export const pictureOf = page => page.evaluate(() => document.querySelector(".tracks").toDataURL());

export function assertNear(seen, wanted, within, what = "") {
    assert.ok(Math.abs(seen - wanted) <= within, `${what}: ${seen} is not ${wanted}`);
}

/** Numbers from 0 up to 1, the same for each seed. */
export function seeded(seed) {
    return () => (seed = (seed * 48271 + 11) % 2147483647) / 2147483647;
}
