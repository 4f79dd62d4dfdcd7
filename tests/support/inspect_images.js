// Prints the pictures that a page of `ab` shows, as the browser decodes them: node inspect_images.js PAGE
import { launch, open, settled } from "./browser.js";

const browser = await launch(),
    page = await open(browser, process.argv[2]);
await settled(page);
const seen = await page.evaluate(() => ({
    text: document.body.innerText,
    pictures: [...document.images].map(image => {
        const { naturalWidth: width, naturalHeight: height } = image,
            context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", {
                willReadFrequently: true,
            });
        context.drawImage(image, 0, 0);
        const pixels = new Uint32Array(context.getImageData(0, 0, width, height).data.buffer),
            magenta = [...pixels.keys()].filter(at => pixels[at] === 0xffff00ff);
        return {
            alt: image.alt,
            size: [width, height],
            bottomLeft: [...context.getImageData(0, height - 1, 1, 1).data],
            magenta: magenta.map(at => [at % width, Math.floor(at / width)]),
            outlineTop: image.nextElementSibling?.style.top,
        };
    }),
}));
console.log(JSON.stringify({ ...seen, faults: page.faults }));
await browser.close();
