"""What clino raises and warns with."""

import inspect
import json
import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from clino import _native

if TYPE_CHECKING:
    from clino._report import Report


class Error(Exception):
    """The base of all that clino raises.

    `code` says what went wrong, as the command's JSON does. `option` is the keyword that is wrong,
    or that would resolve the error.
    """

    code = "internal"
    option: str | None = None


class UsageError(Error, ValueError):
    """An option's value, or a combination of options, makes no sense."""

    code = "usage"


class InputError(Error, ValueError):
    """The input cannot be read, or does not say enough to give a right answer."""

    code = "input"


class TilesError(InputError):
    """Some tiles of a set were bad, and the rest are written. `report["tiles"]` names them."""

    report: "Report"

    def take_report(self, text: str) -> None:
        self.report = json.loads(text)
        for failure in self.report["tiles"]["failures"][:10]:
            self.add_note(in_keywords(failure))


class OutputError(Error, OSError):
    """The output cannot be written. Whatever was at its path is still there."""

    code = "output"


class DeviceError(Error, RuntimeError):
    """There is no usable GPU, or CUDA failed."""

    code = "device"


class CheckError(Error):
    """`check=True` found a difference from the float64 reference."""

    code = "check_failed"


class Cancelled(Error):
    """The progress callback returned False."""


class ClinoWarning(UserWarning):
    """Something had to be assumed."""


def _printable(sentence: str) -> str:
    """A file's name must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", sentence)


def in_keywords(sentence: str) -> str:
    """For a sentence of a report, which spells options as the command does."""
    return _printable(_native.with_keywords(sentence))


def from_engine(kind: type[Error], sentence: bytes, code: str, option: str) -> Error:
    error = kind(_printable(os.fsdecode(sentence)))
    error.code, error.option = code, option.replace("-", "_") or None
    return error


def warn_of(sentences: Iterable[str]) -> None:
    """As if from the line that called clino."""
    for sentence in sentences:
        level, frame = 1, inspect.currentframe()
        while frame and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
            level, frame = level + 1, frame.f_back
        warnings.warn(in_keywords(sentence), ClinoWarning, stacklevel=level)
