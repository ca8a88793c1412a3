"""The closing line and exit status of count_results.py."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PASSED = ("OK", "SKIP a: no AVX2\nSKIP b: no AVX2\n100%: Checks: 3, Failures: 0, Errors: 0\n")
SKIPPED = ("SKIP", "SKIP window: no SDL2\n")


class TallyTest(unittest.TestCase):
    def test_skipped_cases_are_not_passes(self):
        for tests, expected_status, expected_output in [
            ([PASSED, SKIPPED], 0, "skipped 2: no AVX2\nskipped 1: no SDL2\n3 passed, 0 failed, 3 skipped\n"),
            ([("SKIP", "")], 1, "skipped 1: no reason given\n0 passed, 0 failed, 1 skipped\n"),
            ([("OK", ""), ("FAIL", "2 passed, 0 failed\n")], 1, "3 passed, 1 failed, 0 skipped\n"),
        ]:
            with tempfile.NamedTemporaryFile("w") as log:
                for result, output in tests:
                    print(json.dumps({"result": result, "stdout": output}), file=log, flush=True)
                result = subprocess.run([sys.executable, Path(__file__).with_name("count_results.py"), log.name],
                                       capture_output=True, text=True)
            self.assertEqual((result.returncode, result.stdout), (expected_status, expected_output))


if __name__ == "__main__":
    unittest.main()
