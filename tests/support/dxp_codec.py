"""The compact batches of a .dxp file, as docs/dev/formats.md describes them. Records are plain bytes here."""

import re
import struct

ONCE, NEW, SLOT = range(3)
SAME, DELTA, NEXT, HALVES = range(4)
WORD, HALF = (1 << 64) - 1, (1 << 32) - 1
VARINT = re.compile(rb"[\x80-\xff]*[\x00-\x7f]")


def varint(value):
    out = bytearray()
    while value > 0x7f:
        out.append(value & 0x7f | 0x80)
        value >>= 7
    return bytes([*out, value])


def delta(value):
    value &= WORD
    return varint((value << 1 & WORD) ^ (WORD if value >> 63 else 0))


def encode(records, ticks):
    """Without templates: the recorder's encoder is the one that makes files small. Returns the last ticks too."""
    out = bytearray()
    for record in records:
        head, now, *body = struct.unpack(f"<{len(record) // 8}Q", record)
        out += varint(ONCE) + varint(head & HALF) + varint(head >> 32) + delta(now - ticks)
        ticks = now
        for index, word in enumerate(body):
            out += (b"" if index % 4 else bytes([DELTA * 0x55])) + delta(word)
    return bytes(out), ticks


def take_varint(take):
    value = take()
    if value < 0x80:
        return value
    value, shift = value & 0x7f, 7
    while (byte := take()) >= 0x80:
        value, shift = value | (byte & 0x7f) << shift, shift + 7
    return value | byte << shift


def take_delta(take):
    value = take_varint(take)
    return value >> 1 ^ -(value & 1)


class Decoder:
    """For one segment."""

    def __init__(self):
        self.ticks, self.templates = 0, []

    def take_record(self, code, take):
        if code >= SLOT:
            words, modes, layout = self.templates[(code - SLOT) // 2]
        else:
            head = take_varint(take) | take_varint(take) << 32
            count = ((head & HALF) >> 8) + 7 >> 3
            words, modes, layout = [head] + [0] * (count - 1), [SAME] * count, struct.Struct(f"<{count}Q")
            if code == NEW:
                self.templates.append((words, modes, layout))
        words[1] = self.ticks = self.ticks + take_delta(take) & WORD
        has_modes, stated = code < SLOT or code % 2, 0
        for index in range(2, len(words)):
            if has_modes:
                stated = take() if index % 4 == 2 else stated >> 2
                modes[index] = stated & 3
            mode = modes[index]
            if mode == HALVES:
                old = words[index]
                words[index] = old + take_delta(take) & HALF | ((old >> 32) + take_delta(take) & HALF) << 32
            elif mode:
                words[index] = words[index - (mode == NEXT)] + take_delta(take) & WORD
        return layout.pack(*words)

    def batches(self, data):
        """The thread of each, its losses, its records with the bytes that each took, and where it ends."""
        offset = 0
        while (size := VARINT.match(data, offset)) and data[offset]:
            offset = size.end() + take_varint(iter(size[0]).__next__)
            if offset > len(data):
                return
            source = iter(data[size.end():offset])
            take, count_left = source.__next__, source.__length_hint__
            tid, lost, records = take_varint(take), take_varint(take), []
            while left := count_left():
                records.append((self.take_record(take_varint(take), take), left - count_left()))
            yield tid, lost, records, offset
