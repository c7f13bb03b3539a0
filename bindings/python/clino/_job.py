"""All of a job on arrays but its cells. It is small and plain, so that Dask can send it."""

import marshal
import math
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from clino import _native
from clino._options import OPTIONS, Settings

Halo = tuple[int, int, int, int]
Placement = tuple[int, int, Halo] | None

_OF_THE_GRID = {option.name for option in OPTIONS if option.scope == "grid"}


@dataclass(frozen=True)
class Place:
    """What a file would say of its cells."""

    height: int
    width: int
    labels: bytes = b""  # a DataArray's, marshalled, so that they can be hashed
    clip_version: int = 0  # new in each call with a clip, whose file may have changed


@lru_cache(maxsize=16)
def _grid(place: Place, planes: tuple[str, ...], settings: Settings) -> _native.Grid:
    labels = marshal.loads(place.labels) if place.labels else None
    return _native.Grid(place.width, place.height, planes, labels, settings)


@lru_cache(maxsize=16)
def _planes(products: tuple[str, ...], settings: Settings) -> tuple[str, ...]:
    return tuple(_native.planes_of(products, settings))


@dataclass(frozen=True)
class Job:
    products: tuple[str, ...]
    place: Place
    settings: Settings

    @property
    def grid(self) -> _native.Grid:
        planes = _planes(self.products, self.settings)
        return _grid(
            self.place, planes, tuple(one for one in self.settings if one[0] in _OF_THE_GRID)
        )

    @property
    def reach(self) -> tuple[int, int]:
        """The columns and rows that the product looks at, each way."""
        return self.grid.reach(self.products, self.settings)

    def call(self, at: Placement) -> _native.ArrayCall:
        return _call(self, at is not None)

    @property
    def has_classes(self) -> bool:
        """Whether the first product's cells are the numbers of classes."""
        return bool(self.setting("classes")) or _native.has_categories(self.products[0])

    def setting(self, name: str) -> str | None:
        return dict(self.settings).get(name)


def job_on(
    products: tuple[str, ...], shape: tuple[int, ...], labels: bytes, settings: Settings
) -> Job:
    clip_version = time.time_ns() if "clip" in dict(settings) else 0
    return Job(products, Place(shape[0], shape[1], labels, clip_version), settings)


@lru_cache(maxsize=16)
def _call(job: Job, in_parts: bool) -> _native.ArrayCall:
    return _native.ArrayCall(job.products, job.grid, job.settings, in_parts)


def as_batch(array: Any) -> Any:
    """The engine takes one dimension of layers."""
    *layers, height, width = array.shape
    return array if len(layers) < 2 else array.reshape((math.prod(layers), height, width))


def result_shape(shape: tuple[int, ...], at: Placement) -> tuple[int, ...]:
    """Without the halo."""
    left, right, top, bottom = at[2] if at else (0, 0, 0, 0)
    return *shape[:-2], shape[-2] - top - bottom, shape[-1] - left - right
