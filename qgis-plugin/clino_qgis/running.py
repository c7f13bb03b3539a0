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

# QGIS keeps a layer's keys for object storage at the end of its source. A pattern reads them on
# every version of QGIS, where decodeUri does so only from 3.40.
CREDENTIAL = re.compile(r"\|credential:([^=|]*)=?([^|]*)")

SECRETS = re.compile(r"(?<=^--config=)(\w+)=.*|\?.*|(?<=://)[^/]*@", re.DOTALL)


def without_credentials(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """The words as the command takes them, and the settings of GDAL that were in them."""
    settings = {key: value for word in words for key, value in CREDENTIAL.findall(word) if key}
    return [CREDENTIAL.sub("", word) for word in words], settings


def follow(
    process: "subprocess.Popen[bytes]", terminal: int, feedback: QgsProcessingFeedback
) -> str:
    """Shows the progress bar's figure until the command ends, and gives its last line."""
    said = b""
    asked_to_stop = False
    output = (
        select.poll()
    )  # select() fails on a descriptor past 1023, which a large project reaches
    output.register(terminal, select.POLLIN)
    with contextlib.suppress(OSError):  # how a terminal says that its other end has closed
        while True:
            if feedback.isCanceled() and not asked_to_stop:
                process.terminate()  # clino then removes what it has begun
                asked_to_stop = True
            if output.poll(100):
                said = said[-1000:] + os.read(terminal, 1 << 16)
                if percents := re.findall(rb"[#-]\] (\d+)%", said):
                    feedback.setProgress(int(percents[-1]))
    return said.decode(errors="replace").split("\033[K")[-1].strip().rpartition("\n")[2]


def run(words: list[str], feedback: QgsProcessingFeedback) -> dict[str, Any]:
    """Gives the command's report. Raises QgsProcessingException unless it succeeds."""
    words, settings = without_credentials(words)
    feedback.pushCommandInfo(shlex.join(SECRETS.sub(r"\1", word) for word in words))

    terminal, stderr = os.openpty()  # clino shows progress only on a terminal
    with tempfile.TemporaryFile() as stdout, os.fdopen(terminal, "rb"):
        with os.fdopen(stderr, "wb"):
            process = subprocess.Popen(
                [*words, "--json"],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env=os.environ | settings,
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
