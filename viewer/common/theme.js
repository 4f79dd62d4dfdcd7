// The theme that the address names, or else the system's.
import { applyTheme } from "./canvas.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;

/** @param {string} chosen "light", "dark" or "" */
export const isDarkTheme = chosen => (chosen ? chosen === "dark" : prefersDark);

/** Shows it, and returns it. What is no theme counts as none. @param {string | undefined} saved */
export function showTheme(saved) {
    const chosen = saved === "light" || saved === "dark" ? saved : "";
    applyTheme(isDarkTheme(chosen));
    return chosen;
}
