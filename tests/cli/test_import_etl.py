"""Real .etl files against their expected values."""

import csv
import json
import lzma

import pytest
from support.spans import INCOMPLETE, INFERRED, PREEMPTED, spans_of
from support.tool import dxparity_json

ZERO, FREQUENCY = 746858886363, 3119142
STEAMVR_PROVIDER = "8f8f13b1-60eb-4b6a-a433-de86104115ac"


def unpack(folder, name, into):
    if (folder / f"{name}.etl").exists():
        return folder / f"{name}.etl"
    (into / f"{name}.etl").write_bytes(lzma.decompress((folder / f"{name}.etl.xz").read_bytes()))
    return into / f"{name}.etl"


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "traces/etl"


@pytest.fixture(scope="module")
def steamvr(folder, tmp_path_factory):
    return unpack(folder, "steamvr", tmp_path_factory.mktemp("etl"))


@pytest.fixture(scope="module")
def spans(steamvr):
    return spans_of(steamvr)


def table(folder, name):
    with open(folder / f"steamvr.{name}.tsv", encoding="utf-8") as file:
        return [{key: int(cell) if cell.isdigit() else cell or None for key, cell in row.items()}
                for row in csv.DictReader(file, delimiter="\t")]


def qpc(time):
    return ZERO + round(time * FREQUENCY / 1e9)


def times(span):
    return qpc(span.start), None if span.flags & INCOMPLETE else qpc(span.end)


def test_steamvr_report(steamvr):
    report = dxparity_json("report", steamvr)
    assert (report["events"], report["lost"]) == (211035, 0)
    assert report["counts"] == {"presents": 849, "gpu_work": 2387, "vsyncs": 438, "markers": 14533}
    stall, = (stall for stall in report["stalls"] if stall["pid"] == 14808 and abs(stall["start_ms"] - 991.352) < 0.001)
    assert stall["ms"] == pytest.approx(12.602, abs=0.001)
    assert (stall["kind"], stall["reason"], stall["blocked_by"]["pid"]) == ("gpu-gpu", "fence", 15524)
    assert "For the first 2.0 ms it still had earlier packets." in stall["cause"]


def test_queue_packets(folder, spans):
    """A wait ends at its release, which the table of waits gives."""
    released = {(row["context"], row["seq"]): row["unwait_qpc"] for row in table(folder, "gpu-waits")}
    expected = [(row["start_qpc"], released.get((row["context"], row["seq"])) or row["stop_qpc"], row["pid"],
                 f"thread {row['tid']}") for row in table(folder, "queue-packets")]
    packets = spans.of("packet", "queue present", "queue wait", "queue signal")
    assert [(*times(span), span.pid, span.origin.track) for span in packets] == expected


def test_executions(folder, spans):
    """Rows of type 3 ask for a preemption, and execute nothing."""
    expected = [(row["inferred_start_qpc"], row["interrupt_qpc"], f"GPU node {row['node']}", row["pid"],
                 row["queue_seq"], bool(row["preempted"])) for row in table(folder, "dma-packets") if row["type"] != 3]
    assert [(*times(span), span.track, span.pid, span.value, bool(span.flags & PREEMPTED))
            for span in spans.of("work")] == expected
    assert all(span.flags & INFERRED and span.origin.cause.end >= span.end for span in spans.of("work"))


def test_queue_waits(folder, spans):
    rows, waits = table(folder, "gpu-waits"), spans.of("queue wait")
    assert [(span.object, span.value, span.cause and (span.cause.pid, times(span.cause)[1])) for span in waits] == [
        (row["object"], row["value"], row["signal_pid"] and (row["signal_pid"], row["signal_stop_qpc"]))
        for row in rows]

    # The table calls this one unfinished. Its fence had been signalled before it was queued, so it had no release.
    (row, span), = ((row, span) for row, span in zip(rows, waits) if row["kind"] == "unfinished" and row["stop_qpc"])
    assert row["signal_stop_qpc"] < row["start_qpc"] and times(span) == (row["start_qpc"], row["stop_qpc"])


def test_thread_waits(folder, spans):
    """Two releases were logged just before their waits, which then have no length."""
    assert [(*times(span), span.pid, span.object, span.value) for span in spans.of("wait")] == [
        (row["start_qpc"], max(row["start_qpc"], row["release_qpc"]), row["pid"], row["object"], row["value"])
        for row in table(folder, "cpu-waits") if not row["async"]]


def test_presents_and_vsyncs(folder, spans):
    rows = table(folder, "presents")
    assert [(*times(span), span.pid, span.cause.value) for span in spans.of("present")] == [
        (row["enter_qpc"], row["leave_qpc"], row["pid"], row["seq"]) for row in rows]
    assert [(qpc(span.start), span.track, span.value) for span in spans.of("vsync")] == [
        (row["qpc"], f"display {row['source']}", row["frame"]) for row in table(folder, "vsyncs")]

    # Two events tell of each vsync, microseconds apart. The two tables take different ones.
    flips = {span.origin.value: qpc(span.start) for span in spans.of("flip") if not span.flags & INFERRED}
    assert flips == pytest.approx({row["seq"]: row["vsync_qpc"] for row in rows if row["vsync_qpc"]}, abs=60)
    composed = [span for span in spans.of("flip") if span.flags & INFERRED]
    assert len(composed) > 400 and all(span.start > span.origin.start and span.pid != 1072 for span in composed)


@pytest.mark.parametrize("provider, markers", [(f"{{{STEAMVR_PROVIDER.upper()}}}", 14533), ("Other", 0)])
def test_provider_filter(steamvr, provider, markers):
    counts = dxparity_json("report", steamvr, "--provider", "Unused", "--provider", provider)["counts"]
    assert (counts["markers"], counts["presents"]) == (markers, 849)


@pytest.mark.parametrize("name", ["perfview-SelfDescribingSingleEvent", "perfview-primitive-types",
                                  "perfview-smallEtlFile", "sawbuck-process_data_32_v3"])
def test_other_files(folder, tmp_path, name):
    expected = dict(line.split("\t")[:2] for line in (folder / f"{name}.expected.txt").read_text().splitlines()
                    if "\t" in line)
    report = dxparity_json("report", unpack(folder, name, tmp_path))
    assert (report["events"], report["lost"], report["notes"]) == (int(expected["records"]), 0, [])
    assert report["duration_ms"] == pytest.approx(float(expected["span_ms"]), abs=0.001)


@pytest.mark.parametrize("name, zero, fields", [
    ("perfview-SelfDescribingSingleEvent", 6459791009101, ["b=Hello", "c=World!"]),
    ("perfview-primitive-types", 2603587641205, ["string_type=Mercury", "int32_type=-102"])])
def test_tracelogging(folder, name, zero, fields):
    events = [json.loads(line) for line in (folder / f"{name}.tracelogging.jsonl").read_text().splitlines()]
    markers = spans_of(folder / f"{name}.etl").of("marker")
    assert [(span.start, span.pid, span.object, span.name) for span in markers] == [
        ((event["qpc"] - zero) * 100, event["pid"], event["provider"], event["name"]) for event in events]
    assert all(field in markers[0].detail for field in fields)
    by_name = dxparity_json("report", folder / f"{name}.etl", "--provider", events[0]["provider"].upper())
    assert by_name["counts"]["markers"] == len(events)
