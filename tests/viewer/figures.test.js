// Every figure that the page writes is one of `report --json`, and for a selection of `report --from --to`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { settled } from "../support/browser.js";
import { assertNear, go, needs, press, report, seeded, selection, view } from "./pages.js";

const LENGTH = String.raw`(-?[\d.]+ (?:ms|µs|s))`;

/** A figure must be the value, rounded to the digits that it shows. */
function assertShows(written, ms, what) {
    const [, digits, unit] = written?.match(/^≈?(-?[\d.]+) ?(.*)$/) ?? assert.fail(`${what} is not shown`),
        scale = { s: 1000, µs: 0.001 }[unit] ?? 1;
    assertNear(digits * scale, ms, 0.51 * scale * 10 ** -(digits.split(".")[1]?.length ?? 0) + 1e-6, what);
}

const after = (words, before) => words.match(new RegExp(`${before} ${LENGTH}`))?.[1];
const sum = (list, value) => list.reduce((total, item) => total + value(item), 0);
const count = written => Number(written.replaceAll(",", ""));

/** Each table's lines, with their cells by the column's title. */
function readTables() {
    const tables = {};
    for (const table of document.querySelectorAll(".details table")) {
        const [head, ...rows] = [...table.rows].filter(row => row.cells.length > 1),
            path = [];
        tables[table.className] = rows.map(row => {
            const name = row.querySelector(".name"),
                depth = parseInt(name.style.paddingLeft) / 12;
            path[depth] = name.title;
            const cells = [...head.cells]
                .slice(1)
                .map((title, index) => [title.textContent, row.cells[index + 1].textContent]);
            return { title: name.title, depth, top: path[0], ...Object.fromEntries(cells) };
        });
    }
    return { layers: [], gpu: [], threads: [], calls: [], samples: [], ...tables };
}

function checkLayers(lines, column, layers) {
    for (const [layer, ms] of Object.entries(layers))
        assertShows(lines.find(line => !line.depth && line.title === layer)?.[column] || "0.000", ms, layer);
}

/** Several lines may have a name, under different threads or parents. */
function checkNamed(lines, entries, what) {
    for (const { name } of entries) {
        const own = lines.filter(line => line.depth && line.title === name),
            alike = entries.filter(entry => entry.name === name);
        assert.equal(
            sum(own, line => count(line.n)),
            sum(alike, entry => entry.count),
            `${what} ${name}`,
        );
        assertNear(
            sum(own, line => Number(line.ms)),
            sum(alike, entry => entry.total_ms),
            0.00051 * own.length,
            `${what} ${name}`,
        );
    }
}

function checkGpu(lines, { engines, processes }) {
    const whole = lines.filter(line => !line.depth && line.n);
    assert.equal(
        sum(whole, line => count(line.n)),
        sum(engines, engine => engine.count),
    );
    for (const { name, pid, count: jobs, total_ms } of engines) {
        const owner = pid ? `pid ${pid}` : "unknown process",
            own = lines.filter(line => line.top.startsWith(name));
        const line =
            own.find(each => each.depth < 2 && each.title.endsWith(owner)) ?? own.find(each => each.title === name);
        assert.equal(count(line.n), jobs, name);
        assertShows(line.ms, total_ms, name);
    }
    checkNamed(
        lines,
        processes.flatMap(process => process.passes),
        "pass",
    );
}

function checkThreads(lines, { threads }) {
    assert.equal(lines.length, threads.length);
    const columns = { Running: "running_ms", Blocked: "blocked_ms", Ready: "ready_ms", "In waits": "waits_ms" };
    for (const thread of threads) {
        const line = lines.find(each => new RegExp(`(^thread| ) ?${thread.tid}(,|$)`).test(each.title));
        for (const [column, key] of Object.entries(columns))
            assertShows(line[column] || "0.000", thread[key], `${line.title} ${column}`);
        assert.equal(line.Running?.startsWith("≈") ?? false, thread.running_estimated ?? false);
    }
}

function checkSamples(lines, process) {
    const modules = process.all_modules ?? [];
    assert.equal(
        sum(
            lines.filter(line => !line.depth),
            line => count(line.Samples),
        ),
        process.cpu_samples ?? 0,
    );
    for (const { module } of modules)
        assert.equal(
            count(lines.find(line => !line.depth && line.title === module).Samples),
            sum(modules, each => (each.module === module ? each.samples : 0)),
        );
}

async function checkSummary(page, process) {
    const header = await page.textContent("#summary"),
        { mean, median, p99, worst } = process.frame_ms;
    assert.ok(
        header.includes(` ${process.frames.toLocaleString("en")} frame`) &&
            header.includes(`${process.bottleneck}. ${process.verdict}`),
    );
    if (!process.layers_ms) return;
    for (const [name, ms] of Object.entries({ mean, median, percentile: p99 }))
        assertShows(after(header, name), ms, name);
    const layers = (await page.locator("#summary .layers > *").allTextContents()).join();
    for (const [layer, ms] of Object.entries(process.layers_ms)) {
        if (ms >= 0.005) assertShows(after(layers, layer), ms, layer);
    }
    assertShows(after(await page.textContent(".jumps"), "Worst"), worst, "worst");

    const entries = kind =>
        page.$$eval(`#frames .${kind}`, all => all.map(entry => [...entry.children].map(part => part.textContent)));
    const hitches = await entries("hitch"),
        phases = await entries("phase");
    assert.deepEqual([hitches.length, phases.length], [process.hitches.length, process.phases.length]);
    for (const [index, hitch] of process.hitches.toSorted((a, b) => b.ms - a.ms).entries()) {
        assertShows(hitches[index][0], hitch.ms, "hitch");
        assertShows(after(hitches[index][1], "at"), hitch.start_ms, "hitch's start");
        assert.ok(hitches[index][2].startsWith(hitch.cause ?? "not shown"));
    }
    for (const [index, phase] of process.phases.entries()) {
        assert.deepEqual([phases[index][0], parseInt(phases[index][2].replace(",", ""))], [phase.kind, phase.frames]);
        assertShows(after(phases[index][1], "at"), phase.from_ms, "phase's start");
        assertShows(after(phases[index][2], "median"), phase.median_ms, "phase");
    }
}

