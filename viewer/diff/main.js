// Starts the page of a comparison.
import { applyTheme } from "../common/canvas.js";
import { drawControls } from "./controls.js";
import { facts, sides } from "./data.js";
import { drawTimelines } from "./draw.js";
import { fillHeader } from "./header.js";
import { fillImages } from "./images.js";
import { allLanes, makeScale } from "./layout.js";
import { changed, drawNow, listeners, readFragment, state } from "./state.js";
import { drawStrip } from "./strip.js";
import { fillTables } from "./tables.js";
import { drawChoice, fillWaterfall } from "./waterfall.js";

listeners.push(() => applyTheme(state.dark), drawChoice, drawControls, drawStrip, drawTimelines);
addEventListener("hashchange", readFragment);
addEventListener("resize", changed);
fillHeader();
fillTables();
fillImages();
fillWaterfall();
readFragment();
drawNow();

// For scripts that drive the page, such as its tests.
Object.assign(window, { dxparity: { facts, sides, state, allLanes, makeScale } });
