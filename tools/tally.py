"""Counts the test cases in Meson's testlog.json, where each program is only one result."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

# cmocka repeats its failed and skipped cases in a summary, so each name counts once.
CMOCKA_CASE = re.compile(r"^\[ +(?P<verdict>OK|FAILED|SKIPPED) +\] (?P<name>[^\d\s].*)$", re.M)
PYTEST_CASE = re.compile(r"^(?P<name>\S+::.*) (?P<verdict>PASSED|FAILED|ERROR|SKIPPED)\b", re.M)

OUTCOMES = {"OK": "passed", "PASSED": "passed", "SKIP": "skipped", "SKIPPED": "skipped"}


def count_cases(result: str, output: str) -> Counter[str]:
    """The outcomes of one program's cases. A program that names none is one case."""
    matches = [*CMOCKA_CASE.finditer(output), *PYTEST_CASE.finditer(output)]
    cases = {match["name"]: OUTCOMES.get(match["verdict"], "failed") for match in matches}
    counts = Counter(cases.values())
    outcome = OUTCOMES.get(result, "failed")
    if not cases or (outcome == "failed" and not counts["failed"]):
        counts[outcome] += 1
    return counts


def main() -> int:
    counts: Counter[str] = Counter()
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        program = json.loads(line)
        counts += count_cases(program["result"], program.get("stdout") or "")
    print(", ".join(f"{counts[word]} {word}" for word in ("passed", "failed", "skipped")))
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
