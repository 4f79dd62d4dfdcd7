// What the user has chosen.
import { builds, figures, findings } from "./data.js";

/** `build` and `finding` are -1 for none. */
export const state = { figure: 0, build: -1, finding: -1, theme: "" };

/** @type {(() => void)[]} */
export const listeners = [];

export function changed() {
    for (const listener of listeners) listener();
}

/** @param {string} key */
export const figureNamed = key => figures.findIndex(figure => figure.key === key);

/** @param {number} index */
export function chooseFigure(index) {
    state.figure = (index + figures.length) % figures.length;
    changed();
}

/** A step that is there is chosen with it. @param {number} index */
export function chooseBuild(index) {
    state.build = Math.min(Math.max(index, 0), builds.length - 1);
    state.finding = findings.findIndex(finding => finding.kind !== "drift" && finding.build === state.build);
    changed();
}

/** @param {number} index */
export function chooseFinding(index) {
    if (!findings.length) return;
    state.finding = (index + findings.length) % findings.length;
    const finding = findings[state.finding];
    state.build = finding.kind === "drift" ? -1 : finding.build;
    state.figure = figureNamed(finding.figure);
    changed();
}

export function clearChoice() {
    state.build = state.finding = -1;
    changed();
}
