// Elements that hold text. Nothing from a trace is ever parsed as HTML.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {...(string | Node)} children
 */
export function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
}

/** @param {string} label @param {() => void} action */
export function makeButton(label, action) {
    const button = make("button", "", label);
    button.addEventListener("click", action);
    return button;
}

/** @param {string[]} header @param {(string | Node)[][]} cells */
export function makeTable(header, cells) {
    return make(
        "table",
        "",
        make("tr", "", ...header.map(cell => make("th", "", cell))),
        ...cells.map(row => make("tr", "", ...row.map(cell => make("td", "", cell)))),
    );
}

/**
 * If the focus was among the old children, it goes to the button in the same place, or else to `fallback`.
 * @param {HTMLElement} parent @param {(string | Node)[]} children @param {HTMLElement} fallback
 */
export function replaceKeepingFocus(parent, children, fallback = parent) {
    const place = [...parent.querySelectorAll("button")].findIndex(button => button === document.activeElement);
    parent.replaceChildren(...children);
    if (place >= 0) (parent.querySelectorAll("button")[place] ?? fallback).focus({ preventScroll: true });
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function embedded(id) {
    return document.getElementById(id)?.textContent ?? "";
}
