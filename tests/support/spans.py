"""The spans that an importer makes of a trace. Times are nanoseconds from its first record."""

import subprocess
from types import SimpleNamespace

from support.paths import NATIVE

INFERRED, INCOMPLETE, PREEMPTED = 0x1, 0x2, 0x20
TEXT_COLUMNS = 5


class Spans(list):
    def of(self, *kinds):
        return [span for span in self if span.kind in kinds]


def spans_of(*paths):
    """`origin` and `cause` are spans, or None."""
    output = subprocess.run([NATIVE / "tests/unit/list_spans", *paths], check=True, capture_output=True).stdout
    names, *rows = (line.split("\t") for line in output.decode(errors="replace").split("\n")[:-1])
    spans = Spans(SimpleNamespace(**dict(zip(names, row[:TEXT_COLUMNS] + [int(cell) for cell in row[TEXT_COLUMNS:]])))
                  for row in rows)
    for span in spans:
        span.origin, span.cause = (spans[number - 1] if number else None for number in (span.origin, span.cause))
    return spans
