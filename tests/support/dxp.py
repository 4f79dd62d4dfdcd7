"""Reads and writes .dxp files, as src/record/dxp.h describes them.

    recording = dxp.read(path)
    recording.of("call", arg=dxp.CALL["fence_wait"])[0].fence
    dxp.write(path, [dxp.record("mark", ticks=5, text="Hello", tid=1)])
"""

import itertools
import struct
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

from support import dxp_codec

MAGIC, BATCH_MAGIC, SEGMENT_MAGIC = b"DXPARITY", b"DXPB", b"DXPS"
SEGMENT = struct.Struct("<4sIIIQQQQ")
FILE, BATCH, HEAD = struct.Struct("<8sII"), struct.Struct("<4sIII"), struct.Struct("<IIQ")

# A type's number, its fields and their layout, and the name of what follows them.
TYPES = {
    "clock": (1, "counter frequency unix_ns", "QQQ", None),
    "program": (2, "", "", "text"),
    "setting": (3, "", "", "text"),
    "note": (4, "", "", "text"),
    "thread_name": (5, "", "", "text"),
    "object_name": (6, "object", "Q", "text"),
    "memory": (7, "usage budget", "QQ", None),
    "finish": (8, "", "", None),
    "linux_thread": (9, "linux_pid linux_tid", "II", None),
    "ring_start": (11, "", "", None),
    "code_site": (12, "origin reserved", "II", "text"),
    "holder": (13, "width height format depth_or_array mips flags samples dimension most_width heap_kind reserved",
               "QIIHHHBBQII", "text"),
    "holding": (14, "bytes count", "QQ", None),
    "heap_totals": (15, "default upload readback custom gpu_upload failures", "QQQQQQ", None),
    "mark": (16, "", "", "text"),
    "begin": (17, "", "", "text"),
    "end": (18, "", "", None),
    "counter": (19, "value", "d", "text"),
    "frame": (20, "", "", None),
    "etw": (21, "provider id version channel level opcode task keyword provider_metadata_size event_metadata_size "
                "flags", "16sHBBBBHQHHI", "data"),
    "queue": (32, "object", "Q", None),
    "call": (33, "end object fence value", "QQQQ", None),
    "tally": (34, "calls sampled sampled_ticks", "IIQ", None),
    "list": (35, "end recording list draws dispatches barriers descriptors", "QQQIIII", "data"),
    "list_event": (36, "object metadata timestamp", "QII", "data"),
    "queue_event": (37, "object metadata timestamp", "QII", "data"),
    "submit": (38, "end queue first_execution", "QQQ", "recordings"),
    "gpu_times": (39, "execution", "Q", "timestamps"),
    "calibration": (40, "queue gpu_ticks gpu_frequency error_ticks", "QQQQ", None),
    "present": (41, "end swap_chain queue sync_interval flags width height result reserved", "QQQIIIIiI", None),
    "pipeline": (42, "object", "Q", "data"),
    "stretch": (43, "recording start end calls target_count use_count flags", "QIIIBBH", "data"),
    "slow_call": (44, "end", "Q", None),
    "quick_calls": (45, "start", "Q", "data"),
    "failure": (46, "", "", "data"),
    "thread_wait": (64, "end woken_at waker timed_out", "QQII", None),
    "open_wait": (65, "start fence value waiter reserved", "QQQII", None),
    "cpu_sample": (66, "site caller", "II", None),
    "off_cpu": (67, "end", "Q", None),
    "vulkan_call": (80, "end object value result present_mode", "QQQiI", "uses"),
    "vulkan_counts": (81, "barriers render_passes draws dispatches copies reserved", "IIIIII", None),
    "vulkan_memory": (82, "local system fallen_back usage budget failures", "QQQQQQ", None),
    "vulkan_failure": (83, "end bytes result is_local", "QQiI", None),
}
NAMES = {number: name for name, (number, *_) in TYPES.items()}


def numbered(names, first=0):
    return {name: number for number, name in enumerate(names.split(), first)}


