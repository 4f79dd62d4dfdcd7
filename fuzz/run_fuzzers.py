"""Runs each fuzz target that is named, or all, for so many seconds of CPU time: run_fuzzers.py SECONDS [NAME]...

A target starts from what seeds() of seeds_NAME.py yields, and from what its earlier runs kept in build/fuzz/corpus.
"""

import hashlib
import importlib
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent / "build/fuzz"
LIMITS = ["-timeout=10", "-rss_limit_mb=2048", "-max_len=65536", "-print_final_stats=1"]


def sow(name: str) -> Path:
    corpus = BUILD / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in importlib.import_module(f"seeds_{name}").seeds():
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    return corpus


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def fuzz(corpus: Path, seconds: int) -> bool:
    """libFuzzer's own limit is on the wall clock, by which a busy machine would do far less. SIGUSR1 ends it well."""
    name = corpus.name
    log = BUILD / f"{name}.log"
    with log.open("wb") as output:
        child = subprocess.Popen([BUILD / f"fuzz/fuzz_{name}", corpus, *LIMITS, f"-artifact_prefix={BUILD}/{name}-"],
                                 stdout=subprocess.DEVNULL, stderr=output)
    used = 0.0
    while child.poll() is None and (used := cpu_seconds(child.pid)) < seconds:
        time.sleep(0.5)
    child.send_signal(signal.SIGUSR1)
    status = child.wait()
    text = log.read_text(errors="replace")
    inputs, edges = re.search(r"number_of_executed_units: (\d+)", text), re.findall(r" cov: (\d+)", text)
    if status or not inputs or not edges:
        print(f"{name}: FAILED, as {log} tells:", *text.splitlines()[-60:], sep="\n", flush=True)
        return False
    print(f"{name}: no finding in {int(inputs[1]):,} inputs and {used:.0f} s of CPU time; {edges[-1]} edges reached",
          flush=True)
    return True


def main() -> int:
    sys.path.append(str(HERE.parent / "tests"))  # for the builders of test files
    known = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))
    seconds, *names = sys.argv[1:] or [""]
    if not seconds.isdigit() or not int(seconds) or not set(names) <= set(known):
        print(f"Give the seconds for each target, and any of: {' '.join(known)}", file=sys.stderr)
        return 2
    corpora = [sow(name) for name in names or known]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(lambda corpus: fuzz(corpus, int(seconds)), corpora))) else 1


if __name__ == "__main__":
    sys.exit(main())
