"""Runs the Python snippets of each page as one program, and looks for what they say they print."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


class ManualTest(unittest.TestCase):
    def test_the_snippets_run(self):
        pages = {
            page: "".join(re.findall(r"(?ms)^```python\n(.*?)^```$", page.read_text()))
            for page in ROOT.glob("docs/**/*.md")
        }
        self.assertTrue(any(pages.values()))
        for page in filter(pages.get, pages):
            with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                Path(folder, "samples").symlink_to(ROOT / "samples")
                variables = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}
                command = [sys.executable, "-c", pages[page]]
                done = subprocess.run(
                    command, cwd=folder, env=variables, capture_output=True, text=True
                )
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertEqual(
                    done.stdout.splitlines(), re.findall(r"print\(.*  # (.*)", pages[page])
                )
