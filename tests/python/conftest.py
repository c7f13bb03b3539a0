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

# The tests' servers are reached directly.
os.environ["no_proxy"] = "127.0.0.1"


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


@pytest.fixture(scope="module")
def client():
    from distributed import Client, LocalCluster

    on_loopback = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **on_loopback) as cluster,
        Client(cluster) as ours,
    ):
        yield ours


@pytest.fixture
def gpu_library():
    """Imports a library for a test that needs it and a GPU."""

    def load(name):
        if not clino._native.gpu_count():
            (pytest.fail if os.environ.get("CLINO_REQUIRE_GPU") else pytest.skip)("no GPU")
        return pytest.importorskip(name)

    return load
