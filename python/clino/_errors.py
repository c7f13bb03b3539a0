"""What clino raises and warns with."""

import inspect
import json
import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clino._report import Report


class Error(Exception):
    """The base of all that clino raises."""


class UsageError(Error, ValueError):
    """An option's value, or a combination of options, makes no sense."""


class InputError(Error, ValueError):
    """The input cannot be read, or does not say enough to give a right answer."""


class TilesError(InputError):
    """Some tiles of a set were bad, and the rest are written. `report["tiles"]` names them."""

    report: "Report"

    def take_report(self, text: str) -> None:
        self.report = json.loads(text)
        for failure in self.report["tiles"]["failures"][:10]:
            self.add_note(in_keywords(failure))


class OutputError(Error, OSError):
    """The output cannot be written. Whatever was at its path is still there."""


class DeviceError(Error, RuntimeError):
    """There is no usable GPU, or CUDA failed."""


class CheckError(Error):
    """`check=True` found a difference from the float64 reference."""


class Cancelled(Error):
    """The progress callback returned False."""


class ClinoWarning(UserWarning):
    """Something had to be assumed."""


def in_keywords(sentence: str) -> str:
    """The engine names the command's flags. A file's name must not steer the terminal."""
    sentence = re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", sentence)
    return re.sub(r"(?<!\S)--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), sentence)


def from_engine(kind: type[Error], sentence: bytes) -> Error:
    return kind(in_keywords(os.fsdecode(sentence)))


def warn_of(sentences: Iterable[str]) -> None:
    """As if from the line that called clino."""
    level, frame = 1, inspect.currentframe()
    while frame and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    for sentence in sentences:
        warnings.warn(in_keywords(sentence), ClinoWarning, stacklevel=level)
