"""Runs the command, and passes its progress and its messages to QGIS."""

import contextlib
import json
import os
import re
import select
import shlex
import subprocess
import tempfile
from typing import Any

from qgis.core import QgsProcessingException, QgsProcessingFeedback


def follow(
    process: "subprocess.Popen[bytes]", terminal: int, feedback: QgsProcessingFeedback
) -> str:
    """Shows the progress bar's figure until the command ends, and gives its last line."""
    said = b""
    asked_to_stop = False
    with contextlib.suppress(OSError):  # how a terminal says that its other end has closed
        while True:
            if feedback.isCanceled() and not asked_to_stop:
                process.terminate()  # clino then removes what it has begun
                asked_to_stop = True
            if select.select([terminal], [], [], 0.1)[0]:
                said = said[-1000:] + os.read(terminal, 1 << 16)
                if percents := re.findall(rb"[#-]\] (\d+)%", said):
                    feedback.setProgress(int(percents[-1]))
    return said.decode(errors="replace").split("\033[K")[-1].strip().rpartition("\n")[2]


def run(words: list[str], feedback: QgsProcessingFeedback) -> dict[str, Any]:
    """Gives the command's report. Raises QgsProcessingException unless it succeeds."""
    # Passwords may be in the others.
    shown = [re.sub(r"(?<=^--config=)(\w+)=.*|\?.*|(?<=://)[^/]*@", r"\1", word) for word in words]
    feedback.pushCommandInfo(shlex.join(shown))

    terminal, stderr = os.openpty()  # clino shows progress only on a terminal
    with tempfile.TemporaryFile() as stdout, os.fdopen(terminal, "rb"):
        with os.fdopen(stderr, "wb"):
            process = subprocess.Popen(
                [*words, "--json"], stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
        with process:
            last_line = follow(process, terminal, feedback)
        stdout.seek(0)
        report: dict[str, Any] = json.loads(stdout.read() or "{}")

    for warning in report.get("warnings", []):
        feedback.pushWarning(warning)
    if process.returncode == 0:
        feedback.pushInfo(last_line)
        return report
    if feedback.isCanceled():
        raise QgsProcessingException("Cancelled; nothing was written.")
    raise QgsProcessingException(
        report.get("error") or last_line or f"clino ended with status {process.returncode}."
    )
