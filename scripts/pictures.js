// Makes the manual's pictures from the pages of `./dev demo`: node scripts/pictures.js [PICTURE]
import { fileURLToPath } from "node:url";
import { launch, open, settled } from "../tests/support/browser.js";

const inProject = name => fileURLToPath(new URL(`../${name}`, import.meta.url));
const browser = await launch();

async function take(name, picture, options, prepare) {
    if (process.argv[2] && process.argv[2] !== picture) return;
    const page = await open(browser, inProject(`build/demo/${name}.html`), options);
    await prepare(page);
    await settled(page);
    await page.screenshot({ path: inProject(`docs/pictures/${picture}.png`) });
}

await take("frames", "stall", { viewport: { width: 1400, height: 690 } }, page => page.keyboard.press("n"));

// From just before one frame's End Scene to just after the next one's After Draw, where they are closest.
await take("triangle9", "markers", { viewport: { width: 1400, height: 580 }, colorScheme: "dark" }, async page => {
    await page.evaluate(() => {
        const { spans, text } = dxparity.timeline.trace,
            timesOf = name => [...spans.start].filter((_, id) => text(spans.name[id]) === name).sort((a, b) => a - b);
        const draws = timesOf("After Draw"),
            [{ start, length }] = timesOf("End Scene")
                .slice(0, -1)
                .map((time, frame) => ({ start: time, length: draws[frame + 1] - time }))
                .sort((a, b) => a.length - b.length);
        dxparity.setView(start - length / 8, start + 1.25 * length);
    });
    await page.keyboard.press("Escape");
    await page.click("#tab-events");
    await settled(page);
    await page.click("#mark-visible");
});

// Down to the end of the timelines, with the first cause chosen.
await take("diff", "diff", { viewport: { width: 1400, height: 900 } }, async page => {
    await page.addStyleTag({ content: "#timelines { height: 860px }" });
    await page.click('.link[data-row="1"]');
    await page.evaluate(() => scrollTo(0, 0));
    await settled(page);
    const { y, height } = await page.locator("#timelines").boundingBox();
    await page.setViewportSize({ width: 1400, height: Math.ceil(y + height) });
});
await browser.close();
