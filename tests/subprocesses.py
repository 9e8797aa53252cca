"""Runs Python code in a new interpreter."""

import os
import subprocess
import sys
from pathlib import Path


def run_python(code, **environment):
    """Run `code` from the repository root with the extra variables `environment`, and return its standard output."""
    command, root = [sys.executable, "-c", code], Path(__file__).parents[1]
    result = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, cwd=root, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()
