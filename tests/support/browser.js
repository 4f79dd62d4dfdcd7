// Opens a page of `dxparity view` or `diff` in the system's Chromium or Firefox, for the tests, the benchmark and the pictures.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

/** Long enough for a loaded machine. */
const TIMEOUT_MS = 60_000;

export const isFirefox = process.env.DXPARITY_BROWSER === "firefox";

function findProgram(...names) {
    const found = process.env.PATH.split(path.delimiter)
        .flatMap(folder => names.map(name => path.join(folder, name)))
        .find(existsSync);
    assert.ok(found, `${names[0]} is not on PATH`);
    return found;
}

/** An unpatched Firefox, over WebDriver BiDi. It refuses to run as root in another user's HOME, so it gets its own. */
function launchFirefox() {
    const home = mkdtempSync(path.join(tmpdir(), "dxparity-firefox-"));
    process.on("exit", () => rmSync(home, { recursive: true, force: true }));
    return firefox.launch({
        channel: "moz-firefox",
        executablePath: process.env.FIREFOX ?? findProgram("firefox-esr", "firefox"),
        env: { PATH: process.env.PATH, HOME: home },
        firefoxUserPrefs: { "dom.ipc.processPrelaunch.enabled": false, "general.smoothScroll": false },
    });
}

export function launch() {
    if (isFirefox) return launchFirefox();
    return chromium.launch({
        executablePath: process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome"),
        args: ["--disable-gpu", "--disable-quic"],
    });
}

/**
 * `page.faults` collects whatever the console complains of, and any request beyond the file itself. `fragment` is the
 * address's, with its "#". Firefox ignores `colorScheme`, so tests press T.
 */
export async function open(browser, file, { fragment = "", ...options } = {}) {
    const page = await browser.newPage({ viewport: { width: 1500, height: 900 }, ...options });
    page.setDefaultTimeout(TIMEOUT_MS);
    page.faults = [];
    page.on("pageerror", error => page.faults.push(error.stack));
    page.on("console", message => {
        // Tests that read pixels back make Chromium offer advice.
        if (["error", "warning"].includes(message.type()) && !message.text().includes("willReadFrequently"))
            page.faults.push(message.text());
    });
    page.on("request", request => /^(file|data):/.test(request.url()) || page.faults.push(request.url()));
    await page.goto(pathToFileURL(file).href + fragment);
    return page;
}

/** Waits until the page has drawn what was just done, and returns what the user has chosen. */
export function settled(page) {
    return page.evaluate(async () => {
        await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
        return JSON.parse(JSON.stringify(dxparity.state, (_, value) => (value instanceof Set ? [...value] : value)));
    });
}

/** Fails on what axe-core calls serious or critical, in either theme. */
export async function assertAccessible(page) {
    await page.evaluate(axe.source);
    const found = await page.evaluate(async () => {
        const lines = [];
        for (let turn = 0; turn < 2; turn++) {
            const theme = document.documentElement.classList.toggle("dark") ? "dark" : "light";
            for (const { id, impact, nodes } of (await window.axe.run({ resultTypes: ["violations"] })).violations) {
                if (["serious", "critical"].includes(impact))
                    lines.push(...nodes.map(node => `${theme}: ${id}: ${node.target}: ${node.failureSummary}`));
            }
        }
        return lines;
    });
    assert.deepEqual(found, []);
}
