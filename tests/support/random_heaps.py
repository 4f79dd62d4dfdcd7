"""Random heaps, lifetimes and aliases, and a judge of their repair that compares every pair."""

import itertools
import random
from dataclasses import dataclass

from support.gfxr import KIB, MIB, UNIT, Capture, buffer, read_layout, texture

FOREVER = 1 << 60


@dataclass
class Thing:
    """A placed resource, or one mapped tile."""
    heap: int
    offset: int
    desc: tuple
    born: int
    object: int
    died: int = FOREVER
    tile: tuple = None  # its call's number, and its place in the range


def alive_together(a, b):
    return a.heap == b.heap and a.born < b.died and b.born < a.died


def overlap(a_offset, a_size, b_offset, b_size):
    return a_offset < b_offset + b_size and b_offset < a_offset + a_size


class Game:
    """`source` and `target` give each description's (size, alignment) on the two drivers."""

    def __init__(self, seed, alias_rate, asks=True, heaps=6, steps=40):
        self.random = random.Random(seed)
        self.capture = Capture(compressed=seed % 2)
        self.things, self.source, self.target = [], {}, {}
        self.heap_sizes = {}
        self.asks, self.tile_calls, self.clock = asks, 0, itertools.count()
        self.textures = [self.new_texture(index) for index in range(24)]
        for _ in range(heaps):
            self.play_heap(alias_rate, steps)

    def new_texture(self, index):
        pick = self.random
        alignment = pick.choice([UNIT] * 8 + [4 * KIB] * 2)
        units = pick.randint(1, 12)
        samples = 4 if index == 0 else 1
        # The texels fill the last unit only in part, as a real texture's do.
        desc = texture(units * alignment // 256 // samples - 1 - index % 3, format=28 + index // 12, samples=samples,
                       flags=index // 3 % 2 | index // 6 % 2 * 4, alignment=alignment if alignment < UNIT else 0)
        if desc not in self.source:
            self.source[desc] = units * alignment, alignment
            target_alignment = 4 * MIB if samples > 1 else pick.choice([alignment, alignment, UNIT])
            self.target[desc] = max(1, units + pick.choice([-1, 0, 0, 1, 1, 2, 9])) * alignment, target_alignment
        return desc

    def new_buffer(self, units):
        desc = buffer(units * UNIT)
        self.source[desc] = self.target[desc] = desc.width, UNIT
        return desc

    def choose_offset(self, live, desc, heap_size, alias_rate):
        size, alignment = self.source[desc]
        if live and self.random.random() < alias_rate:
            partner = self.random.choice(live)
            inside = self.random.choice([0, self.random.randrange(self.source[partner.desc][0])])
            places = [(partner.offset + inside) // alignment * alignment]
        else:
            ends = [0] + [thing.offset + self.source[thing.desc][0] for thing in live]
            places = [place for place in sorted(-(-end // alignment) * alignment for end in ends)
                      if not any(overlap(place, size, thing.offset, self.source[thing.desc][0]) for thing in live)]
        return next((place for place in places if place + size <= heap_size), None)

    def add(self, heap, offset, desc, as_tiles):
        if not as_tiles:
            if self.asks:
                self.capture.ask(desc, *self.source[desc])
            return [Thing(heap, offset, desc, next(self.clock), self.capture.place(heap, offset, desc))]
        resource, count, born = self.capture.reserve(desc), desc.width // UNIT, next(self.clock)
        self.capture.map_tiles(resource, 0, heap, [(0, offset // UNIT, count)])
        self.tile_calls += 1
        return [Thing(heap, offset + i * UNIT, self.new_buffer(1), born, resource, tile=(self.tile_calls - 1, i))
                for i in range(count)]

    def play_heap(self, alias_rate, steps):
        pick = self.random
        size = pick.randint(20, 80) * UNIT
        heap, live = self.capture.heap(size), []
        self.heap_sizes[heap] = size
        buffer_rate = pick.choice([0, 0.15, 0.4])
        for _ in range(steps):
            if live and pick.random() < 0.3:
                gone, now = pick.choice(live).object, next(self.clock)
                self.capture.release(gone)
                for thing in live:
                    thing.died = now if thing.object == gone else FOREVER
                live = [thing for thing in live if thing.object != gone]
                continue
            is_buffer = pick.random() < buffer_rate
            desc = self.new_buffer(pick.randint(1, 6)) if is_buffer else pick.choice(self.textures)
            offset = self.choose_offset(live, desc, size, alias_rate)
            if offset is not None:
                added = self.add(heap, offset, desc, is_buffer and pick.random() < 0.2)
                live += added
                self.things += added

    def pairs(self):
        return [(a, b) for a, b in itertools.combinations(self.things, 2) if alive_together(a, b)]

    def are_aliases(self, a, b):
        return overlap(a.offset, self.source[a.desc][0], b.offset, self.source[b.desc][0])

    def judge(self, original, repaired):
        """Asserts every rule of a repair."""
        old, new = read_layout(original), read_layout(repaired)
        assert new.rest == old.rest and len(new.annotations) <= 1

        def offset(thing):
            if thing.tile:
                return (new.tile_starts[thing.tile[0]][0] + thing.tile[1]) * UNIT
            return new.offsets[thing.object]

        def reserved(thing):
            return max(self.source[thing.desc][0], self.target[thing.desc][0])

        def now_overlap(a, b):
            return overlap(offset(a), reserved(a), offset(b), reserved(b))

        for heap, (size, alignment) in new.heaps.items():
            assert size >= old.heaps[heap][0] and alignment in (0, 4 * MIB)
        for thing in self.things:
            size, alignment = new.heaps[thing.heap]
            needed_alignment = max(self.source[thing.desc][1], self.target[thing.desc][1])
            assert offset(thing) + reserved(thing) <= size
            assert offset(thing) % needed_alignment == 0 and needed_alignment <= (alignment or UNIT)
        moves = {(thing.heap, thing.offset, offset(thing)) for thing in self.things if thing.tile}
        assert len(moves) == len({move[:2] for move in moves}) == len({move[::2] for move in moves})

        for a, b in self.pairs():
            buffers = (a.desc.dimension == 1) + (b.desc.dimension == 1)
            if not self.are_aliases(a, b):
                assert not now_overlap(a, b)
            elif buffers == 2 or (buffers == 0 and a.offset == b.offset):
                assert offset(a) - offset(b) == a.offset - b.offset
        for a, b in self.inheritances():
            assert offset(a) - offset(b) == a.offset - b.offset
            for other in self.things:
                if other.heap == a.heap and other.born < b.born and a.died < other.died:
                    assert self.are_aliases(a, other) or not now_overlap(a, other)

    def inheritances(self):
        """Pairs of a released thing and one that starts with its contents, by following each page of each heap."""
        latest, found = {}, []
        for thing in self.things:
            for page in range(thing.offset, thing.offset + self.source[thing.desc][0], 4 * KIB):
                old = latest.get((thing.heap, page))
                latest[thing.heap, page] = thing
                if old and old.died < thing.born and not (old.tile and thing.tile) and (old, thing) not in found[-1:]:
                    is_remade = old.desc == thing.desc and old.offset == thing.offset == page
                    found += [(old, thing)] * (is_remade or old.desc.dimension == thing.desc.dimension == 1)
        return found
