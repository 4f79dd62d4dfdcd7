"""Builds .etl files with CPU samples, and lists the samples of any traces."""

import subprocess
from types import SimpleNamespace

from support.etl import Trace, ticks, wide
from support.paths import NATIVE

WINDOWS = "\\Device\\HarddiskVolume3\\Windows\\System32\\"
GAME_FOLDER = "\\Device\\HarddiskVolume3\\Games\\Windows\\"
IMAGE_EVENTS = {"load": (3, 10), "unload": (20, 2), "start": (20, 3), "end": (20, 4)}
SET_INTERVAL, COLLECTION_START, COLLECTION_END = 72, 73, 74
TEXT_COLUMNS = 4


class SampledTrace(Trace):
    def image(self, time, event, pid, base, path, size=0x10000):
        self.kernel(time, *IMAGE_EVENTS[event], 3, self.pack("ppI12xp16x", base, size, pid, base) + wide(path))

    def interval(self, time, after, before=None, opcode=COLLECTION_START, source=0):
        self.kernel(time, 15, opcode, 3, self.pack("III", source, after * 10, (before or after) * 10) + wide("Timer"))

    def sample(self, time, tid, address, flags=0x40, cpu=1):
        self.kernel(time, 15, 46, 2, self.pack("pIHBx", address, tid, 1, flags), cpu=cpu)

    def stack(self, sampled_at, who, *frames, opcode=32):
        payload = self.pack("QII" + "p" * len(frames), ticks(sampled_at), *who, *frames)
        self.kernel(sampled_at + 1, 24, opcode, 2, payload)

    def stack_by_key(self, sampled_at, who, key):
        self.stack(sampled_at, who, key, opcode=38)

    def drop_key(self, time, key, *frames):
        self.kernel(time, 24, 35, 2, self.pack("p" * (1 + len(frames)), key, *frames))


def samples_of(*paths):
    """In order of time, in nanoseconds from the first record. `caller` is a module."""
    output = subprocess.run([NATIVE / "tests/unit/list_samples", *paths], check=True, capture_output=True, text=True)
    names, *rows = (line.split("\t") for line in output.stdout.splitlines())
    return sorted((SimpleNamespace(**dict(zip(names, row[:TEXT_COLUMNS] + list(map(int, row[TEXT_COLUMNS:])))))
                   for row in rows), key=lambda sample: sample.time)
