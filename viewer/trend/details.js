// The panel beside the chart: the chosen finding with the comparison across it, and the chosen build.
import { byId, make, makeButton, makeTable, replaceKeepingFocus } from "../common/dom.js";
import { counted } from "../common/format.js";
import { builds, figures, findings } from "./data.js";
import { state } from "./state.js";
import { remarksOf, signed, titleOf, valueOf } from "./words.js";

/** @import {Finding} from "./data.js" */

/** @param {string} className @param {(string | null | undefined)[]} texts */
const makeParagraphs = (className, texts) => texts.flatMap(text => (text ? make("p", className, text) : []));

/** Without a clipboard the command is left selected. @param {string} command */
function makeCommand(command) {
    const code = make("code", "", command),
        copy = makeButton("Copy", () => {
            getSelection()?.selectAllChildren(code);
            navigator.clipboard?.writeText(command).catch(() => {});
        });
    return [
        code,
        make("p", "faint", copy, " Run it in the folder that holds the builds. -o diff.html adds timelines."),
    ];
}

/** @param {Finding} finding */
function describeFinding({ title, text, setup_text: setup, command, diff }) {
    const causes = (diff?.causes ?? []).map(cause => [
        `${signed(cause.delta_ms, 2)} ±${cause.noise_ms.toFixed(2)}`,
        cause.layer,
        cause.text,
    ]);
    return [
        make("h2", "", title),
        make("p", "", text),
        ...makeParagraphs("setup", [setup]),
        ...makeParagraphs("", [diff?.summary]),
        ...makeCommand(command),
        ...(causes.length ? [makeTable(["ms a frame", "Layer", "Cause"], causes)] : []),
        ...makeParagraphs("", [diff?.layers_text]),
    ];
}

/** @param {number} index */
function describeBuild(index) {
    const build = builds[index];
    return [
        make("h2", "", `Build ${build.name}`),
        make("p", "faint", `${counted(build.runs_ms.length, "run")}, ${counted(build.frames, "frame")}`),
        ...makeParagraphs("setup", remarksOf(build)),
        makeTable(
            ["Figure", "With its 95% interval"],
            figures.map(figure => [titleOf(figure), valueOf(figure, figure.builds[index])]),
        ),
    ];
}

export function drawDetails() {
    const parts = [
        ...(state.finding < 0 ? [] : describeFinding(findings[state.finding])),
        ...(state.build < 0 ? [] : describeBuild(state.build)),
    ];
    replaceKeepingFocus(byId("details"), parts.length ? parts : [make("p", "faint", "Choose a build in the chart.")]);
    byId("details").scrollTop = 0;
}
