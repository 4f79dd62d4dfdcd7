// The header, the findings' buttons, the charts and the table.
import { byId, make, makeButton, makeTable } from "../common/dom.js";
import { hideTooltip, showTooltip } from "../common/tooltip.js";
import { drawChart, drawSmallChart, scaleOf } from "./chart.js";
import { builds, facts, figures, findings, trend } from "./data.js";
import { chooseBuild, chooseFigure, chooseFinding, figureNamed, state } from "./state.js";
import { directionOf, remarksOf, sizeOf, titleOf, valueOf } from "./words.js";

const chart = byId("chart");

function fillHeader() {
    const lead = trend.headline.indexOf(": ") + 1,
        leftOut = builds.filter(build => build.left_out).flatMap(build => build.warnings),
        doubts = [...trend.notes, ...leftOut.slice(0, 3)];
    document.title = `${builds[0].name} to ${builds.at(-1)?.name} - dxparity ${facts.version}`;
    byId("verdict").append(make("b", "", trend.headline.slice(0, lead)), trend.headline.slice(lead));
    byId("verdict").className = trend.verdict;
    byId("doubts").hidden = !doubts.length;
    byId("doubts").append(...doubts.map(text => make("li", "", text)));
    byId("method").append(trend.method_text);
}

function fillFindings() {
    byId("findings").hidden = !findings.length;
    for (const [index, finding] of findings.entries()) {
        const figure = figures[figureNamed(finding.figure)],
            button = makeButton(`${finding.title}: ${figure === figures[0] ? "" : `${figure.title} `}`, () =>
                chooseFinding(index),
            );
        button.append(make("b", directionOf(finding), sizeOf(figure, finding)));
        byId("findings").append(button);
    }
}

function fillFigures() {
    for (const [index, figure] of figures.entries()) {
        const button = makeButton(titleOf(figure), () => chooseFigure(index));
        button.append(make("span", "small"));
        byId("figures").append(button);
    }
}

function fillTable() {
    const rows = builds.map((build, index) => [
        makeButton(build.name, () => {
            chooseBuild(index);
            chart.focus();
        }),
        String(build.runs_ms.length),
        ...figures.map(figure => valueOf(figure, figure.builds[index])),
        [...findings.filter(each => each.build === index).map(each => `${each.title}.`), ...remarksOf(build)].join(" "),
    ]);
    byId("table").append(makeTable(["Build", "Runs", ...figures.map(titleOf), "Remarks"], rows));
}

/** @param {MouseEvent} event */
function buildUnder(event) {
    const { left, pitch } = scaleOf(figures[state.figure], chart, false),
        index = Math.floor((event.clientX - chart.getBoundingClientRect().left - left) / pitch);
    return Math.min(Math.max(index, 0), builds.length - 1);
}

/** @param {number} index */
function valueText(index) {
    const figure = figures[state.figure];
    return `${titleOf(figure)}: ${valueOf(figure, figure.builds[index])}`;
}

export function fillParts() {
    fillHeader();
    fillFindings();
    fillFigures();
    fillTable();
    chart.ariaValueMax = String(builds.length);
    chart.addEventListener("click", event => chooseBuild(buildUnder(event)));
    chart.addEventListener("mouseleave", hideTooltip);
    chart.addEventListener("mousemove", event => {
        const index = buildUnder(event);
        showTooltip(event, builds[index].name, [valueText(index), ...remarksOf(builds[index])]);
    });
}

export function drawSmallCharts() {
    for (const [index, place] of [...document.querySelectorAll("#figures .small")].entries())
        drawSmallChart(place, figures[index]);
}

/** @param {string} id @param {number} chosen */
function markPressed(id, chosen) {
    for (const [index, button] of [...byId(id).children].entries()) button.ariaPressed = String(index === chosen);
}

export function drawChoice() {
    const figure = figures[state.figure];
    byId("chart-title").textContent = titleOf(figure);
    drawChart(chart, figure, state.build, findings[state.finding]);
    chart.ariaValueNow = String(Math.max(state.build, 0) + 1);
    chart.ariaValueText = state.build < 0 ? "None" : `${builds[state.build].name}. ${valueText(state.build)}`;
    markPressed("findings", state.finding);
    markPressed("figures", state.figure);
    for (const [index, row] of [...byId("table").querySelectorAll("tr")].entries())
        row.classList.toggle("chosen", index > 0 && index === state.build + 1);
}
