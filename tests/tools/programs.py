"""Runs the project's programs as a user would."""

import os
import subprocess
from pathlib import Path
from typing import Any, Union

import numpy as np
import numpy.typing as npt

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("JITFFT_TEST_COMMAND", "jitfft")

Array = npt.NDArray[Any]
Outcome = subprocess.CompletedProcess[str]


def run(*words: Union[str, Path], status: int = 0, **options: Any) -> Outcome:
    """Runs a program, which must end with that status."""
    outcome = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert outcome.returncode == status, outcome.stdout + outcome.stderr
    return outcome


def jitfft(line: str, status: int = 0, **options: Any) -> Outcome:
    return run(COMMAND, *line.split(), status=status, **options)


def assert_close(actual: Array, expected: Array, tolerance: float) -> None:
    assert actual.shape == expected.shape
    assert np.linalg.norm(actual - expected) <= tolerance * np.linalg.norm(expected)
