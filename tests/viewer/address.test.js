// The address holds the whole view.
import assert from "node:assert/strict";
import { test } from "node:test";
import { settled } from "../support/browser.js";
import { go, needs, press, seeded, view } from "./pages.js";

/** All that the user sees and has chosen, with times to the nanosecond. */
async function screenOf(page) {
    const state = await settled(page),
        seen = await page.evaluate(() => ({
            texts: ["header", "#details", "[role=tab][aria-selected=true]", "#stalls"].map(
                part => document.querySelector(part).textContent,
            ),
            found:
                document.getElementById("events").hidden ||
                [...document.querySelectorAll("#search, #provider, #event-count")].map(
                    part => part.value ?? part.textContent,
                ),
            rows: [...document.querySelectorAll(".label")]
                .map(label => `${label.style.top} ${label.textContent}`)
                .sort(),
            filter: document.querySelector(".row-filter").value,
            theme: document.documentElement.className,
        }));
    return { ...seen, ...state, view: Object.values(state.view).map(time => Math.round(time / 1000)) };
}

const addressOf = page => page.evaluate(() => location.hash);

test(
    "a reload keeps the search, the provider, the ranking, the theme and a frame's figures",
    needs("steamvr"),
    async () => {
        const page = await view("steamvr");
        await page.click("#tab-stalls");
        await page.click("#stalls p button");
        await press(page, "t", "2", "/");
        await page.keyboard.type("a & b=,%");
        await page.selectOption("#provider", { index: 3 });
        const before = await screenOf(page);
        assert.match(before.texts.join(), /Frame \d+.*Layer.*Group them/s);
        await page.reload();
        assert.deepEqual(await screenOf(page), before);
    },
);

for (const name of ["sampled", "presentmon"]) {
    test(`${name}: random views survive the round trip`, needs(name), async () => {
        const page = await view(name),
            other = await view(name),
            random = seeded(name.length);
        const pick = list => list[Math.floor(random() * list.length)],
            keys = [..."wwsad012hfmlxinv.t", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowUp"];
        const click = selector =>
            page.$$eval(selector, (all, share) => all[Math.floor(share * all.length)]?.click(), random());
        const actions = [
            () => page.fill(".row-filter", pick(["", "thread", "queue pid"])),
            () => click("[role=tab]"),
            () => click(".details button"),
            () => click(".label button"),
            () => click("#stalls button"),
            async () => {
                await page.mouse.move(300 + Math.round(random() * 600), 250);
                await page.mouse.down();
                await page.mouse.move(300 + Math.round(random() * 600), 250);
                await page.mouse.up();
            },
        ];
        const addresses = new Set();
        for (let round = 0; round < 10; round++) {
            await page.bringToFront();
            await page.focus(".scroller");
            await press(page, pick(keys), pick(keys), pick(keys));
            await pick(actions)();
            const seen = await screenOf(page);
            // After a long burst of changes the address follows a moment later.
            await page.waitForFunction(() => location.hash === dxparity.address());
            const address = await addressOf(page);
            addresses.add(address);
            await other.bringToFront();
            await go(other, address);
            assert.deepEqual(await screenOf(other), seen, address);
        }
        assert.ok(addresses.size > 7);
    });
}
