"""Seeded captures of an engine's transient allocator, with render targets from the shared table of sizes."""

import csv
import functools
import random
from collections import namedtuple

from support.gfxr import MIB, UNIT, Capture, Desc, buffer

FRAMES, RESOURCES, PASSES, HEAP_SIZE = 12, 100, 120, 128 * MIB
Transient = namedtuple("Transient", "first last feature descs")  # a description for each step of the resolution


@functools.cache
def render_targets(shared):
    """Their sizes on the capturing driver, smallest first."""
    with open(shared / "sizes/textures.tsv") as table:
        rows = [(int(row["proton-tgl"]), Desc(*(int(row[name]) for name in Desc._fields)))
                for row in csv.DictReader(table, delimiter="\t") if int(row["alignment"]) == UNIT]
    return {desc: size for size, desc in sorted(rows) if desc.flags & 7 and desc.dimension == 3 and size <= 20 * MIB}


def make_transient(pick, targets):
    first, at = pick.randrange(PASSES), pick.randrange(6, len(targets))
    descs = [buffer(pick.randint(4, 7) << pick.randint(8, 19))] * 3 if pick.random() < 1 / 3 else targets[at:at - 6:-2]
    return Transient(first, first + pick.choice([1, 1, 1, 2, 2, 3, 5, 8, 15, 40]), pick.randrange(24), descs)


def allocate(wanted, heap_size):
    """First fit of (transient, description, size) in that order. Yields the heap's number, the offset and the rest."""
    heaps = []
    for transient, desc, size in wanted:
        for number, used in enumerate(heaps + [[]]):
            offset = 0
            for start, end, other in sorted(used):
                if other.first <= transient.last and transient.first <= other.last and start < offset + size:
                    offset = max(offset, end)
            if offset + size <= heap_size:
                break
        heaps += [used] * (number == len(heaps))
        used.append((offset, offset + size, transient))
        yield number, offset, desc, size


def render_graph(shared, seed):
    """Odd seeds go largest first in one heap, and make all anew at each change. Even ones go in the order of the passes
    through heaps of 128 MiB, and cache what they placed. In every other pair of seeds the resolution steps."""
    pick, sizes, largest_first = random.Random(seed), render_targets(shared), seed % 2
    graph = [make_transient(pick, list(sizes)) for _ in range(RESOURCES)]
    capture, heaps, cache, off, frames = Capture(), [], {}, set(), []
    for _ in range(FRAMES):
        off ^= {pick.randrange(6)}
        step = pick.randrange(3) if seed // 2 % 2 else 0
        wanted = [(each, desc, sizes.get(desc, -(-desc.width // UNIT) * UNIT))
                  for each in graph if each.feature not in off for desc in [each.descs[step]]]
        wanted.sort(key=lambda want: -want[2] if largest_first else want[0].first)
        frames.append(list(allocate(wanted, 1 << 40 if largest_first else HEAP_SIZE)))
    heap_size = max(offset + size for frame in frames for _, offset, _, size in frame) if largest_first else HEAP_SIZE

    for frame, placements in enumerate(frames):
        for key, (resource, used) in list(cache.items()):
            if largest_first or used < frame - 3:
                capture.release(resource)
                del cache[key]
        for number, offset, desc, size in placements:
            if number == len(heaps):
                heaps.append(capture.heap(heap_size))
            if (number, offset, desc) not in cache:
                capture.ask(desc, size)
                cache[number, offset, desc] = capture.place(heaps[number], offset, desc), frame
            cache[number, offset, desc] = cache[number, offset, desc][0], frame
        capture.end_frame()
    return capture
