// The address's fragment, which holds all that the user has chosen on a page.

/** @typedef {Record<string, string>} Saved a page's choices by name. Empty ones are left out of the address */

/** @param {string} prefix @param {Saved} saved */
export function withPrefix(prefix, saved) {
    return Object.fromEntries(Object.entries(saved).map(([key, value]) => [prefix + key, value]));
}

/** Those that have the prefix, without it. @param {string} prefix @param {Saved} saved */
export function underPrefix(prefix, saved) {
    const own = Object.entries(saved).filter(([key]) => key.startsWith(prefix));
    return Object.fromEntries(own.map(([key, value]) => [key.slice(prefix.length), value]));
}

/** @param {Saved} saved */
export function fragmentOf(saved) {
    const parts = Object.entries(saved).filter(([, value]) => value);
    return `#${String(new URLSearchParams(parts)).replaceAll("%2C", ",")}`;
}

/**
 * Calls `restore` now, and whenever the user changes the address. Returns what to call after each change of the page.
 * @param {() => Saved} save @param {(saved: Saved) => void} restore must skip whatever makes no sense
 */
export function keepInAddress(save, restore) {
    // Browsers refuse a page that keeps changing its address. A burst is written at once, for a reload to find.
    const BURST = 30,
        PACE_MS = 200;
    let paidUntil = 0,
        timer = 0;

    function write() {
        const fragment = fragmentOf(save()),
            now = performance.now();
        clearTimeout(timer);
        if (fragment === (location.hash || "#")) return;
        if (paidUntil - now > BURST * PACE_MS) {
            timer = setTimeout(write, PACE_MS);
            return;
        }
        paidUntil = Math.max(paidUntil, now) + PACE_MS;
        history.replaceState(null, "", fragment);
    }
    const read = () => restore(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));

    addEventListener("hashchange", read);
    read();
    return write;
}
