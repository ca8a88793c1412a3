"""Checks that --max-memory bounds the peak resident size, and that a refusal names the limit that was reached.

Usage: memory_limit.py DP2. Sanitizers change the resident size and cannot run under RLIMIT_AS, so they skip this test.
"""

import os
import resource
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

DP2 = str(Path(sys.argv.pop(1)).resolve())
LIMIT_MIB, PROGRAM_MIB = 32, 12  # PROGRAM_MIB covers code, stacks, file buffers and one record
ITEMS_PER_TOKEN = 10000
TRIANGLELIST, UPDATEPALETTE, CREATELIGHT, STATESET = 18, 31, 35, 39
CREATEPIXELSHADER, CREATEVERTEXSHADERDECL, CREATEQUERY, ISSUEQUERY = 54, 71, 84, 91


def pack_words(*words):
    return struct.pack(f"<{len(words)}I", *words)


def pack_record(tag, payload):
    return tag + pack_words(len(payload)) + payload


def pack_surface(handle, size):
    return pack_record(b"SURF", pack_words(handle, 1, size, size, 1, 1, 1, 32, 0x200000, 21, 0, 0, 0, 0, 0))


def pack_context(handle):
    return pack_record(b"CTXN", pack_words(handle, 9, 1, 0))


def pack_token(opcode, count, payload):
    return struct.pack("<BBH", opcode, 0, count) + payload


def pack_call(commands, vertices=b""):
    header = pack_words(1, 1, 4, 16, len(vertices) // 16, 0, 0, 0, len(commands))
    return pack_record(b"DP2 ", header + commands + vertices)


def generate_calls(opcode, item_count, get_words):
    for first in range(1, item_count, ITEMS_PER_TOKEN):
        items = b"".join(pack_words(*get_words(i)) for i in range(first, first + ITEMS_PER_TOKEN))
        yield pack_call(pack_token(opcode, ITEMS_PER_TOKEN, items))


def generate_draws():
    vertices = struct.pack("<12f", 0, 0, 0, 1, 4, 0, 0, 1, 0, 4, 0, 1)
    return [pack_call(pack_token(TRIANGLELIST, 1, b"\0\0") * ITEMS_PER_TOKEN, vertices)] * 10


WORKLOADS = {
    "queries": lambda: generate_calls(CREATEQUERY, 400000, lambda i: (i, 9)),
    "lights": lambda: generate_calls(CREATELIGHT, 200000, lambda i: (i,)),
    "palettes": lambda: (pack_call(pack_token(UPDATEPALETTE, 1, pack_words(i, 1 << 16, 0))) for i in range(1, 50000)),
    "state_sets": lambda: generate_calls(STATESET, 400000, lambda i: (1 - i % 2, (i + 1) // 2, 0)),
    "declarations": lambda: generate_calls(CREATEVERTEXSHADERDECL, 200000, lambda i: (2 * i + 1, 1, 0, 2)),
    "shaders": lambda: generate_calls(CREATEPIXELSHADER, 100000,
                                      lambda i: (i, 20, 0xFFFF0101, 1, 0x800F0000, 0x90E40000, 0xFFFF)),
    "diagnostics": lambda: generate_calls(ISSUEQUERY, 200000, lambda i: (i, 1)),
    "surfaces": lambda: (pack_surface(i, 1) for i in range(2, 400000)),
    "contexts": lambda: (pack_context(i) for i in range(2, 600000)),
    "draws": generate_draws,
}
CASES = [(name, "render in.dp2 -o out") for name in WORKLOADS] + [
    ("queries", "check in.dp2"),
    ("surfaces", "info in.dp2"),
    ("contexts", "disasm in.dp2"),
    ("draws", "pixel in.dp2 --frame 0 --at 1,1 --json"),
]


class MemoryLimitTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write_capture(self, records, target_size=8):
        with open(self.directory / "in.dp2", "wb") as capture:
            capture.write(b"\x89DP2\r\n\x1a\n" + pack_words(1, 0) + pack_surface(1, target_size) + pack_context(1))
            capture.writelines(records)
            capture.write(pack_record(b"FLIP", pack_words(1)))

    def run_dp2(self, command, address_space_bytes=None):
        """Returns the exit status, the end of the output and the peak resident size in MiB."""
        def limit_address_space():
            if address_space_bytes:
                resource.setrlimit(resource.RLIMIT_AS, (address_space_bytes, address_space_bytes))

        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen([DP2, *command.split()], cwd=self.directory, stdout=output, stderr=output,
                                       preexec_fn=limit_address_space)
            _, wait_status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(wait_status)
            output.seek(max(0, output.seek(0, os.SEEK_END) - 2000))
            return process.returncode, output.read().decode(errors="replace"), usage.ru_maxrss / 1024

    def test_peak_resident_size_is_within_the_limit(self):
        for workload, command in CASES:
            with self.subTest(workload=workload, command=command):
                self.write_capture(WORKLOADS[workload]())
                status, output, peak_mib = self.run_dp2(f"{command} --max-memory {LIMIT_MIB}M")
                self.assertLessEqual(peak_mib, LIMIT_MIB + PROGRAM_MIB)
                if workload == "diagnostics" or (workload == "draws" and command.startswith("render")):
                    self.assertEqual(status, 0, output)
                else:
                    self.assertEqual(status, 2, output)
                    self.assertIn(f"the memory limit is {LIMIT_MIB} MiB", output)

    def test_a_refusal_names_the_limit_that_was_reached(self):
        self.write_capture(generate_draws()[:1], target_size=16384)
        for command in ["render in.dp2 -o out --threads 1", "bench in.dp2 --threads 1", "test in.dp2 --update"]:
            with self.subTest(command=command):
                status, output, _ = self.run_dp2(command, address_space_bytes=512 << 20)
                self.assertNotEqual(status, 0)
                self.assertIn("the operating system refused the allocation", output)
                self.assertNotRegex(output, "memory limit|--max-memory")
                status, output, _ = self.run_dp2(f"{command} --max-memory 512M")
                self.assertNotEqual(status, 0)
                self.assertIn("the memory limit is 512 MiB", output)
                self.assertNotIn("operating system", output)


if __name__ == "__main__":
    unittest.main()
