// The verdict, the waterfall and the tables.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../support/browser.js";
import { focused, near, printed, visit } from "./pages.js";

const barOf = (page, name) => page.locator(".fall", { hasText: name }).locator(".block").boundingBox();

test("it reads from the verdict down to the causes, within the first screen", async () => {
    const page = await visit("live"),
        tops = [];
    for (const part of ["#verdict", "#doubts", "#setup", "#layers", ".fall.choosable"])
        tops.push((await page.locator(part).first().boundingBox()).y);
    assert.ok(
        tops.every((top, index) => top < 400 && (!index || top > tops[index - 1])),
        `${tops}`,
    );
    assert.match(await page.textContent("#verdict"), /^B is [\d.]+ ms slower\./);
    assert.match(await page.textContent("#doubts"), /With one run a side/);
    assert.match(await page.textContent("#setup"), /Microsoft.*vkd3d-proton/);
});

test("the bars lead from A's time to B's, on the scale of the axis", async () => {
    const page = await visit("live");
    const [a, lighting, post, b] = await Promise.all(
        ["A: frame", "Lighting", "Post", "B: frame"].map(name => barOf(page, name)),
    );
    near(lighting.x, a.x + a.width, 1);
    near(post.x + post.width, lighting.x + lighting.width, 1);
    near(post.x, b.x + b.width, 0.1 * lighting.width);
    near(lighting.width / post.width, 4, 0.4);

    const [first, second] = await page.$$eval(".tick", ticks =>
        ticks.map(tick => ({ x: tick.getBoundingClientRect().x, ms: parseFloat(tick.textContent) })),
    );
    const xOf = ms => first.x + ((ms - first.ms) * (second.x - first.x)) / (second.ms - first.ms),
        { frame_ms } = printed("live", "json");
    near(a.x + a.width, xOf(frame_ms.a), 1);
    near(b.x + b.width, xOf(frame_ms.b), 1);
});

const FIGURES = (
    "busy_ms frame_ms median_ms p99_ms low_1_percent_ms low_01_percent_ms variation_ms hitches_per_1000 " +
    "dropped_percent displayed_ms displayed_variation_ms latency_ms display_latency_ms cpu_busy_ms gpu_busy_ms"
).split(" ");

/** The figures that the page should show once it shows all, in their order. */
function figuresOf(json) {
    const measured = json.busy_ms ?? json.frame_ms,
        row = figure =>
            figure ? [figure.a, figure.a_noise, figure.b, figure.b_noise, figure.delta, figure.noise] : [];
    const layers = Object.values(json.layers_ms).filter(ms => Math.abs(ms) >= 0.005);
    return [
        layers.sort((a, b) => Math.abs(b) - Math.abs(a)),
        [measured.a, measured.a_noise],
        json.causes.map(cause => [cause.own_ms.a, cause.own_ms.b, cause.delta_ms, cause.noise_ms]),
        [json.unexplained_ms, json.unexplained_noise_ms, measured.b, measured.b_noise],
        FIGURES.map(key => row(json[key])),
        json.causes.flatMap(cause => cause.functions ?? []).map(change => change.delta_ms),
        [json.ranking?.pipelines ?? [], json.causes.filter(cause => cause.hidden), json.pipelines, json.submissions]
            .flat()
            .map(entry => row(entry.own_ms)),
        json.frames.map(pair => [pair.submission_delta_ms ?? [], pair.a_ms, pair.b_ms, pair.b_ms - pair.a_ms]),
    ].flat(Infinity);
}

for (const name of ["runs", "hidden", "paired", "capped", "pacing"])
    test(`every figure and sentence is that of diff --json, and every margin the text's: ${name}`, async () => {
        const page = await visit(name),
            json = printed(name, "json");
        const { text, figures } = await page.evaluate(() => {
            for (let more; (more = document.querySelector("#more, #tables section > button"));) more.click();
            const parts = [
                "#layers, .fall:not(.head)",
                "#figures td",
                "#tables section:not(#hitches, #figures) td",
            ].flatMap(selector => [...document.querySelectorAll(selector)]);
            return { text: document.body.textContent, figures: [...parts].map(part => part.innerText).join(" ") };
        });
        const shown = figures.match(/−?\d+\.\d{3}\b/g).map(figure => Number(figure.replace("−", "-"))),
            expected = figuresOf(json);
        assert.equal(shown.length, expected.length);
        shown.forEach((figure, index) => near(figure, expected[index], 0.000501));

        const margins = new Set(printed(name, "txt").match(/±[\d.]+/g));
        const inFigures = await page.locator("#figures").innerText();
        assert.deepEqual(
            inFigures.match(/±[\d.]+/g).filter(margin => !margins.has(margin)),
            [],
        );

        const visible = await page.locator("header").textContent();
        for (const sentence of [
            json.headline,
            json.findings_text,
            json.advice_text,
            json.method_text,
            ...json.warnings,
        ])
            assert.ok(!sentence || visible.includes(sentence), sentence);
        assert.ok(!text.includes("NaN ms"));
    });

test("a button that goes away leaves the focus on what it showed", async () => {
    const page = await visit("hidden");
    const bars = await page.locator(".fall").count();
    await page.press("#more", "Enter");
    assert.ok((await page.locator(".fall").count()) > bars + 3);
    assert.ok(await page.evaluate(() => document.activeElement.matches(".fall .link")));
    await page
        .getByRole("button", { name: /^Show all/ })
        .first()
        .press("Enter");
    assert.match(await focused(page), /^TR /);
});

test("a name stays text, in a narrow window too, and can be copied", async () => {
    const page = await visit("paired", { viewport: { width: 400, height: 800 } });
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 400);
    assert.equal(await page.locator("img").count(), 0);

    // Firefox grants a test no access to the clipboard.
    await page.evaluate(() => void (navigator.clipboard.writeText = async text => void (window.copied = text)));
    await page.locator(".fall", { hasText: "</script><img" }).getByText("Copy").click();
    assert.match(await page.evaluate(() => window.copied), /^<\/script><img src=1>(Long){40}$/);
});

test("other work is said before any time", async () => {
    const text = await (await visit("work")).locator("header").innerText();
    assert.match(text, /B does not do the same work: 8 draws a frame against 24\.\s+B is 5\.0 ms faster\./);
    assert.equal(text.split("same work").length, 2);
});

test("axe-core finds nothing serious in either theme", async () => {
    const page = await visit("runs");
    await page.click('.fall .link[data-row="1"]');
    await assertAccessible(page);
});

test("worse pacing leads the page, with its gates and figures, and dropped frames are marked", async () => {
    const page = await visit("pacing");
    assert.equal(await page.locator("h1.slower b").innerText(), "B's pacing is worse:");
    assert.deepEqual(
        await page.locator("#gates li.passed").allInnerTexts(),
        printed("pacing", "json").gates.map(gate => gate.text),
    );
    assert.match(await page.locator("#figures").innerText(), /Dropped frames in 100.*25\.000.*worse/);
    assert.ok((await page.locator("#figures").boundingBox()).y < (await page.locator("#layers").boundingBox()).y);

    const marked = await page.evaluate(() =>
        dxparity.panes.map(({ timeline: { trace, parts } }) => {
            const { canvas } = parts,
                pixels = new Uint32Array(
                    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer,
                );
            return [trace.runs[0].dropped.length, pixels.includes(0xffbe2f7b)];
        }),
    );
    assert.deepEqual(marked[0], [0, false]);
    assert.equal(marked[1][0], 300);
    await assertAccessible(page);
});
