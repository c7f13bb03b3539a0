"""A DEM that stays open, for computing any part of it."""

from collections.abc import Sequence
from typing import Any, Self, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from clino import _native
from clino._datasets import copy_of, file_of, is_open_dataset
from clino._errors import UsageError, warn_of
from clino._files import Progress, paths_of
from clino._options import (
    FILE_KEYWORDS,
    QUESTION_KEYWORDS,
    TERRAIN_KEYWORDS,
    FileOptions,
    documented,
    settings_of,
)
from clino._out import delivered, outs_for, require_fit, room_on_host
from clino._report import Report
from clino._stats import report_of
from clino._zones import spell_shapes

_Cells = NDArray[np.float32]
_LARGEST = 2**62  # which the engine's integers can hold


def _whole_numbers(window: Any) -> tuple[int, ...]:
    sides = window.flatten() if hasattr(window, "col_off") else window  # rasterio's Window
    try:
        whole = tuple(map(int, sides))
        if len(whole) == 4 and whole == tuple(sides) and max(map(abs, whole)) < _LARGEST:
            return whole
    except (TypeError, ValueError, OverflowError):
        pass
    raise UsageError(
        f"window takes the whole numbers (column, row, width, height), not {window}; for map"
        " coordinates, give bbox."
    )


class Terrain:
    """What `clino.open` returns. Any number of threads may use one at once."""

    def __init__(self, src: Any, **options: Unpack[FileOptions]) -> None:
        spell_shapes(options)
        settings = settings_of((), options, TERRAIN_KEYWORDS)
        self._folder = None
        if hasattr(src, "ndim") and src.ndim > 1:
            raise UsageError("open takes a file or a dataset; give an array to clino.slope.")
        if is_open_dataset(src):
            name = file_of(src, settings)
            src, self._folder = (name, None) if name else copy_of(src)
        self._opened: _native.Terrain | None = _native.Terrain(paths_of(src), settings)
        self._said: list[str] = []
        self._warn_of_new(self._opened.warnings())

    @property
    def _engine(self) -> _native.Terrain:
        if self._opened is None:
            raise UsageError("The terrain is closed.")
        return self._opened

    def _warn_of_new(self, warnings: list[str]) -> None:
        if new := warnings[len(self._said) :]:
            self._said = warnings
            warn_of(new)

    @property
    def width(self) -> int:
        return self._engine.width

    @property
    def height(self) -> int:
        return self._engine.height

    @property
    def transform(self) -> tuple[float, ...] | None:
        """GDAL's geotransform. `affine.Affine.from_gdal(*terrain.transform)` gives rasterio's."""
        numbers = self._engine.transform
        return None if numbers is None else tuple(numbers)

    @property
    def crs(self) -> str | None:
        """As WKT."""
        return self._engine.crs or None

    def window_of(self, bbox: Sequence[float], bbox_crs: object = None) -> tuple[int, ...]:
        """The (column, row, width, height) of the cells that a box overlaps."""
        box = {"bbox": bbox, "bbox_crs": bbox_crs}
        return self._engine.window_of(settings_of((), box, FILE_KEYWORDS))

    def _window(self, window: Any, bbox: Sequence[float] | None, crs: object) -> tuple[int, ...]:
        if bbox is not None and window is not None:
            raise UsageError("Give window or bbox, not both.")
        if bbox is not None:
            return self.window_of(bbox, crs)
        if crs is not None:
            raise UsageError("bbox_crs has no effect without bbox.")
        return (0, 0, self.width, self.height) if window is None else _whole_numbers(window)

    @overload
    def read(
        self,
        product: str = ...,
        window: Any = ...,
        *,
        bbox: Sequence[float] | None = ...,
        bbox_crs: object = ...,
        out: Any = ...,
    ) -> _Cells: ...
    @overload
    def read(
        self,
        product: list[str] | tuple[str, ...],
        window: Any = ...,
        *,
        bbox: Sequence[float] | None = ...,
        bbox_crs: object = ...,
        out: Any = ...,
    ) -> dict[str, _Cells]: ...
    def read(
        self,
        product: str | Sequence[str] = "slope",
        window: Any = None,
        *,
        bbox: Sequence[float] | None = None,
        bbox_crs: object = None,
        out: Any = None,
    ) -> Any:
        """A product, or "elevation", as float32 with NaN for nodata. A list of them gives a dict.

        `window` is (column, row, width, height), or a rasterio Window. `bbox` is (left, bottom,
        right, top), in the terrain's CRS or in `bbox_crs`. With neither, all is read. `out` is an
        array to fill and return, or for several products a dict or a sequence of them.
        """
        products: list[Any] = list(product) if isinstance(product, list | tuple) else [product]
        if not all(isinstance(name, str) for name in products):
            raise UsageError(f'read takes a product first, such as "slope", not {product!r}.')
        sides = self._window(window, bbox, bbox_crs)
        self._engine.require_within(sides)
        shape = sides[3], sides[2]
        outs = outs_for(product, out)
        for one in outs:
            if one is not None:
                require_fit(one, shape)
        results = [room_on_host(one, shape) for one in outs]
        self._warn_of_new(self._engine.read(products, sides, results))
        results = [*map(delivered, results, outs)]
        return results[0] if isinstance(product, str) else dict(zip(products, results, strict=True))

    @documented(QUESTION_KEYWORDS, "stats")
    def stats(self, *, progress: Progress | None = None, **options: Unpack[FileOptions]) -> Report:
        """As `clino.stats`. With `zones`, it reads and reports on only the ground under them."""
        if fixed := (options.keys() & TERRAIN_KEYWORDS.keys()) - QUESTION_KEYWORDS.keys():
            raise UsageError(f"{min(fixed)} is decided at opening; give it to clino.open.")
        labels = spell_shapes(options)
        answer = self._engine.stats(settings_of((), options, QUESTION_KEYWORDS), progress)
        return report_of(answer, labels, self._said)

    def close(self) -> None:
        """Frees the files and the cache, once any reads in other threads have ended."""
        self._opened = None
        if self._folder:
            self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@documented(TERRAIN_KEYWORDS, "slope")
def open(src: Any, **options: Unpack[FileOptions]) -> Terrain:
    """Opens a DEM, so that any part of any product can be read from it.

    `src` is anything that the command reads, or a dataset of rasterio or GDAL. Every part has the
    bits that it has in a job on the whole. `memory` is the size of the cache of decoded blocks.
    """
    return Terrain(src, **options)
