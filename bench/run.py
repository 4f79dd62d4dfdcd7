"""Runs the benchmarks named, or all. Each is a module bench_NAME here, whose run() gets a scratch folder."""

import importlib
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main() -> int:
    sys.path.append(str(HERE.parent / "tests"))  # for the builders of test files
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    if not set(sys.argv[1:]) <= set(known):
        print(f"The benchmarks are: {' '.join(known)}", file=sys.stderr)
        return 2
    for name in sys.argv[1:] or known:
        print(name, flush=True)
        with tempfile.TemporaryDirectory(dir=HERE.parent / "build") as folder:
            importlib.import_module(f"bench_{name}").run(Path(folder))
    return 0


if __name__ == "__main__":
    sys.exit(main())
