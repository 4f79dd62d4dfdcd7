"""The portable writer, built natively: sixteen threads, a flusher that stalls or is killed, and changing sessions."""

import subprocess

import pytest

from support.paths import BUILD, ROOT


def stress(command, markers):
    done = subprocess.run([*command, str(markers)], capture_output=True, text=True, timeout=600)
    if "FATAL: ThreadSanitizer" in done.stderr or "setarch: " in done.stderr:
        pytest.skip(f"ThreadSanitizer cannot run here: {done.stderr.splitlines()[0]}")
    assert (done.returncode, done.stderr) == (0, "")
    kept, lost, kept_when_stalled, lost_when_stalled = map(int, done.stdout.split())
    assert kept + lost == kept_when_stalled + lost_when_stalled == 16 * markers
    assert kept and kept_when_stalled and lost_when_stalled


def test_sixteen_threads_lose_nothing_uncounted():
    stress([BUILD / "native/tests/unit/writer_stress"], 1_000_000)


def test_is_clean_under_thread_sanitizer(tmp_path):
    sources = [ROOT / "tests/unit/writer_stress.c"] + [ROOT / f"src/record/{name}.c"
                                                       for name in ("codec", "flush", "packer", "pool", "stream")]
    subprocess.run(["clang", "-fsanitize=thread", "-O1", "-g", "-I", ROOT / "src", *sources, "-o", tmp_path / "stress"],
                   check=True)
    # Its shadow memory does not fit the address randomisation of newer kernels.
    stress(["setarch", "-R", tmp_path / "stress"], 60_000)
