"""`export`: what it writes adds up to what `report` says, and names stay text."""

import csv
import lzma
import os
import random
import resource
import shutil
from collections import Counter

import pytest
from pytest import approx

from support import dxp
from support.paths import DATA
from support.protobuf import Trace, query
from support.scenes import Scene
from support.spans import spans_of
from support.tool import dxparity, dxparity_json, refusal

MS = 1_000_000
COUNTED = {"presents": "present", "gpu_work": "gpu_work", "vsyncs": "vsync", "markers": "marker"}
HOSTILE = {
    b"=1+1": "'=1+1", b"+1": "'+1", b"-2+3": "'-2+3", b"@SUM(A1)": "'@SUM(A1)", b" =1": "' =1", b"a;=1+1": "a;'=1+1",
    "\uff1d1".encode(): "'\uff1d1", b"\t=1": "\\x09=1", b'say "a,b"': 'say "a,b"', b"one\r\ntwo": "one\\x0d\\x0atwo",
    b"</script><img src=x onerror=alert(1)>": "</script><img src=x onerror=alert(1)>", b"bad\xff": "bad\ufffd",
    b"\x1b[2J": "\\x1b[2J", "\u202eabc\x9b".encode(): "\\u202eabc\\x9b", "Straße 影".encode(): "Straße 影",
}
needs_perfetto = pytest.mark.skipif(
    not os.environ.get("DXPARITY_PERFETTO") or not shutil.which("node"),
    reason="needs node, and DXPARITY_PERFETTO naming the folder of Perfetto's engine_bundle.js")


def shadows_scene(names=("Shadows",) * 12):
    """The direct queue waits for a pass of the compute queue. Its own passes are nested, as are the markers."""
    scene = Scene()
    direct, compute, fence = scene.queue(), scene.queue("compute"), scene.named("Done")
    for number, name in enumerate(names, 1):
        at = 16 * number
        scene.add("begin", at, text="Frame")
        scene.add("begin", at, text="Render")
        scene.add("mark", at + 0.05, text=name)
        scene.submit(direct, at, scene.record_list(at, ["Scene", "GBuffer", None, None]),
                     [at + 0.2, at + 3, at + 0.2, at + 0.2, at + 2, at + 3])
        scene.call("queue_wait", at + 0.1, object=direct, fence=fence, value=number)
        scene.run_pass(direct, at + 0.2, "Lighting", at + 13, at + 15)
        scene.run_pass(compute, at + 0.3, name, at + 0.5, at + 13)
        scene.call("queue_signal", at + 0.4, object=compute, fence=fence, value=number)
        scene.add("end", at + 1)
        scene.add("counter", at + 1, value=number, text="enemies")
        scene.present(direct, at + 3.8, at + 15)
        scene.add("end", at + 15)
    return scene


def pile_scene():
    """More packets are queued at once than rows are searched, and markers are nested deeper than Perfetto allows."""
    scene, chance = Scene(), random.Random(1)
    queue = scene.queue()
    for number in range(300):
        scene.add("begin", 1 + number / 1000, tid=2, text="Deep")
    for number in range(300):
        scene.add("end", 5 + number / 1000, tid=2)
        scene.run_pass(queue, 10 + number / 10, "Pile", 30 + number, 30 + number + chance.uniform(0.1, 3))
    return scene


SCENES = {"shadows": shadows_scene, "pile": pile_scene, "empty": Scene}
CASES = [
    "shadows", "shadows --from 40 --to 120", "pile", "empty", "queue-wait-1.dxp", "markers-1.dxp",
    "etl/steamvr.etl.xz", "etl/steamvr.etl.xz --pid 14808 --from 1s --to 3s", "linux/amdgpu.dat.xz",
    "linux/i915-h264enc.report.txt", "frametime/presentmon-test_case_0.csv", "frametime/mangohud-0.6.8-vkcube.csv",
]


def export(source, target, *options):
    dxparity("export", source, "-o", target, *options)
    return target


