"""Compares the rendered bits of a fixed set of captures with frame-hashes.txt, or regenerates that file.

Usage: frame_hashes.py BUILD [--update]
"""

import gzip
import hashlib
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import NamedTuple

SOURCE = Path(__file__).resolve().parents[2]
HASH_FILE = Path(__file__).with_name("frame-hashes.txt")
SEED_COUNT = 2000
TEXT_CAPTURE_PATTERNS = "tests/corpus/**/*.dp2s", "tests/driver/shader/captures/*.dp2s", "tests/pinned/*.dp2s"
UPDATE_COMMAND = "ninja -C build update-frame-hashes"
MAX_LISTED_NAMES = 40


class Hashes(NamedTuple):
    records: str
    frames: str


class HashSet(NamedTuple):
    revision: int
    captures: dict[str, Hashes]


def hash_records(path: Path) -> str:
    content = path.read_bytes()
    return hashlib.sha256(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content).hexdigest()[:16]


def compute_hashes(build: Path) -> HashSet:
    """Text captures are assembled first, so that their comments and line ends are not hashed."""
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([build / "tests/fuzz/write-captures", str(SEED_COUNT)], cwd=directory, check=True)
        paths = {f"seed-{seed}": Path(directory, f"seed-{seed}.dp2") for seed in range(SEED_COUNT)}
        for text_path in sorted(path for pattern in TEXT_CAPTURE_PATTERNS for path in SOURCE.glob(pattern)):
            path = paths[str(text_path.relative_to(SOURCE))] = Path(directory, f"text-{len(paths)}.dp2")
            subprocess.run([build / "dp2", "asm", text_path, "-o", path], check=True)
        output = subprocess.check_output([build / "tests/fuzz/hash-captures", *paths.values()], text=True)
        frame_hashes = [line.split()[0] for line in output.splitlines()]
        captures = {name: Hashes(hash_records(path), frames)
                    for (name, path), frames in zip(paths.items(), frame_hashes, strict=True)}
    header = (SOURCE / "hal/include/hal_device.h").read_text()
    revision = int(re.findall(r"HAL_RENDERER_REVISION = (\d+)", header)[0])
    # hash-captures prints 0 for a capture that exceeds its limits, which pins nothing.
    return HashSet(revision, {name: hashes for name, hashes in captures.items() if int(hashes.frames, 16)})


def read_hash_file(path: Path) -> HashSet:
    header, *rows = [line.split(maxsplit=2) for line in path.read_text().splitlines() if not line.startswith("#")]
    return HashSet(int(header[1]), {name: Hashes(records, frames) for records, frames, name in rows})


def write_hash_file(path: Path, hash_set: HashSet) -> None:
    lines = [f"# Written by '{UPDATE_COMMAND}'. Columns: hash of the records, hash of the frames, capture.",
             f"renderer {hash_set.revision}",
             *(f"{hashes.records} {hashes.frames} {name}" for name, hashes in hash_set.captures.items())]
    temporary_path = path.with_suffix(".tmp")
    temporary_path.write_text("\n".join(lines) + "\n")
    temporary_path.replace(path)


def print_captures(heading: str, names: list[str], advice: str) -> None:
    if names:
        listed = " ".join(names[:MAX_LISTED_NAMES]) + (" ..." if len(names) > MAX_LISTED_NAMES else "")
        listed = textwrap.fill(listed, 120, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
        print(f"{heading} ({len(names)}):\n{listed}\n{advice}")


def find_changed_frames(pinned: HashSet, actual: HashSet) -> list[str]:
    """The captures whose records are the same and whose frames are not."""
    return [name for name, expected in pinned.captures.items()
            if (hashes := actual.captures.get(name)) and hashes.records == expected.records and hashes != expected]


def print_changed_frames(names: list[str]) -> None:
    print_captures("Rendered bits changed", names,
                   f"If that is intended, raise HAL_RENDERER_REVISION in hal/include/hal_device.h and run '{UPDATE_COMMAND}'.")


def check_hashes(pinned: HashSet, actual: HashSet) -> bool:
    if actual.revision != pinned.revision:
        print(f"HAL_RENDERER_REVISION is {actual.revision}, but the hashes are of revision {pinned.revision}. "
              f"Run '{UPDATE_COMMAND}'.")
        return False
    changed_frames = find_changed_frames(pinned, actual)
    changed_inputs = [name for name, expected in pinned.captures.items()
                      if name in actual.captures and actual.captures[name].records != expected.records]
    missing = [name for name in pinned.captures if name not in actual.captures]
    unpinned = [name for name in actual.captures if name not in pinned.captures]
    print_changed_frames(changed_frames)
    print_captures("Inputs changed, so their rendering was not compared", changed_inputs,
                   f"The capture, the generator or the assembler changed. Run '{UPDATE_COMMAND}'; keep the revision.")
    print_captures("Missing, or no longer played to the end", missing, f"If that is intended, run '{UPDATE_COMMAND}'.")
    for name in unpinned:
        print(f"SKIP {name}: no frame hash is pinned; run '{UPDATE_COMMAND}'")
    return not (changed_frames or changed_inputs or missing)


def update_hashes(path: Path, actual: HashSet) -> bool:
    pinned = read_hash_file(path)
    changed_frames = find_changed_frames(pinned, actual)
    if changed_frames and actual.revision <= pinned.revision:
        print(f"{path.name} was not updated: HAL_RENDERER_REVISION is {actual.revision}, expected above {pinned.revision}.")
        print_changed_frames(changed_frames)
        return False
    write_hash_file(path, actual)
    print(f"Pinned {len(actual.captures)} captures at revision {actual.revision}; {len(changed_frames)} render differently.")
    return True


def main() -> int:
    actual = compute_hashes(Path(sys.argv[1]).resolve())
    if sys.argv[2:] == ["--update"]:
        return 0 if update_hashes(HASH_FILE, actual) else 1
    return 0 if check_hashes(read_hash_file(HASH_FILE), actual) else 1


if __name__ == "__main__":
    sys.exit(main())