SOURCE = numbered("dxparity d3dperf")
QUEUE = {"direct": 0, "compute": 2, "copy": 3, "d3d9": 100, "vulkan": 101}
CALL = numbered("create_pipeline create_heap create_resource queue_signal queue_wait fence_signal fence_wait "
                "fence_poll fence_timeout fence_seen latency_wait sleep other_wait query_wait", 1)
WAIT = numbered("handle condition address srw section port yields fence swap_chain present", 1)
TALLY = numbered("draw dispatch barrier descriptor descriptor_copy")
METHOD = numbered("own_submit own_list own_reset own_object reset_allocator reset_list close", 1)
EVENT = numbered("begin end mark new_pipeline")
WORK = numbered("geometry screen dispatch rays clear uav_clear buffer_copy texture_copy resolve", 1)
STAGE = numbered("vs hs ds gs as ms ps cs lib")
VULKAN = numbered("QueueSubmit QueueSubmit2 QueueBindSparse QueuePresentKHR AcquireNextImageKHR AcquireNextImage2KHR "
                  "WaitForFences WaitSemaphores QueueWaitIdle DeviceWaitIdle WaitForPresentKHR WaitForPresent2KHR "
                  "EndCommandBuffer", 1) | {"CreateGraphicsPipelines": 20, "ResetCommandPool": 56}
USE = numbered("awaits signals executes unknown", 1)
VULKAN_NUMBER = 1 << 62
ORIGIN = numbered("unknown program windows linux driver vulkan_layer dxparity")
FAILURE = numbered("pipeline resource close")
COMMANDS = "copies", "clears", "rays", "builds", "meta", "indirect"
FAILED_CREATION = struct.Struct("<QQIHH")  # what follows a failure: its end, bytes, result, creator and kind of heap
LIST_WORK = struct.Struct("<32I")
NO_TIMESTAMP = 0xffffffff


def record(kind, ticks=0, arg=0, tid=1, **fields):
    """A field that is left out is written as zero. An unknown type is a number, with `data`."""
    return SimpleNamespace(type=kind, ticks=ticks, arg=arg, tid=tid, **fields)


def list_work(sizes=(), shaders=(), flags=2, **commands):
    """What follows a list's record."""
    def top(keys):
        return (sorted(set(keys), reverse=True) + [0] * 12)[:12]

    return LIST_WORK.pack(flags, *(commands.get(name, 0) for name in COMMANDS), sum(shaders) % 2**32, *top(shaders),
                          *top(width << 16 | height for width, height in sizes))


def layout_of(kind):
    number, names, layout, tail = TYPES.get(kind, (kind, "", "", "data"))
    return number, names.split(), struct.Struct("<" + layout), tail


def pack_record(item):
    number, names, layout, tail = layout_of(item.type)
    body = layout.pack(*(getattr(item, name, b"" if name == "provider" else 0) for name in names))
    rest = getattr(item, tail, b"") if tail else b""
    if isinstance(rest, str):
        rest = rest.encode()
    body += rest if isinstance(rest, bytes) else struct.pack(f"<{len(rest)}Q", *rest)
    return HEAD.pack(number | (HEAD.size + len(body)) << 8, item.arg, item.ticks) + body + bytes(-len(body) % 8)


def pack_batch(records, tid=1, lost=0):
    body = b"".join(map(pack_record, records))
    return BATCH.pack(BATCH_MAGIC, len(body), tid, lost) + body


def is_lasting(item):
    return layout_of(item.type)[0] < TYPES["mark"][0] or item.type in ("queue", "pipeline", "calibration")


def pack_segment(batches):
    """Of (tid, records, lost) each."""
    compact, digest, ticks = b"", b"", 0
    for tid, records, lost in batches:
        body, ticks = dxp_codec.encode(map(pack_record, records), ticks)
        body = dxp_codec.varint(tid) + dxp_codec.varint(lost) + body
        compact += dxp_codec.varint(len(body)) + body
        if lasting := list(filter(is_lasting, records)):
            digest += pack_batch(lasting, tid)
    items = [item for _, records, _ in batches for item in records]
    times = [item.ticks for item in items] or [0]
    lists = [getattr(item, "object" if item.type == "list_event" else "recording", 0) for item in items
             if item.type in ("list", "list_event", "stretch")] or [0]
    return SEGMENT.pack(SEGMENT_MAGIC, len(compact) + 1, len(digest), sum(lost for *_, lost in batches), min(times),
                        max(times), min(lists), max(lists)) + compact + b"\0" + digest


