"""Real captures, random heaps, and one call of each kind whose parameters are read."""

from collections.abc import Iterator

from support.gfxr import DEVICE, GUID, QUEUE, UNIT, Capture, array, buffer, encode_desc, pointer, texture, u32, u64
from support.paths import DATA
from support.random_heaps import Game
from support.shaders import bytecode, container


def newer_calls() -> bytes:
    capture = Capture(exe=b"game.exe", version=0)
    heap, desc, formats = capture.heap(4 * UNIT), encode_desc(texture(200, 130), newer=True), array([u32(28)])
    capture.call(0x31145, DEVICE, u32(0, 1) + array([desc]) + array([u32(1)]) + u32(0x1C0) + u64(0x1000, 1) + formats
                 + array([u64(0, UNIT, 2 * UNIT)]) + u64(2 * UNIT, UNIT))
    placed = capture.create(0x3112B, u64(heap, 0) + pointer(desc) + u32(0) + pointer(None) + u32(1) + formats)
    capture.name(capture.place(heap, 2 * UNIT, texture(200, 130)), "Depth")
    capture.call(0x31008, placed, u32(0x429B8C22) + GUID[4:] + u32(1) + array([b"a"]) + u32(0))
    capture.release(capture.create(0x21099, b"", target=placed))
    capture.commit(texture(8), kind=4)
    capture.place(capture.external_heap(UNIT), 0, buffer(256))
    capture.call(0x21021, capture.swap_chain(1920, 1080, windowed=False), u32(1, 0, 0))
    return b"".join(capture.parts)


def tiles() -> bytes:
    capture = Capture()
    capture.begin_trimmed(7)
    heap, first, second = capture.heap(9 * UNIT), capture.reserve(buffer(4 * UNIT)), capture.reserve(texture(512))
    capture.place(heap, 0, texture(200, 130))
    capture.map_tiles(first, 0, heap, [(0, 2, 2), (4, 5, 2), (2, 0, 1), (1, 0, 1)])
    corner = pointer(bytes(16))
    capture.call(0x3105C, QUEUE, u64(second) + corner + u64(first) + corner + pointer(u32(2, 1, 2, 0x10001)) + u32(0))
    capture.release(first)
    capture.end_frame()
    return b"".join(capture.parts)


def shaders() -> bytes:
    capture = Capture()
    code = bytecode(container((b"SFI0", 0), (b"DXIL", 0x50065))) + bytecode(container((b"SHEX", 0)))
    for call in (0x31069, 0x31094, 0x310B0):
        capture.create(call, pointer(u32(3) + code))
    return b"".join(capture.parts)


def seeds() -> Iterator[bytes]:
    yield from (path.read_bytes() for path in (DATA / "captures").glob("*.gfxr"))
    yield newer_calls()
    yield tiles()
    yield shaders()
    for seed in range(12):
        yield b"".join(Game(seed, alias_rate=0.4, asks=seed % 3 > 0, heaps=1, steps=12).capture.parts)
