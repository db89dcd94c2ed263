"""Prints FILE with the clauses that accel suggests: take_advice.py FILE < MESSAGES."""

import re
import sys
from pathlib import Path

CLAUSES = r"((?:(?:map|reduction)\(.*\)))"
TO_REGION = re.compile(rf":(\d+):\d+: .* add '?{CLAUSES}")
BEFORE_LOOP = re.compile(
    rf":(\d+):\d+: .* put '(#pragma accel loop {CLAUSES})' before it"
)

lines = Path(sys.argv[1]).read_text().splitlines()
for message in sys.stdin:
    if found := BEFORE_LOOP.search(message):
        at = int(found[1]) - 1
        lines[at] = f"{found[2]}\n{lines[at]}"
    elif found := TO_REGION.search(message):
        at = max(
            k for k in range(int(found[1])) if lines[k].startswith("#pragma accel")
        )
        if found[2] not in lines[at]:
            lines[at] += " " + found[2]
print("\n".join(lines))
