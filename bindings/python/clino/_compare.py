"""Whether two rasters are the same, for regression tests."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from clino import _native
from clino._options import FILE_KEYWORDS, AnyPath, settings_of


class Comparison(dict[str, Any]):
    """What `clino compare --json` prints. It is true if the rasters are equal."""

    def __init__(self, found: str, text: str) -> None:
        super().__init__(json.loads(found))
        self._text = text

    def __bool__(self) -> bool:
        return bool(self["equal"])

    def __repr__(self) -> str:
        return self._text.strip()


def compare(
    a: AnyPath,
    b: AnyPath,
    tolerance: float = 0,
    *,
    threads: int | None = None,
    config: Mapping[str, object] | Sequence[str] | None = None,
) -> Comparison:
    """Compares two rasters, or two folders of them: `assert clino.compare(result, golden)`.

    They are equal if they have one grid, CRS and set of voids, and no cell differs by more than
    `tolerance`. The result has "equal", "max_difference", "cells_over" and "nodata_mismatches".
    """
    settings = settings_of((), {"threads": threads, "config": config}, FILE_KEYWORDS)
    return Comparison(*_native.compare(os.fspath(a), os.fspath(b), float(tolerance), settings))
