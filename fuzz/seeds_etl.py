"""Small traces that together hold each event that is decoded, in 32 and 64 bits."""

import struct
from collections.abc import Iterator

from support.etl import ADAPTER, D3D9, D3D12, DXGI, KERNEL_PROCESS, SCHEMAS, Trace, event_info, map_info, repeated, wide
from support.sampled_etl import SET_INTERVAL, WINDOWS, SampledTrace

GAME, DWM = (100, 101), (200, 201)
CONTEXT, FENCE = 0x1000, 0xFE
OWN = "11111111-2222-3333-4444-555555555555"


def presents(trace: Trace) -> None:
    for start in 0, 20_000:
        trace.event(start + 1, D3D9, 1, trace.pack("pI", 0x99, 0), who=GAME)
        for time, number in (2, 42), (3, 55):
            trace.event(start + time, DXGI, number, trace.pack("pII", 0x5C, 0, 1), who=GAME)
            trace.event(start + 9000 - time, DXGI, number + 1, bytes(4), who=GAME)
        trace.gpu(start + 4, 105, "I", 2020, who=GAME)
        trace.gpu(start + 5, 166, "p", 0x77, who=GAME)
        trace.packet(start + 6, GAME, CONTEXT, start + 1, presents=True)
        trace.gpu(start + 7, 184, "IpII", 0, 0x77, 0, 1, version=1, who=GAME)
        trace.gpu(start + 8000, 106, "I", 2020, who=GAME)
        trace.event(start + 9000, D3D9, 2, bytes(4), who=GAME)


def flips(trace: Trace) -> None:
    for number in 171, 215:
        trace.gpu(10, number, "ppI", ADAPTER, 0x70, 2, version=2, who=GAME)
    trace.packet(15, GAME, CONTEXT, 9, kind=7)
    trace.gpu(30, 173, "ppI", ADAPTER, 0x70, 2, version=2, who=DWM)
    trace.gpu(35, 168, "pIpI", 0, 0, 0, 1, who=DWM)
    for sequence in 6, 7, 8:
        trace.packet(40, DWM, CONTEXT + 8, sequence, kind=3)
    trace.gpu(45, 251, "IIII", 0, 0, 0, 1, who=DWM)
    trace.vsync(100, 1, 6)
    trace.gpu(220, 116, "pIIp20xI", ADAPTER, 0, 7, 0, 2)
    trace.gpu(230, 259, "pIIQp72xI", ADAPTER, 0, 0, 8 << 32, 0, 3, version=3)
    trace.gpu(320, 266, "pI", CONTEXT, 9, version=3)
    for number in 273, 382:
        trace.gpu(400, number, "pIQIIIQ", ADAPTER, 1, 0, 0, 3, 1, 9 << 32, version=2)


def packets(trace: Trace) -> None:
    trace.gpu(1, 27, "ppIp", 100, ADAPTER, 0, CONTEXT + 1, version=2)
    trace.gpu(2, 30, "pI28xppp", CONTEXT + 1, 0, CONTEXT, 0, 0)
    trace.gpu(3, 436, "ppI", ADAPTER, CONTEXT, 0)
    trace.gpu(9, 105, "I", 2102, who=GAME)
    trace.packet(10, GAME, CONTEXT, 1)
    trace.gpu(11, 106, "I", 2102, who=GAME)
    trace.execution(20, 4000, CONTEXT, 1)
    trace.packet_end(4001, CONTEXT, 1)
    trace.context(5000, CONTEXT, 100, engine=0, name="Compute")


def hardware_queues(trace: Trace) -> None:
    trace.context(1, CONTEXT, 100)
    for number in 422, 424:
        trace.gpu(1, number, "ppp", CONTEXT, 0x40, 0x50)
    for sequence in 1, 2:
        trace.packet(10 * sequence, GAME, 0x50, sequence, progress=sequence + 70)
        trace.packet_end(3000 * sequence, 0x50, sequence)
    trace.gpu(15, 450, "pQpII", 0x40, 71, 0, 0, 0)
    trace.gpu(2995, 451, "pQ", 0x40, 71)


