"""What frame_hashes.py accepts and refuses."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from frame_hashes import Hashes, HashSet, check_hashes, read_hash_file, update_hashes, write_hash_file

PINNED = HashSet(2, {"a b": Hashes("01", "0a"), "c": Hashes("02", "0b")})
CHANGED_FRAMES = PINNED.captures | {"a b": Hashes("01", "ff")}
CHANGED_INPUT = PINNED.captures | {"a b": Hashes("ff", "ff")}


class FrameHashesTest(unittest.TestCase):
    def test_check_names_the_cause(self):
        for actual, expected in [
            (HashSet(2, CHANGED_FRAMES), r"^Rendered bits changed \(1\):\n  a b\n.*raise HAL_RENDERER_REVISION"),
            (HashSet(2, CHANGED_INPUT), r"^Inputs changed.*\n  a b\n.*keep the revision"),
            (HashSet(2, {"c": PINNED.captures["c"]}), r"^Missing.*\n  a b\n"),
            (HashSet(3, PINNED.captures), r"is 3, but the hashes are of revision 2"),
        ]:
            with contextlib.redirect_stdout(io.StringIO()) as output:
                self.assertFalse(check_hashes(PINNED, actual))
            self.assertRegex(output.getvalue(), expected)

    def test_update_needs_a_higher_revision_for_changed_frames(self):
        for actual, accepted in [(HashSet(1, CHANGED_FRAMES), False), (HashSet(2, CHANGED_FRAMES), False),
                                 (HashSet(3, CHANGED_FRAMES), True), (HashSet(2, CHANGED_INPUT), True)]:
            with tempfile.TemporaryDirectory() as directory, contextlib.redirect_stdout(io.StringIO()):
                path = Path(directory, "hashes.txt")
                write_hash_file(path, PINNED)
                self.assertEqual(update_hashes(path, actual), accepted)
                self.assertEqual(read_hash_file(path), actual if accepted else PINNED)


if __name__ == "__main__":
    unittest.main()
