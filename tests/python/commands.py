"""Runs the clino on PATH. Tests that need nothing more can also run against a sanitized build."""

import json
import resource
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

QUICKLY = "--config=GDAL_HTTP_RETRY_DELAY=0.002"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def report(self) -> dict[str, Any]:
        """Of a run with --json, which must have succeeded."""
        assert self.status == 0, self.err
        report: dict[str, Any] = json.loads(self.out)
        return report

    def failed_with(self, words: str) -> bool:
        assert self.status == 1 and words in self.err, self
        return True


def start(
    *words: object, cwd: Path | None = None, largest_file: int | None = None
) -> "subprocess.Popen[str]":
    job = subprocess.Popen(
        # The shell waits for a line, so that the limit is set before clino starts.
        ["sh", "-c", 'read -r line; exec clino "$@"', "sh", *map(str, words)],
        cwd=cwd,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )
    if largest_file is not None:
        resource.prlimit(job.pid, resource.RLIMIT_FSIZE, (largest_file, largest_file))
    assert job.stdin
    job.stdin.write("\n")
    job.stdin.flush()
    return job


def finish(job: "subprocess.Popen[str]", seconds: float = 120) -> Outcome:
    try:
        out, err = job.communicate(timeout=seconds)
    finally:
        job.kill()
    assert "Sanitizer" not in err and "runtime error" not in err, err
    assert job.returncode not in (-signal.SIGSEGV, -signal.SIGABRT), err
    return Outcome(job.returncode, out, err)


def run(*words: object, cwd: Path | None = None, largest_file: int | None = None) -> Outcome:
    return finish(start(*words, cwd=cwd, largest_file=largest_file))


def succeed(*words: object, cwd: Path | None = None) -> Outcome:
    outcome = run(*words, cwd=cwd)
    assert outcome.status == 0, outcome.err
    return outcome


def all_files(folder: Path) -> dict[str, bytes]:
    """Hidden ones too. A hidden folder counts as a file, since none should be left."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else b""
        for path in folder.rglob("*")
        if path.is_file() or path.name.startswith(".")
    }