def fences(trace: Trace) -> None:
    trace.gpu(10, 244, "pIIpQp", CONTEXT, 1, 0, FENCE, 5, 0x9, version=1, who=GAME)
    trace.gpu(11, 245, "pIIIpQ", CONTEXT + 8, 1, 0, 1, FENCE, 5, version=1, who=DWM)
    trace.gpu(12, 294, "IpIIpQI", 1, CONTEXT, 0, 1, FENCE, 9, 0, version=1, who=GAME)
    trace.gpu(20, 297, "pIpQpI", 0, 1, FENCE, 9, 0, 0, who=GAME)
    trace.packet_end(3000, CONTEXT + 8, 1)
    trace.gpu(3001, 238, "pp", 0x9, CONTEXT)
    trace.packet_end(3002, CONTEXT, 1)
    trace.gpu(4000, 296, "pIpQ", 0, 1, FENCE, 9, who=DWM)
    trace.gpu(4003, 300, "pIQpI", 0, 1, 9, FENCE, 0)
    trace.gpu(4004, 106, "I", 2043, who=GAME)


def threads(trace: Trace) -> None:
    trace.process(1, 100, "game.exe")
    trace.event(1, KERNEL_PROCESS, 1, trace.pack("I44xBB10x", 200, 1, 1) + wide("\\dwm.exe"), version=3)
    trace.event(1, KERNEL_PROCESS, 15, trace.pack("I20x", 300) + wide("other.exe"))
    trace.thread(1, GAME, "Render", opcode=3, form="compact")
    trace.thread(2, DWM, opcode=1)
    trace.kernel(3, 5, 72, 2, trace.pack("II", *DWM) + wide("Loader"))
    trace.switch(10, 0, 101)
    trace.switch(10, 0, 201, cpu=1, counters=2)
    trace.event(20, DXGI, 144, who=GAME)
    trace.event(30, DXGI, 145, who=GAME)
    trace.switch(100, 101, 0)
    trace.ready(5100, 101, cpu=1)
    trace.switch(5400, 0, 101)
    trace.kernel(6000, 5, 37, 2, b"")


def markers(trace: Trace) -> None:
    for time, number in enumerate([139, 140, 155, 156], 1):
        trace.event(time, D3D12, number, who=GAME)
    trace.event(10, D3D12, 36, trace.pack("pII", 1, 1, 7) + b"Shadows", who=GAME)
    trace.event(20, D3D12, 38, trace.pack("pQII", 1, 0, 0, 10) + wide("Draw"), who=GAME)
    trace.event(30, D3D12, 37, trace.pack("p", 1), who=GAME)
    trace.event(40, OWN, 0, wide("Tick"), who=GAME, flags=4)
    for time, opcode in (50, 1), (60, 2):
        trace.logged(time, OWN, "Game", b"Load\0n\0\4", b"\7", who=GAME, opcode=opcode)
    for name in b"Counter", b"Frame", b"ThreadName":
        trace.logged(70, OWN, "dxparity", name + b"\0Name\0\2Value\0\x0c", b"Trees\0" + bytes(8), who=GAME)


def schemas(trace: Trace) -> None:
    for version in 0, 1:
        trace.event(10, OWN, 3, b"\2\1\0\2\0", who=GAME, version=version)
    trace.classic(20, SCHEMAS, 32, event_info(OWN, 3, ("Game", "Load", "%1 of %2"), (0, "n", 4, 0, "States", 1, 0),
                                              (0x5, "s", 2, 1, "", 0, 0), (0, "v", 6, 17, "", 1, 0), outer=2))
    trace.classic(30, SCHEMAS, 33, map_info(OWN, "States", 2, "Done", flags=2), instance=True)
    trace.add(struct.pack("<HBB4x", 8, 0, 0x90))


def samples(trace: SampledTrace) -> None:
    trace.thread(0, GAME, opcode=3)
    trace.interval(0, 500)
    trace.interval(25, 1000, 500, SET_INTERVAL)
    trace.image(1, "start", GAME[0], 0x10000, WINDOWS + "ucrtbase.dll")
    for time, event, name in (2, "load", "d3d12.dll"), (35, "unload", "d3d12.dll"), (90, "end", "dxparity.dll"):
        trace.image(time, event, GAME[0], 0x20000, name)
    for time in 10, 20, 30, 40:
        trace.sample(time, GAME[1], 0x10000, flags=time == 40)
    trace.stack(20, GAME, 0x10000, 0x20000)
    trace.stack_by_key(30, GAME, 7)
    trace.drop_key(50, 7, 0x10000, 0x20000)


def seeds() -> Iterator[bytes]:
    for pointer in 4, 8:
        for fill in presents, flips, packets, hardware_queues, fences, threads, markers, samples, schemas:
            trace = SampledTrace(pointer)
            fill(trace)
            yield trace.data()
        yield trace.header() + repeated(trace.cpus[0], 3)
