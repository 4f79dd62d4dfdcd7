// The section on the sides' screenshots: A, B and their difference, for frames that do not match.
import { byId, embedded, make } from "../common/dom.js";
import { comparison } from "./data.js";

/**
 * @typedef {{frame: number, match: boolean | null, text: string | null, width: number, height: number,
 *     box?: {x: number, y: number, width: number, height: number}}} Shot
 * @typedef {{match: boolean | null, text: string, frames: Shot[]}} Images
 */

const CAPTIONS = ["A", "B", "What differs, in magenta"];
const FRAMES_LISTED = 10;

/** @param {Shot} shot */
function makeBox({ box, width, height }) {
    if (!box) return "";
    const outline = make("div", "outline");
    Object.assign(outline.style, {
        left: `${(100 * box.x) / width}%`,
        top: `${(100 * box.y) / height}%`,
        width: `${(100 * box.width) / width}%`,
        height: `${(100 * box.height) / height}%`,
    });
    return outline;
}

/** @param {Shot} shot */
function makePictures(shot) {
    return CAPTIONS.flatMap((caption, kind) => {
        const png = embedded(`picture-${shot.frame}-${kind}`);
        if (!png) return [];
        const image = Object.assign(make("img", ""), {
            src: `data:image/png;base64,${png}`,
            alt: `Frame ${shot.frame}: ${caption}`,
        });
        return [make("figure", "", make("div", "picture", image, makeBox(shot)), make("figcaption", "faint", caption))];
    });
}

export function fillImages() {
    const { images } = comparison;
    if (!images) return;
    if (images.match !== false) {
        byId("findings").append(make("p", "", images.text));
        return;
    }
    const shots = images.frames
        .filter(shot => shot.match === false)
        .map(shot => ({ shot, pictures: makePictures(shot) }))
        .sort((a, b) => b.pictures.length - a.pictures.length);
    byId("images").hidden = false;
    byId("images").append(
        make("h2", "", images.text),
        ...shots
            .slice(0, FRAMES_LISTED)
            .flatMap(({ shot, pictures }) => [
                make("p", "", make("b", "", `Frame ${shot.frame}: `), shot.text ?? ""),
                pictures.length ? make("div", "pictures", ...pictures) : "",
            ]),
    );
}
