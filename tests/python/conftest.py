import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import clino

ROOT = Path(__file__).resolve().parents[2]


# A process that starts in the background ignores it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def terrain():
    """Rough ground, 130 rows of 211, with a few voids."""
    random = np.random.default_rng(1)
    heights = (1500 + random.normal(size=(130, 211)).cumsum(0).cumsum(1) / 10).astype(np.float32)
    heights[random.random(heights.shape) < 0.01] = np.nan
    return heights


@pytest.fixture
def command():
    """Runs the clino on PATH."""
    return lambda *words: subprocess.run(
        ["clino", *map(str, words)], check=True, capture_output=True
    )


@pytest.fixture
def gpu_library():
    """Imports a library for a test that needs it and a GPU."""

    def load(name):
        if not clino._native.gpu_count():
            (pytest.fail if os.environ.get("CLINO_REQUIRE_GPU") else pytest.skip)("no GPU")
        return pytest.importorskip(name)

    return load
