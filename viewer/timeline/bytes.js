// Reads the numbers that src/render/page/encode.c wrote.

/** @param {string} text @returns {Uint8Array} */
export function fromBase64(text) {
    const native = /** @type {{fromBase64?: (text: string) => Uint8Array}} */ (Uint8Array).fromBase64;
    if (native) return native(text);
    const raw = atob(text),
        decoded = new Uint8Array(raw.length);
    for (let i = 0; i < raw.length; i++) decoded[i] = raw.charCodeAt(i);
    return decoded;
}

export class Reader {
    /** @param {Uint8Array} bytes */
    constructor(bytes, position = 0) {
        this.bytes = bytes;
        this.position = position;
    }

    byte() {
        return this.bytes[this.position++];
    }

    unsigned() {
        let byte = this.byte(),
            value = byte & 127;
        for (let scale = 128; byte & 128; scale *= 128) value += ((byte = this.byte()) & 127) * scale;
        return value;
    }

    signed() {
        const value = this.unsigned();
        return value % 2 ? -(value + 1) / 2 : value / 2;
    }

    /** @param {number} length */
    take(length) {
        return this.bytes.subarray(this.position, (this.position += length));
    }
}
