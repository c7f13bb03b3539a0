"""Keywords, and how they reach the engine: as the command line would spell them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, TypedDict

from clino import _native
from clino._errors import UsageError

AnyPath = str | os.PathLike[str]
CellSize = float | tuple[float, float]
Settings = tuple[tuple[str, str], ...]


class ArrayOptions(TypedDict, total=False):
    units: Literal["degrees", "percent", "radians"]
    method: Literal["horn", "zevenbergen-thorne"]
    edges: Literal["reflect", "extrapolate", "nodata"]
    voids: Literal["estimate", "propagate"]
    north: Literal["grid", "true"]
    kind: Literal["total", "profile", "plan"]
    azimuth: float
    altitude: float
    exaggeration: float
    multidirectional: bool
    distance: Literal["auto", "ground", "map"]
    src_nodata: float | None
    crs: object
    z_unit: str | None
    z_factor: float | None
    device: str
    threads: int | None
    check: bool


class FileOptions(ArrayOptions, total=False):
    cell_size: CellSize | None
    band: int | None
    rgb: Literal["terrarium", "mapbox"] | None
    memory: str | int | None
    format: str | None
    co: Mapping[str, object] | Sequence[str]
    precision: float | None
    also: Mapping[str, AnyPath]
    preview: AnyPath | None
    overwrite: bool
    resume: bool
    classes: Sequence[float] | Literal["avalanche"] | None
    zones: AnyPath | None
    zone_field: str | None
    report: AnyPath | None


_OWN_OPTIONS = {name: set(options) for name, _, options in _native.products()}
_OF_SOME_PRODUCT = set[str]().union(*_OWN_OPTIONS.values())


def _text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    # A NumPy number prints only the digits of its own type.
    return str(value.item() if hasattr(value, "item") else value)


def _texts(name: str, value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from (f"{key}={_text(item)}" for key, item in value.items())
    elif name == "crs":
        wkt = getattr(value, "to_wkt", None)
        yield wkt() if wkt else f"EPSG:{value}" if isinstance(value, int) else str(value)
    elif isinstance(value, str) or not isinstance(value, Iterable) or not getattr(value, "ndim", 1):
        yield _text(value)
    elif name in ("co", "also"):
        yield from map(_text, value)
    else:
        yield ",".join(map(_text, value))


def settings_of(product: str, options: Mapping[str, object], known: Iterable[str]) -> Settings:
    """None leaves an option at its default."""
    if unknown := options.keys() - set(known):
        raise TypeError(f"clino got an unexpected keyword argument {min(unknown)!r}")
    given = {name: value for name, value in options.items() if value is not None}
    settings = [
        (name.replace("_", "-"), text)
        for name in sorted(given, key=lambda name: name == "classes")  # they are in the units
        for text in _texts(name, given[name])
    ]
    made = [product, *(text.partition("=")[0] for name, text in settings if name == "also")]
    if "preview" in given:
        made.append("hillshade")
    if idle := given.keys() & _OF_SOME_PRODUCT.difference(
        *(_OWN_OPTIONS.get(one, ()) for one in made)
    ):
        raise UsageError(f"{min(idle)} has no effect on {product}.")
    return tuple(settings)
