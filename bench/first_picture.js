// Prints, as JSON, how long each page takes to its first picture, and to redraw at each zoom: node first_picture.js PAGE...
import { launch, open } from "../tests/support/browser.js";

const ROUNDS = 5,
    REDRAWS = 15;

/** Reading a pixel back makes the browser finish the drawing. */
function redraw({ length, redraws }) {
    const pen = document.querySelector(".tracks").getContext("2d"),
        whole = dxparity.facts.end;
    let best = Infinity;
    for (let i = 0; i < redraws; i++) {
        const middle = whole / 2 + (i * Math.min(length, whole)) / 100,
            start = performance.now();
        dxparity.setView(middle - length / 2, middle + length / 2);
        dxparity.drawNow();
        pen.getImageData(0, 0, 1, 1);
        best = Math.min(best, performance.now() - start);
    }
    return best;
}

const browser = await launch(),
    results = [];
for (const file of process.argv.slice(2)) {
    const result = { load: Infinity, redraws: {} };
    for (let round = 0; round < ROUNDS; round++) {
        const page = await open(browser, file);
        const shown = await page.evaluate(
            () => new Promise(resolve => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))),
        );
        result.load = Math.min(result.load, shown / 1000);
        for (let length = 1e5; length <= 1e13; length *= 10) {
            result.redraws[length] = Math.min(
                result.redraws[length] ?? Infinity,
                await page.evaluate(redraw, { length, redraws: REDRAWS }),
            );
        }
        result.spans = await page.evaluate(() => dxparity.facts.spans);
        await page.close();
    }
    results.push(result);
}
await browser.close();
console.log(JSON.stringify(results));