const ALL_LINES = "all=layers,gpu,threads,calls,samples";

async function checkRange(page, name, from, to) {
    const cut = report(name, "--from", `${from}ms`, "--to", `${to}ms`),
        pid = await page.evaluate(() => dxparity.facts.processes[dxparity.facts.summaries[0].process - 1].pid);
    const process = cut.processes.find(each => each.pid === pid);
    await go(page, `#ms=${from},${to}&range=${from},${to}&${ALL_LINES}`);
    const words = await page.textContent("#details p"),
        tables = await page.evaluate(readTables);

    assertShows(words.match(LENGTH)[1], to - from, "length");
    assert.equal(
        count(words.match(/([\d,]+) frames? end/)?.[1] ?? "0"),
        sum(process.phases, phase => phase.frames),
    );
    if (process.layers_ms) {
        for (const key of ["mean", "worst"]) assertShows(after(words, key), process.frame_ms[key], key);
        checkLayers(tables.layers, "A frame", process.layers_ms);
    }
    checkGpu(tables.gpu, cut);
    checkThreads(tables.threads, cut);
    // Calls that are only tallied are not spans.
    checkNamed(
        tables.calls,
        [...process.calls.filter(call => tables.calls.some(line => line.title === call.name)), ...process.marker_spans],
        "call",
    );
    checkSamples(tables.samples, process);
    return tables;
}

for (const name of ["deep", "shadows", "sampled", "amdgpu", "steamvr", "presentmon", "hitches", "nbody", "lists"]) {
    test(`${name}: the header, the lists, frames and ranges`, needs(name), async () => {
        const page = await view(name),
            { processes, stalls } = report(name);
        await go(page, "#ms=0,1&rank=each");
        const listed = await page.$$eval(".stall", all =>
            all.map(entry => [...entry.children].map(part => part.textContent)),
        );
        assert.equal(listed.length, Math.min(stalls.length, 300));
        for (const [index, stall] of stalls
            .toSorted((a, b) => b.ms - a.ms)
            .slice(0, 300)
            .entries())
            assertShows(listed[index][0].match(LENGTH)[1], stall.ms, "stall");

        for (const [index, process] of [...processes.entries()].reverse()) {
            await go(page, `#ms=0,1&process=${index}&${ALL_LINES}`);
            await checkSummary(page, process);
        }
        for (const key of "12") {
            await press(page, key);
            const { start, ms } = await selection(page),
                cut = report(
                    name,
                    "--from",
                    `${Math.max(start + ms / 2, 0).toFixed(6)}ms`,
                    "--to",
                    `${(start + ms + 1e-4).toFixed(6)}ms`,
                );
            const frame = cut.processes.find(each => each.pid === processes[0].pid),
                words = await page.textContent("#details p");
            assertShows(words.match(LENGTH)[1], frame.frame_ms.mean, "frame");
            if (frame.gpu_busy_ms !== undefined) assertShows(after(words, "GPU busy"), frame.gpu_busy_ms, "GPU busy");
            checkLayers((await page.evaluate(readTables)).layers, "ms", frame.layers_ms);
        }

        const random = seeded(7),
            { phases, frame_ms } = processes[0],
            [first, last] = [Math.max(phases[0].from_ms, 0), phases.at(-1).to_ms];
        for (const frames of [0.4, 3, 30]) {
            const from = first + random() * (last - first) * 0.7;
            await checkRange(page, name, from.toFixed(3), (from + frames * frame_ms.median).toFixed(3));
        }
    });
}

test("a range has each process's jobs, and the threads' states", needs("amdgpu"), async () => {
    const { gpu, threads } = await checkRange(await view("amdgpu"), "amdgpu", 2854.155, 2865.438);
    assert.deepEqual(
        gpu.map(line => [line.title, line.n, line.ms]),
        [
            ["gfx ring", "3", "5.450"],
            ["vrcompositor pid 25118", "2", "5.097"],
            ["Xorg pid 1128", "1", "0.354"],
        ],
    );
    assert.deepEqual(
        [threads[0].title, threads[0].Running, threads[0].Blocked],
        ["RenderThread 25155", "7.201", "4.066"],
    );
});

test("nesting shows", async () => {
    const page = await view("deep");
    await go(page, `#ms=0,1&${ALL_LINES}`);
    await press(page, "2");
    await settled(page);
    const levels = (await page.evaluate(readTables)).calls.filter(line => line.title.startsWith("Level"));
    assert.deepEqual(
        levels.slice(0, 4).map(line => [line.title, line.depth, line.ms]),
        [0, 1, 2, 3].map(level => [`Level ${level}`, level + 1, (5.9 - 0.2 * level).toFixed(3)]),
    );
});
