"""Terrain slope and its kin, from arrays and from files, on the CPU or a GPU.

Keywords are the command's options, with underscores for dashes. Every product has a function for
arrays and one for files, as slope has: `clino.aspect` and `clino.aspect_file`, and so on.
"""

import atexit
import os
from typing import TYPE_CHECKING

from clino import _native
from clino._arrays import array_function, derive, slope
from clino._compare import Comparison, compare
from clino._errors import (
    Cancelled,
    CheckError,
    ClinoWarning,
    DeviceError,
    Error,
    InputError,
    OutputError,
    TilesError,
    UsageError,
)
from clino._files import derive_file, file_function, slope_file, stack_file
from clino._grade import grade
from clino._report import Report
from clino._stats import stats
from clino._terrain import Terrain
from clino._terrain import open as open
from clino._tiles import derive_tiles, slope_tiles

__version__ = _native.version()
# `open` is left out, so that `from clino import *` does not hide the built-in one.
__all__ = [
    "Cancelled",
    "CheckError",
    "ClinoWarning",
    "Comparison",
    "DeviceError",
    "Error",
    "InputError",
    "OutputError",
    "Report",
    "Terrain",
    "TilesError",
    "UsageError",
    "aspect",
    "aspect_file",
    "compare",
    "curvature",
    "curvature_file",
    "derive",
    "derive_file",
    "derive_tiles",
    "eastness",
    "eastness_file",
    "grade",
    "hillshade",
    "hillshade_file",
    "landforms",
    "landforms_file",
    "northness",
    "northness_file",
    "openness",
    "openness_file",
    "roughness",
    "roughness_file",
    "shadow",
    "shadow_file",
    "sky_view",
    "sky_view_file",
    "slope",
    "slope_file",
    "slope_tiles",
    "stack_file",
    "stats",
    "sun_hours",
    "sun_hours_file",
    "tpi",
    "tpi_file",
    "tri",
    "tri_file",
]

for _name, _summary, _ in _native.products():
    for _function in array_function(_name, _summary), file_function(_name, _summary):
        globals().setdefault(_function.__name__, _function)

atexit.register(_native.stop_other_threads)
os.register_at_fork(after_in_child=_native.forget_other_threads)

if TYPE_CHECKING:
    # Type checkers cannot follow the loop above. A test holds these names to the engine's list.
    aspect = hillshade = curvature = tri = tpi = roughness = northness = eastness = slope
    aspect_file = hillshade_file = curvature_file = slope_file
    tri_file = tpi_file = roughness_file = northness_file = eastness_file = slope_file
    sky_view = openness = landforms = shadow = sun_hours = slope
    sky_view_file = openness_file = landforms_file = shadow_file = sun_hours_file = slope_file
