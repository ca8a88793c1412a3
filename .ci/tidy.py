"""Runs clang-tidy on each source file of a build, once even if it is compiled for several instruction sets.

Usage: python3 .ci/tidy.py BUILD [PATH]...
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def is_clean(database_directory: str, source: Path) -> bool:
    result = subprocess.run(["clang-tidy", "--quiet", "-p", database_directory, source], capture_output=True, text=True)
    if result.returncode:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    build, *selected_paths = (Path(argument).resolve() for argument in sys.argv[1:])
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {(build / entry["file"]).resolve(): entry for entry in reversed(entries)}
    sources = [
        source
        for source in commands
        if not source.is_relative_to(build) and any(map(source.is_relative_to, selected_paths or [Path("/")]))
    ]
    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        Path(directory, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        clean = list(pool.map(lambda source: is_clean(directory, source), sources))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} files are clean")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