def rows_of(path):
    with open(path, encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture(scope="module", params=CASES)
def case(request, tmp_path_factory):
    """A trace, its options, its report and its Perfetto trace."""
    (name, *options), folder = request.param.split(), tmp_path_factory.mktemp("export")
    if name in SCENES:
        source = SCENES[name]().save(folder / "scene.dxp")
    else:
        source = request.getfixturevalue("shared") / "traces" / name if "/" in name else DATA / name
    if source.suffix == ".xz":
        (folder / source.stem).write_bytes(lzma.decompress(source.read_bytes()))
        source = folder / source.stem
    report = dxparity_json("report", source, *options)
    return source, options, report, export(source, folder / "out.pftrace", *options)


@pytest.fixture
def scene(tmp_path):
    return shadows_scene().save(tmp_path / "scene.dxp")


def check_totals(report, frames, passes, stalls):
    """Takes (pid, ms or None), (pid, name, ms) and (pid, start_ms, ms, kind, reason, cause)."""
    assert Counter(pid for pid, _ in frames) == +Counter({item["pid"]: item["frames"] for item in report["processes"]})
    for process in report["processes"]:
        lengths = [ms for pid, ms in frames if pid == process["pid"] and ms is not None] or [0]
        assert (sum(lengths) / len(lengths), max(lengths)) == approx(
            (process["frame_ms"]["mean"], process["frame_ms"]["worst"]), abs=1e-3)
        times = [(name, ms) for pid, name, ms in passes if pid == process["pid"]]
        assert len(times) == sum(item["count"] for item in process["passes"])
        for item in process["passes"]:
            assert sum(ms for name, ms in times if name == item["name"]) == approx(item["total_ms"], abs=1e-3)
    assert Counter((pid, kind, reason) for pid, _, _, kind, reason, _ in stalls) == Counter(
        (item["pid"], item["kind"], item["reason"]) for item in report["stalls"])
    for column, key in (1, "start_ms"), (2, "ms"):
        assert sorted(row[column] for row in stalls) == approx(sorted(item[key] for item in report["stalls"]), abs=1e-3)
    assert Counter(row[5] for row in stalls) == Counter(item["cause"] for item in report["stalls"])


def test_the_trace_adds_up_to_the_report(case):
    *_, report, path = case
    trace = Trace(path)
    zero = next(item.args["first_record_ts"] for item in trace.of("about") if item.name == "trace")
    assert {key: len(trace.of(category)) for key, category in COUNTED.items()} == report["counts"]
    check_totals(report, [(item.args["pid"], item.dur / MS or None) for item in trace.of("frame")],
                 [(item.args.get("pid", item.track.pid), item.name, item.args["gpu_ns"] / MS)
                  for item in trace.of("pass") if "incomplete" not in item.args],
                 [(item.args["pid"], (item.ts - zero) / MS, item.dur / MS, item.args["kind"], item.args["reason"],
                   item.name) for item in trace.of("stall")])


def check_with_perfetto(path):
    trace = Trace(path)
    errors, slices, flows, samples, owners, keys = query(
        path, ("name, value", "stats where value > 0 and severity != 'info'"), ("category, name, ts, dur", "slice"),
        ("a.category, a.ts, b.category, b.ts", "flow join slice a on a.id = slice_out join slice b on b.id = slice_in"),
        ("name, ts", "counter join counter_track t on t.id = track_id"),
        ("pid, tid", "slice join thread_track t on t.id = track_id join thread using (utid) join process using (upid)"),
        ("substr(key, 7), count(*)", "slice join args using (arg_set_id) where key glob 'debug.*' group by key"))
    assert errors == []
    assert Counter(slices) == Counter((item.category, item.name, item.ts, item.dur) for item in trace.slices)
    assert Counter(flows) == Counter((a.category, a.ts, b.category, b.ts) for a, b in trace.flows)
    assert Counter(samples) == Counter((name, time) for name, time, _ in trace.samples)
    assert Counter(owners) == Counter((item.track.pid, item.track.tid) for item in trace.slices if item.track.tid)
    assert sum(count for _, count in keys) == sum(len(item.args) for item in trace.slices)


@needs_perfetto
def test_perfetto_reads_the_same(case, shared):
    check_with_perfetto(case[-1])


@needs_perfetto
def test_perfetto_reads_any_name(shared, tmp_path):
    check_with_perfetto(export(shadows_scene(HOSTILE).save(tmp_path / "hostile.dxp"), tmp_path / "out.pftrace"))


@needs_perfetto
def test_perfetto_keeps_apart_threads_of_one_id(shared, tmp_path):
    """Windows reuses ids, and Wine's may equal Linux's. Here a thread's id is also another process's."""
    scene = shadows_scene()
    scene.span("Other", 20, 90, tid=7)
    other = dxp.write(tmp_path / "other.dxp", scene.records, pid=7)
    check_with_perfetto(export(scene.save(tmp_path / "own.dxp"), tmp_path / "out.pftrace", other, "--offset", 5))


def test_the_table_adds_up_to_the_report(case, tmp_path):
    source, options, report, _ = case
    rows = rows_of(export(source, tmp_path / "out.csv", *options))
    frames, passes, stalls = ([row for row in rows if row["type"] == kind] for kind in ("frame", "pass", "stall"))
    assert len(frames) + len(passes) + len(stalls) == len(rows)
    check_totals(report, [(int(row["pid"]), float(row["ms"]) if row["ms"] else None) for row in frames],
                 [(int(row["pid"]), row["name"], float(row["ms"])) for row in passes],
                 [(int(row["pid"]), float(row["start_ms"]), float(row["ms"]), row["kind"], row["reason"], row["cause"])
                  for row in stalls])


def test_every_span_and_link_is_kept(case, tmp_path):
    source, *_ = case
    trace = Trace(export(source, tmp_path / "whole.perfetto-trace"))
    zero = next(item.args["first_record_ts"] for item in trace.of("about") if item.name == "trace")
    written = [item for item in trace.slices
               if item.category not in ("about", "frame", "stall", "tally") and item.track.name != "presents"]
    spans = spans_of(source)
    assert Counter((item.ts - zero, item.dur) for item in written) == Counter(
        (span.start, span.end - span.start) for span in spans)
    links = [(other, span) for span in spans for other in (span.origin, span.cause)
             if other and other.start <= span.end and not (other.kind == "work" and other.origin is span)]
    assert Counter((a.ts - zero, b.ts - zero) for a, b in trace.flows) == Counter((a.start, b.start) for a, b in links)


def test_depths_tracks_flows_and_annotations(scene, tmp_path):
    trace = Trace(export(scene, tmp_path / "out.PFTRACE"))
    assert {(item.name, item.depth, item.track.pid, item.track.tid) for item in trace.of("marker")} == {
        ("Frame", 0, 42, 1), ("Render", 1, 42, 1), ("Shadows", 2, 42, 1)}
    assert {(item.name, item.depth) for item in trace.of("pass")} == {
        ("Scene", 0), ("GBuffer", 1), ("Lighting", 0), ("Shadows", 0)}
    assert {item.depth for item in trace.of("packet", "queue_wait", "queue_present")} == {0}
    assert [item.args["value"] for item in trace.of("queue_wait") if "Done" in item.args["fence"]] == [*range(1, 13)]
    links = Counter((a.category, b.category) for a, b in trace.flows)
    assert (links["submit", "packet"], links["packet", "gpu_work"], links["gpu_work", "pass"]) == (36, 36, 48)
    assert [(a.args["value"], b.args["value"]) for a, b in trace.flows
            if (a.category, b.category) == ("queue_signal", "queue_wait")] == [(n, n) for n in range(1, 13)]


def test_a_counter_holds_its_value_into_the_range(scene, tmp_path):
    trace = Trace(export(scene, tmp_path / "out.pftrace", "--from", 40, "--to", 70))
    assert trace.samples == [("enemies", 40 * MS, 2), ("enemies", 49 * MS, 3), ("enemies", 65 * MS, 4)]


def test_queues_of_one_name_are_told_apart(tmp_path):
    scene = Scene()
    for queue in scene.queue(), scene.queue():
        scene.run_pass(queue, 1, "Pass", 2, 3)
    trace = Trace(export(scene.save(tmp_path / "two.dxp"), tmp_path / "out.pftrace"))
    assert len({item.track.name for item in trace.of("packet")}) == 2


@pytest.mark.parametrize("table, kind, columns", [
    ("frames", "frame", "start_ms ms gpu_busy_ms cpu_busy_ms wait_gpu_ms wait_sync_ms wait_display_ms wait_unknown_ms "
     "dropped displayed_ms latency_ms display_latency_ms"),
    ("passes", "pass", "name start_ms ms track depth"),
    ("stalls", "stall", "start_ms ms track kind reason blocked_by_pid blocked_by_name cause")])
def test_one_table_has_its_own_columns(scene, tmp_path, table, kind, columns):
    alone = rows_of(export(scene, tmp_path / "one.csv", "--table", table))
    assert list(alone[0]) == ["pid", "process", "frame", *columns.split()]
    assert alone == [{key: row[key] for key in alone[0]} for row in rows_of(export(scene, tmp_path / "all.csv"))
                     if row["type"] == kind]


def test_a_pass_has_the_frame_that_submitted_it(scene, tmp_path):
    rows = rows_of(export(scene, tmp_path / "out.csv"))
    assert [row["frame"] for row in rows if row["type"] == "frame"] == [str(number) for number in range(1, 13)]
    assert [row["frame"] for row in rows if row["name"] == "Lighting"] == ["", *map(str, range(2, 13))]


def test_names_stay_text(tmp_path):
    source = shadows_scene(HOSTILE).save(tmp_path / "hostile.dxp")
    path = export(source, tmp_path / "out.csv")
    rows, text = rows_of(path), path.read_bytes().decode()
    assert text.replace("\n", "").isprintable() and text.count("\n") == len(rows) + 1
    assert [row["name"] for row in rows if row["type"] == "pass" and "compute" in row["track"]] == [
        name.replace("\ufffd", "\xff") for name in HOSTILE.values()]  # a PIX name that is not UTF-8 is Latin-1
    assert "'=1+1" in {row["blocked_by_name"] for row in rows}
    marks = [item.name for item in Trace(export(source, tmp_path / "out.pftrace")).of("marker") if not item.dur]
    assert marks == [name.replace("'", "") for name in HOSTILE.values()]


@pytest.mark.parametrize("options, message", [
    ("-o out.json", "end its name in .pftrace, .perfetto-trace or .csv"), ("-o out.html", "dxparity view"),
    ("", "the output needs a name"), ("-o out.csv --table calls", "frames, passes or stalls, not calls"),
    ("-o out.pftrace --table frames", "--table is for a .csv file"), ("-o absent/out.csv", "cannot write")])
def test_bad_options_are_refused_before_reading(tmp_path, options, message):
    assert message in refusal("export", "absent.dxp", *options.split(), cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_the_output(scene, tmp_path):
    before = scene.read_bytes()
    (tmp_path / "link.csv").symlink_to(scene)
    assert "is an input" in refusal("export", scene, "-o", tmp_path / "link.csv")
    assert scene.read_bytes() == before


@pytest.mark.parametrize("name", ["out.csv", "out.pftrace"])
@pytest.mark.linux_only
def test_a_failure_leaves_the_old_output(scene, tmp_path, name):
    dxparity("export", scene, "-o", tmp_path / name)
    old = (tmp_path / name).read_bytes()
    assert "no process 7" in refusal("export", scene, "-o", tmp_path / name, "--pid", 7)
    assert "cannot write" in refusal("export", scene, "-o", tmp_path / name,
                                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert (tmp_path / name).read_bytes() == old and len(list(tmp_path.iterdir())) == 2
