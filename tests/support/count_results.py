"""Adds up the cases in Meson's test logs, and fails unless some passed and none failed.

A test program prints "SKIP NAME: REASON" for each case that it cannot run on this machine.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def count_cases(output: str, result: str) -> tuple[int, int]:
    """The cases that one test program passed and failed, by its closing line; without one it is a single case."""
    if result == "SKIP":
        return 0, 0
    succeeded = result == "OK"
    passed, failed = int(succeeded), 0
    if check := re.findall(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)$", output, re.MULTILINE):
        total, failures, errors = map(int, check[-1])
        passed, failed = total - failures - errors, failures + errors
    elif plain := re.findall(r"^(\d+) passed, (\d+) failed", output, re.MULTILINE):
        passed, failed = map(int, plain[-1])
    return passed, failed if succeeded else max(failed, 1)


def find_skip_reasons(output: str, result: str) -> list[str]:
    """One reason for each skipped case."""
    reasons = re.findall(r"^SKIP [^:\n]*: (.*)", output, re.MULTILINE)
    return reasons or (["no reason given"] if result == "SKIP" else [])


def main() -> int:
    tests = [json.loads(line) for log in sys.argv[1:] for line in Path(log).read_text().splitlines()]
    counts = [count_cases(test["stdout"], test["result"]) for test in tests]
    passed, failed = sum(c[0] for c in counts), sum(c[1] for c in counts)
    skipped = Counter(reason for test in tests for reason in find_skip_reasons(test["stdout"], test["result"]))
    for reason, case_count in skipped.items():
        print(f"skipped {case_count}: {reason}")
    print(f"{passed} passed, {failed} failed, {skipped.total()} skipped")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
