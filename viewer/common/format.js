// Numbers for people.

/** @param {number} ns */
export function formatLength(ns) {
    if (ns >= 1e9) return `${(ns / 1e9).toFixed(3)} s`;
    return ns >= 1e5 ? `${(ns / 1e6).toFixed(ns >= 1e7 ? 2 : 3)} ms` : `${(ns / 1e3).toFixed(1)} µs`;
}

/** @param {number} ns */
export function formatMoment(ns) {
    return (ns / 1e6).toFixed(3);
}

const countFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number} count */
export function formatCount(count) {
    return countFormat.format(count);
}

/** @param {number} count @param {string} one @param {string} many */
export function counted(count, one, many = `${one}s`) {
    return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** Orders titles with their numbers by value. One collator is many times quicker than localeCompare(). */
export const compareTitles = new Intl.Collator("en", { numeric: true }).compare;

/** The round times in a range, at least `gap` apart, with their labels.
 * @param {number} start @param {number} end @param {number} gap */
export function ticksWithin(start, end, gap) {
    const power = 10 ** Math.floor(Math.log10(gap)),
        step = power * ([1, 2, 5].find(factor => factor * power >= gap) ?? 10),
        decimals = Math.max(0, Math.ceil(6 - Math.log10(step))),
        ticks = [];
    // Far from 0, adding 1 changes nothing.
    for (let tick = Math.ceil(start / step); tick * step <= end && Number.isSafeInteger(tick); tick++)
        ticks.push({ time: tick * step, label: `${((tick * step) / 1e6).toFixed(decimals)} ms` });
    return ticks;
}
