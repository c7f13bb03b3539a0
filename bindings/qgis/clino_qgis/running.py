"""Runs the command, and passes its progress and its messages to QGIS."""

import contextlib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from qgis.core import QgsProcessingException, QgsProcessingFeedback

from .process import START_OPTIONS, interrupt

# QGIS keeps a layer's keys for object storage at the end of its source. A pattern reads them on
# every version of QGIS, where decodeUri does so only from 3.40.
CREDENTIAL = re.compile(r"\|credential:([^=|]*)=?([^|]*)")


def without_credentials(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """The words as the command takes them, and the settings of GDAL that were in them."""
    settings = {key: value for word in words for key, value in CREDENTIAL.findall(word) if key}
    return [CREDENTIAL.sub("", word) for word in words], settings


def stop_if_cancelled(process: "subprocess.Popen[bytes]", feedback: QgsProcessingFeedback) -> None:
    # On Windows, a command that is still starting misses an interrupt, so it is repeated.
    while process.poll() is None:
        if feedback.isCanceled():
            interrupt(process)  # clino then removes what it has begun
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.1)


def relay(lines: Iterable[bytes], feedback: QgsProcessingFeedback) -> str:
    """Passes on the lines of --progress json. Returns the last that was only for information."""
    last = ""
    for line in lines:
        try:
            said = dict(json.loads(line))
        except (TypeError, ValueError):  # from the loader, or from GDAL's debugging
            said = {"info": line.decode(errors="replace").strip()}
        if "command" in said:
            feedback.pushCommandInfo(said["command"])
        elif "progress" in said:
            feedback.setProgress(100 * said["progress"])
        elif "warning" in said:
            feedback.pushWarning(said["warning"])
        last = said.get("info", last)
    return last


def run(words: list[str], feedback: QgsProcessingFeedback) -> dict[str, Any]:
    """Gives the command's report. Raises QgsProcessingException unless it succeeds."""
    words, settings = without_credentials(words)
    with tempfile.TemporaryFile() as stdout:
        process = subprocess.Popen(
            [*words, "--json", "--progress=json"],
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=os.environ | settings,
            **START_OPTIONS,
        )
        with process, ThreadPoolExecutor(1) as watcher:
            watcher.submit(stop_if_cancelled, process, feedback)
            last_line = relay(process.stderr or [], feedback)
        stdout.seek(0)
        report: dict[str, Any] = json.loads(stdout.read() or "{}")
    if process.returncode == 0:
        feedback.pushInfo(last_line)
        return report
    if feedback.isCanceled():
        raise QgsProcessingException("Cancelled; nothing was written.")
    raise QgsProcessingException(
        report.get("error") or last_line or f"clino ended with status {process.returncode}."
    )
