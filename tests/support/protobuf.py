"""Reads a Perfetto trace: by decoding it here, strictly, or through Perfetto's own trace processor."""

import json
import os
import struct
import subprocess
from collections import defaultdict
from types import SimpleNamespace

from support.paths import SHARED

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
CATEGORIES, NAMES, KEYS, VALUES = 1, 2, 3, 29
FUNCTIONS, FRAMES, STACKS = 5, 6, 7


def varint(data, at):
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7f) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def decode(data):
    """Each field's values: numbers for varints, and bytes for the rest."""
    fields, at = {}, 0
    while at < len(data):
        tag, at = varint(data, at)
        assert tag & 7 in (0, 1, 2), f"wire type {tag & 7}"
        value, at = (8, at) if tag & 7 == 1 else varint(data, at)
        if tag & 7:
            assert at + value <= len(data), "a field runs past its message"
            value, at = data[at:at + value], at + value
        fields.setdefault(tag >> 3, []).append(value)
    return fields


def one(fields, number, default=None):
    value, = fields.get(number, [default])
    return value


def double(data):
    return struct.unpack("<d", data)[0]


class Trace:
    """`slices`, `flows` (pairs of slices) `samples` of counters and `cpu_samples` (time, tid and stack).
    Fails on whatever a reader would drop or get wrong."""

    def __init__(self, path):
        self.slices, self.flows, self.samples, self.tracks = [], [], [], {}
        self.texts, self.stacks, self.flows_out = {}, defaultdict(list), {}
        self.cpu_samples, events = [], []
        for packet in map(decode, decode(path.read_bytes())[1]):
            for table, entries in sorted(decode(one(packet, 12, b"")).items()):
                self.texts.update({(table, one(entry, 1)): self.text(table, entry) for entry in map(decode, entries)})
            if 60 in packet:
                self.add_track(decode(one(packet, 60)))
            elif 66 in packet:
                sample = decode(one(packet, 66))
                self.cpu_samples.append((one(packet, 8), one(sample, 3), self.texts[STACKS, one(sample, 4)]))
            elif 8 in packet:
                events.append((one(packet, 8), decode(one(packet, 11))))
        for time, event in sorted(events, key=lambda pair: pair[0]):
            assert time < 2 ** 63, "a negative timestamp"
            self.add_event(time, event)
        assert not any(self.stacks.values()) and not self.flows_out, "a slice or a flow has no end"

    def text(self, table, entry):
        if table in (FRAMES, STACKS):
            return ";".join(self.texts[FUNCTIONS if table == FRAMES else FRAMES, number] for number in entry[2])
        return one(entry, 2, b"").decode()

    def add_track(self, fields):
        parent = self.tracks[one(fields, 5)] if 5 in fields else None
        owner = decode(one(fields, 3, b"") or one(fields, 4, b""))
        name = one(fields, 2) or one(owner, 5) or one(owner, 6, b"")
        self.tracks[one(fields, 1)] = SimpleNamespace(name=name.decode(), pid=one(owner, 1, parent and parent.pid),
                                                      tid=one(owner, 2, parent and parent.tid))

    def annotation(self, fields):
        value = self.texts[VALUES, one(fields, 17)] if 17 in fields else one(fields, 4) if 4 in fields else double(
            one(fields, 5))
        return self.texts[KEYS, one(fields, 1)], value

    def add_event(self, time, event):
        kind, track, stack = one(event, 9), self.tracks[one(event, 11)], self.stacks[one(event, 11)]
        if kind == COUNTER:
            self.samples.append((track.name, time, double(one(event, 44))))
            return
        if kind == END:
            item = stack.pop()
            item.dur = time - item.ts
        else:
            item = SimpleNamespace(ts=time, dur=0, depth=len(stack), track=track,
                                   name=self.texts[NAMES, one(event, 10)],
                                   category=self.texts[CATEGORIES, one(event, 3)],
                                   args=dict(self.annotation(decode(data)) for data in event.get(4, [])))
            self.slices.append(item)
        if kind == BEGIN:
            stack.append(item)
        self.flows += [(self.flows_out.pop(flow), item) for flow in event.get(48, [])]
        self.flows_out.update({flow: item for flow in event.get(47, [])})

    def of(self, *categories):
        return [item for item in self.slices if item.category in categories]


def query(path, *queries):
    """The rows of each query, from the trace processor in the folder DXPARITY_PERFETTO. A query is its columns and
    what follows them."""
    wrapped = [f"select json_array({number}, {columns}) from {rest}" for number, (columns, rest) in enumerate(queries)]
    done = subprocess.run(["node", SHARED / "tools/perfetto-query.js", os.environ["DXPARITY_PERFETTO"], path, *wrapped],
                          capture_output=True, encoding="utf-8", check=True, timeout=300)
    results = [[] for _ in queries]
    for line in done.stdout.split("\n"):
        assert not line.startswith("error"), line
        if line.startswith("["):
            number, *row = json.loads(line)
            results[number].append(tuple(row))
    return results
