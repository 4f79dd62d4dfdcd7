// Opens the pages of `diff` in the folder $PAGES. tests/cli/test_diff_page.py makes them, and runs the tests here.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, before } from "node:test";
import { launch, open } from "../support/browser.js";

let browser;
const opened = [];

before(async () => {
    browser = await launch();
});
after(() => browser.close());
afterEach(async () => {
    for (const page of opened.splice(0)) {
        await page.close();
        assert.deepEqual(page.faults, []);
    }
});

/** At the Steam Deck's size, unless the options give another. */
export async function visit(name, options) {
    const viewport = { width: 1280, height: 800 };
    opened.push(await open(browser, `${process.env.PAGES}/${name}.html`, { viewport, ...options }));
    return opened.at(-1);
}

/** What `diff` printed for the same arguments: "json" or "txt". */
export function printed(name, form) {
    const text = readFileSync(`${process.env.PAGES}/${name}.${form}`, "utf8");
    return form === "json" ? JSON.parse(text) : text;
}

export function near(a, b, slack) {
    assert.ok(Math.abs(a - b) <= slack, `${a} is not near ${b}`);
}

/** The tag and the text of what has the focus. */
export function focused(page) {
    return page.evaluate(() => `${document.activeElement.tagName} ${document.activeElement.innerText.slice(0, 60)}`);
}
