"""Builds D3D12 captures call by call, and reads the fields that a repair may change. It shares no code with src/."""

import struct
import uuid
import zlib
from collections import namedtuple

KIB, MIB = 1 << 10, 1 << 20
UNIT = 64 * KIB
DEVICE, QUEUE = 1, 2
HEAP, PLACED, TILES = 0x3107B, 0x3107C, 0x3105B
RANGE_NULL, RANGE_SKIP, RANGE_REUSE = 1, 2, 4
INVALID_ARGUMENT = 0x80070057

Desc = namedtuple("Desc", "dimension desc_alignment width height depth_or_array mips format samples flags")


def texture(width, height=64, format=28, samples=1, flags=0, alignment=0, mips=1):
    return Desc(3, alignment, width, height, 1, mips, format, samples, flags)


def buffer(width, flags=0):
    return Desc(1, 0, width, 1, 1, 1, 0, 1, flags)


def u32(*values):
    return struct.pack(f"<{len(values)}I", *values)


def u64(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def pointer(data):
    return u32(0x23) if data is None else u32(0xE2) + u64(0x1000) + data


def array(items):
    return u32(0x05) if items is None else u32(0xC4) + u64(0x1000, len(items)) + b"".join(items)


def encode_desc(desc, layout=None, newer=False):
    layout = int(desc.dimension == 1) if layout is None else layout
    return struct.pack("<IQQIHHIIIII", *desc[:8], 0, layout, desc.flags) + bytes(12 * newer)


def guid(text):
    raw = uuid.UUID(text).bytes_le
    return raw[:8] + array([bytes([byte]) for byte in raw[8:]])


GUID = guid("0" * 32)
DEVICE5, DEVICE10 = guid("8b4f173b-2fea-4b80-8f58-4307191ab95d"), guid("517f8718-aa66-49f9-b02b-a7ab89c06031")
LIST4 = guid("8754318e-d3a9-4541-98cf-645b50dc4874")


def write_profile(path, sizes, **features):
    """`sizes` maps a description to its size, or to its size and alignment."""
    lines = [f"# {key}: {level}" for key, level in features.items()]
    lines += ["\t".join([*Desc._fields, "alignment", "size"])]
    for desc, answer in sizes.items():
        size, alignment = answer if isinstance(answer, tuple) else (answer, UNIT)
        lines.append("\t".join(map(str, [*desc, alignment, size])))
    path.write_text("\n".join(lines) + "\n")
    return path


class Capture:
    def __init__(self, compressed=False, version=1, exe=None, level=0xB000, iid=GUID):
        self.compressed = compressed
        self.parts = [b"GFXR" + u32(0, version, 1, 1, 2 * compressed)]
        self.last_id = self.frame = 0
        if exe is not None:
            self.metadata(18, bytes(528) + exe.ljust(256, b"\0") + bytes(1280))
        self.block(4, u32(0x31004) + u64(1, 0) + u32(level) + self.result(iid=iid)[1])
        self.create(0x31067, pointer(bytes(16)))

    def block(self, kind, body):
        self.parts.append(struct.pack("<QI", len(body), kind) + body)

    def metadata(self, kind, fields):
        self.block(3, u32(0x30000 | kind) + u64(1) + fields)

    def hole(self, size):
        """A block of resource contents, which save() leaves sparse."""
        self.parts += [struct.pack("<QII", size, 3, 0x30002), size - 4]

    def call(self, call, target, parameters=b""):
        head = u32(call) + u64(target, 1)
        if self.compressed and len(parameters) > 100:
            self.block(0x80000006, head + u64(len(parameters)) + zlib.compress(parameters))
        else:
            self.block(6, head + parameters)

    def result(self, failure=0, iid=GUID):
        if failure:
            return None, iid + u32(0x42) + u64(0x2000) + u32(failure)
        self.last_id += 1
        return self.last_id, iid + u32(0xC2) + u64(0x2000, self.last_id) + u32(0)

    def create(self, call, parameters, failure=0, target=DEVICE, iid=GUID):
        made, tail = self.result(failure, iid)
        self.call(call, target, parameters + tail)
        return made

    def query(self, target, iid):
        """A newer version of an interface is the same object."""
        self.call(0x21099, target, iid + u32(0xC2) + u64(0x2000, target) + u32(0))

    def heap(self, size, alignment=0, kind=1, flags=0):
        return self.create(HEAP, pointer(u64(size) + u32(kind, 0, 0, 1, 1) + u64(alignment) + u32(flags)))

    def external_heap(self, size):
        self.metadata(16, u64(0x5000, size))
        return self.create(0x31095, u64(0x5000))

    def ask(self, desc, size, alignment=UNIT):
        self.call(0x31078, DEVICE, u32(0, 1) + array([encode_desc(desc)]) + u64(size, alignment))

    def place(self, heap, offset, desc, name=None, failure=0):
        made = self.create(PLACED, u64(heap, offset) + pointer(encode_desc(desc)) + u32(0) + pointer(None), failure)
        if name is not None:
            self.name(made, name)
        return made

    def commit(self, desc, kind=1, layout=None, flags=0):
        return self.create(0x3107A, pointer(u32(kind, 0, 0, 1, 1)) + u32(flags) + pointer(encode_desc(desc, layout))
                           + u32(0) + pointer(None))

    def reserve(self, desc):
        return self.create(0x3107D, pointer(encode_desc(desc)) + u32(0) + pointer(None))

    def map_tiles(self, resource, first, heap, ranges):
        """`ranges` are (flag, heap tile, count), for the resource's tiles from `first` on."""
        flags, starts, counts = ([u32(value) for value in column] for column in zip(*ranges))
        box = u32(sum(count for _, _, count in ranges), 0, 0, 0)
        self.call(TILES, QUEUE, u64(resource) + u32(1) + array([u32(first, 0, 0, 0)]) + array([box]) + u64(heap)
                  + u32(len(ranges)) + array(flags) + array(starts) + array(counts) + u32(0))

    def name(self, target, text):
        units = text.encode("utf-16-le", "surrogatepass")
        self.call(0x3100A, target, u32(0xD2) + u64(0x3000, len(units) // 2) + units + u32(0))

    def release(self, target, count=0):
        self.call(0x2109B, target, u32(count))

    def swap_chain(self, width, height, windowed=True):
        fullscreen = pointer(u32(60, 1, 0, 0, windowed))
        return self.create(0x21056, u64(QUEUE, 0x77) + pointer(u32(width, height) + bytes(40)) + fullscreen + u64(0))

    def end_frame(self):
        self.frame += 1
        self.block(1, u32(2) + u64(self.frame))

    def begin_trimmed(self, frame):
        self.frame = frame - 1
        self.block(2, u32(1) + u64(frame))

    def save(self, path):
        with open(path, "wb") as file:
            for part in self.parts:
                if isinstance(part, int):
                    file.seek(part, 1)
                else:
                    file.write(part)
            file.truncate()
        return path


def blocks(path):
    """Each block's type and body, with calls expanded."""
    data = path.read_bytes()
    at = 24
    while at < len(data):
        size, kind = struct.unpack_from("<QI", data, at)
        body = data[at + 12:at + 12 + size]
        assert len(body) == size
        at += 12 + size
        yield (6, body[:20] + zlib.decompress(body[28:])) if kind == 0x80000006 else (kind, body)


Layout = namedtuple("Layout", "heaps offsets tile_starts rest annotations")


def read_layout(path):
    """Heaps' (size, alignment) and placements' offsets by object, each tile call's starts, and everything else."""
    layout = Layout({}, {}, [], [], [])
    for kind, body in blocks(path):
        call, head, parameters = struct.unpack_from("<I", body)[0], body[:20], bytearray(body[20:])
        made = int.from_bytes(parameters[-12:-4], "little") if parameters[-4:] == bytes(4) else None
        if kind == 5:
            layout.annotations.append(body)
            continue
        if kind == 6 and call == HEAP and made:
            layout.heaps[made] = struct.unpack_from("<Q20xQ", parameters, 12)
            parameters[12:20] = parameters[40:48] = bytes(8)
        elif kind == 6 and call == PLACED and made:
            layout.offsets[made], = struct.unpack_from("<Q", parameters, 8)
            parameters[8:16] = bytes(8)
        elif kind == 6 and call == TILES:
            count, = struct.unpack_from("<I", parameters, 92)
            at = 96 + 20 + 4 * count + 20
            layout.tile_starts.append(struct.unpack_from(f"<{count}I", parameters, at))
            parameters[at:at + 4 * count] = bytes(4 * count)
        layout.rest.append((kind, head + parameters))
    return layout
