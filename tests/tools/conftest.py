"""Every test works in a folder of its own, and the tests of a file share one cache."""

import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def workplace(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    # Meson points it at the build, whose libraries would then stand in for installed ones.
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    for name in list(os.environ):
        if name.startswith("JITFFT_") and name != "JITFFT_DEVICE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("JITFFT_CACHE_DIR", str(tmp_path.parent / "cache"))
