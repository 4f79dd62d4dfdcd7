// Prints what a page holds, at twice the usual pixel density: node inspect_page.js PAGE [FRAGMENT [SEARCH]]
import { launch, open, settled } from "./browser.js";

const browser = await launch(),
    page = await open(browser, process.argv[2], { deviceScaleFactor: 2 });
await page.evaluate(fragment => {
    location.hash = fragment;
    // At once, or the page may write its own fragment back before it hears of this one.
    dispatchEvent(new HashChangeEvent("hashchange"));
}, process.argv[3] ?? "");
await page.click("#tab-events");
if (process.argv[4]) {
    await page.selectOption("#provider", "all");
    await page.fill("#search", process.argv[4]);
    await page.press("#event-list", "Enter");
}
const state = await settled(page);
const seen = await page.evaluate(() => ({
    facts: dxparity.facts,
    text: document.body.innerText,
    events: [...document.querySelectorAll(".event")].map(row => row.lastChild.textContent),
    chosen: document.getElementById("details").innerText,
    images: document.images.length,
    density: document.querySelector(".tracks").width / document.querySelector(".tracks").clientWidth,
}));
console.log(JSON.stringify({ ...seen, state, faults: page.faults }));
await browser.close();