def pack(records, pid=1, lost=0, version=1, batch_records=1000, segment_batches=4):
    batches = []
    for tid, run in itertools.groupby(records, lambda item: item.tid):
        while batch := list(itertools.islice(run, batch_records)):
            batches.append((tid, batch, 0))
    batches += [(1, [], lost)] if lost else []
    if version == 1:
        parts = [pack_batch(batch, tid, count) for tid, batch, count in batches]
    else:
        parts = [pack_segment(batches[at:at + segment_batches]) for at in range(0, len(batches), segment_batches)]
    return FILE.pack(MAGIC, version, pid) + b"".join(parts)


def write(path, records, **options):
    Path(path).write_bytes(pack(records, **options))
    return path


def unpack_records(body, tid):
    offset = 0
    while offset < len(body):
        word, arg, ticks = HEAD.unpack_from(body, offset)
        kind, size = NAMES.get(word & 0xff, word & 0xff), word >> 8
        _, names, layout, tail = layout_of(kind)
        assert HEAD.size + layout.size <= size <= len(body) - offset, f"a {kind} record of {size} bytes"
        fields = dict(zip(names, layout.unpack_from(body, offset + HEAD.size)))
        rest = body[offset + HEAD.size + layout.size:offset + size]
        if tail == "text":
            fields[tail] = rest.decode(errors="replace")
        elif tail:
            fields[tail] = rest if tail == "data" else list(struct.unpack(f"<{len(rest) // 8}Q", rest))
        yield record(kind, ticks, arg, tid, **fields)
        offset += size + -size % 8


@dataclass
class Recording:
    pid: int
    records: list = field(default_factory=list)  # in the file's order
    lost: int = 0
    cut: bool = False  # the file ends inside a batch
    stored: Counter = field(default_factory=Counter)  # bytes in compact batches, by type

    def of(self, *kinds, **fields):
        """The records of these types whose fields have these values, by time."""
        return sorted((item for item in self.records if item.type in kinds
                       and all(getattr(item, name) == value for name, value in fields.items())),
                      key=lambda item: item.ticks)

    @property
    def settings(self):
        return dict(item.text.split("\0", 1) for item in self.of("setting"))

    @property
    def notes(self):
        return [item.text for item in self.of("note")]

    @property
    def finished(self):
        return bool(self.of("finish"))

    @property
    def ticks_per_second(self):
        first, *_, last = self.of("clock")
        return (last.ticks - first.ticks) * first.frequency / (last.counter - first.counter)


def read_segments(recording, data, offset):
    while offset + SEGMENT.size <= len(data):
        magic, size, digest_size, *_ = SEGMENT.unpack_from(data, offset)
        assert magic == SEGMENT_MAGIC, f"a damaged segment at {offset}"
        offset += SEGMENT.size
        end = 0
        for tid, lost, records, end in dxp_codec.Decoder().batches(data[offset:offset + size if size else None]):
            items = list(unpack_records(b"".join(plain for plain, _ in records), tid))
            for item, (_, stored) in zip(items, records):
                recording.stored[item.type] += stored
            recording.records += items
            recording.lost += lost
        if not size:
            return offset + end
        offset += size + digest_size
    return offset


def read_batches(recording, data, offset):
    while offset + BATCH.size <= len(data):
        magic, size, tid, lost = BATCH.unpack_from(data, offset)
        assert magic == BATCH_MAGIC and size % 8 == 0, f"a damaged batch at {offset}"
        if offset + BATCH.size + size > len(data):
            break
        offset += BATCH.size + size
        recording.records += unpack_records(data[offset - size:offset], tid)
        recording.lost += lost
    return offset


def read(path):
    data = Path(path).read_bytes()
    magic, version, pid = FILE.unpack_from(data)
    assert magic == MAGIC and version in (1, 2)
    recording = Recording(pid)
    recording.cut = (read_batches if version == 1 else read_segments)(recording, data, FILE.size) != len(data)
    return recording
