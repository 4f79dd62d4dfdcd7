// Starts the page of a trend, takes its keys, and keeps what is chosen on it in the address.
import { keepInAddress } from "../common/address.js";
import { byId } from "../common/dom.js";
import { isDarkTheme, showTheme } from "../common/theme.js";
import { builds, facts, figures, findings } from "./data.js";
import { drawDetails } from "./details.js";
import { drawChoice, drawSmallCharts, fillParts } from "./parts.js";
import * as choice from "./state.js";

/** @import {Saved} from "../common/address.js" */

const { state } = choice;

/** Builds and findings count from 1, so that 0 is none. @returns {Saved} */
function save() {
    return {
        figure: figures[state.figure].key,
        build: String(state.build + 1 || ""),
        finding: String(state.finding + 1 || ""),
        theme: state.theme,
    };
}

/** The page opens on the largest change of the time that the verdict is on, else on any, else on the last build. */
function open() {
    const sizes = findings.map(each => (each.figure === figures[0].key ? Math.abs(each.percent ?? 0) : 0));
    if (findings.length) choice.chooseFinding(sizes.indexOf(Math.max(...sizes)));
    else choice.chooseBuild(builds.length - 1);
}

/** @param {Saved} saved */
function restore(saved) {
    /** @param {string} key @param {number} count */
    const place = (key, count) =>
        (/^\d+$/.test(saved[key]) && Number(saved[key]) <= count ? Number(saved[key]) : 0) - 1;
    const figure = choice.figureNamed(saved.figure),
        [build, finding] = [place("build", builds.length), place("finding", findings.length)];
    state.theme = showTheme(saved.theme);
    if (figure >= 0) {
        Object.assign(state, { figure, build, finding });
        choice.changed();
    } else if (finding >= 0) choice.chooseFinding(finding);
    else if (build >= 0) choice.chooseBuild(build);
    else open();
}

function switchTheme() {
    state.theme = showTheme(isDarkTheme(state.theme) ? "light" : "dark");
    choice.changed();
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
    /** @type {Record<string, () => void>} */
    const actions = {
        arrowleft: () => choice.chooseBuild((state.build < 0 ? builds.length : state.build) - 1),
        arrowright: () => choice.chooseBuild(state.build + 1),
        home: () => choice.chooseBuild(0),
        end: () => choice.chooseBuild(builds.length - 1),
        n: () => choice.chooseFinding(state.finding + 1),
        p: () => choice.chooseFinding(Math.max(state.finding, 0) - 1),
        f: () => choice.chooseFigure(state.figure + (event.shiftKey ? -1 : 1)),
        t: switchTheme,
        escape: choice.clearChoice,
    };
    const key = event.key.toLowerCase(),
        scrolls = key.length > 1 && key !== "escape" && document.activeElement === byId("table");
    if (event.ctrlKey || event.metaKey || event.altKey || scrolls || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
}

fillParts();
drawSmallCharts();
choice.listeners.push(drawChoice, drawDetails);
choice.listeners.push(keepInAddress(save, restore));
byId("theme").addEventListener("click", switchTheme);
document.addEventListener("keydown", handleKey);
addEventListener("resize", () => {
    drawSmallCharts();
    drawChoice();
});

// For scripts that drive the page, such as its tests.
Object.assign(window, { dxparity: { facts, state } });
