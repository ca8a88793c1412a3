"""Runs the manual's dp2, sed and parallel commands, page by page, and checks the paths that the pages name.

Usage: manual.py BUILD
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(sys.argv[1]).resolve()
ENVIRONMENT = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}", "SDL_VIDEODRIVER": "dummy"}
STILL_PLAYING = 124
PARALLEL_CAPTURE_COUNT = 10
# Every other example must exit with 0, or be still playing at its timeout.
EXPECTED_STATUSES = {"dp2 diff game.dp2 --set-b CULLMODE=CW": 1}


def populate_directory(directory: Path, capture: Path) -> None:
    (directory / "corpus").mkdir(parents=True)
    for name in "game.dp2", "a.dp2", "b.dp2", "corpus/game.dp2":
        shutil.copy(capture, directory / name)
    for name, target in {"build": BUILD, "tests": SOURCE / "tests", "docs": SOURCE / "docs"}.items():
        (directory / name).symlink_to(target)


def run_command(command: str, directory: Path) -> str:
    """Returns "passed", "failed" or "skipped"."""
    plays = command.split()[1] == "play"
    expected_status = STILL_PLAYING if plays else EXPECTED_STATUSES.get(command, 0)
    arguments = ["bash", "-c", f"timeout 0.5 {command}" if plays else command]
    environment = ENVIRONMENT | {"PARALLEL": "", "PARALLEL_HOME": str(directory)}
    result = subprocess.run(arguments, cwd=directory, env=environment, capture_output=True, text=True, errors="replace")
    if plays and "without SDL2" in result.stderr:
        print(f"SKIP {command}: built without SDL2")
        return "skipped"
    if result.returncode == expected_status and "Sanitizer" not in result.stderr:
        return "passed"
    print(f"{directory.name}: status {result.returncode}, expected {expected_status}, from: {command}")
    print(result.stdout[-2000:], result.stderr)
    return "failed"


def run_parallel_example(block: str, directory: Path) -> list[str]:
    """Runs it with the login ":", which is this machine without ssh. The merged report must have every capture."""
    local_block, login_count = re.subn(r"(?<= -S )\S+", ":", block)
    assert login_count == 1, f"found {login_count} -S options, expected 1, in: {block}"
    for name in "shards", "report":
        shutil.rmtree(directory / name, ignore_errors=True)
    for index in range(PARALLEL_CAPTURE_COUNT - 1):
        shutil.copy(SOURCE / "tests/corpus/clear.dp2s", directory / f"corpus/clear-{index}.dp2s")
    count_check = f"test $(grep -c '\"verdict\": \"passed\"' report/results.json) = {PARALLEL_CAPTURE_COUNT}"
    commands = [*local_block.splitlines(), count_check, "rm corpus/clear-*.dp2s"]
    return [run_command(command, directory) for command in commands]


def run_blocks(text: str, directory: Path) -> list[str]:
    """A dp2s block that starts with '# NAME.dp2s' is saved under that name."""
    results = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "dp2s" and (name := re.match(r"# (\S+\.dp2s)", block)):
            (directory / name[1]).write_text(block)
        elif block.startswith("parallel "):
            results += run_parallel_example(block, directory)
        elif language == "sh":
            commands = re.findall(r"^(?:build/dp2|dp2|sed) .*", block.replace("\\\n", " "), re.MULTILINE)
            results += [run_command(command, directory) for command in commands]
    return results


def check_paths_exist(page: Path) -> bool:
    text = page.read_text()
    links = [page.parent / link for link in re.findall(r"\]\((?!\w+:)([^)#]+)", text)]
    directories = "cmdstream|hal|driver|tools|frontends|tests|docs|[.]ci"
    mentions = [SOURCE / path for path in re.findall(rf"`((?:{directories})/[a-z0-9_./-]*)`", text)]
    missing = [path for path in links + mentions if not path.exists()]
    for path in missing:
        print(f"{page.name} names {path}, which does not exist")
    return not missing


def main() -> int:
    results = []
    with tempfile.TemporaryDirectory() as temporary_directory:
        capture = Path(temporary_directory, "game.dp2")
        subprocess.run([BUILD / "dp2", "trim", BUILD / "sample.dp2", "--frames", "0-12", "-o", capture], check=True)
        for page in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]:
            directory = Path(temporary_directory, page.name)
            populate_directory(directory, capture)
            results += ["passed" if check_paths_exist(page) else "failed", *run_blocks(page.read_text(), directory)]
    print(", ".join(f"{results.count(result)} {result}" for result in ("passed", "failed", "skipped")))
    return 1 if "failed" in results else 0


if __name__ == "__main__":
    sys.exit(main())
