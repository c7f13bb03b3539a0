"""Keywords, and how they reach the engine: as the command line would spell them."""

import datetime
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any, Literal, NamedTuple, TypedDict, TypeVar

from clino import _native

AnyPath = str | os.PathLike[str]
CellSize = float | tuple[float, float]
Settings = tuple[tuple[str, str], ...]
Function = TypeVar("Function", bound=Callable[..., object])


class Option(NamedTuple):
    """A row of the engine's table of options."""

    name: str
    value: str
    help: str
    default: str
    repeats: bool
    commands: list[str]
    scope: str
    is_a_question: bool
    is_for_reading: bool

    @property
    def keyword(self) -> str:
        return self.name.replace("-", "_")


OPTIONS = [Option(*row) for row in _native.options()]
FILE_KEYWORDS = {one.keyword: one for one in OPTIONS if one.scope not in ("stack", "grade")}
STACK_KEYWORDS = {one.keyword: one for one in OPTIONS if one.scope != "grade"}
GRADE_KEYWORDS = {one.keyword: one for one in OPTIONS if one.scope != "stack"}
ARRAY_KEYWORDS = {one.keyword: one for one in OPTIONS if one.scope in ("grid", "arrays")}
ARRAY_STATS_KEYWORDS = {
    one.keyword: one
    for one in OPTIONS
    if one.keyword in ARRAY_KEYWORDS or one.is_a_question or one.name == "overwrite"
}
TERRAIN_KEYWORDS = {one.keyword: one for one in OPTIONS if one.is_for_reading}
QUESTION_KEYWORDS = {
    one.keyword: one for one in OPTIONS if one.is_a_question or one.name == "overwrite"
}


# These are for type checkers alone. A test holds them to the table.
class ArrayOptions(TypedDict, total=False):
    units: Literal["degrees", "percent", "radians"]
    over: str | tuple[int, int] | None
    method: Literal["horn", "zevenbergen-thorne"]
    edges: Literal["extrapolate", "reflect", "nodata"]
    voids: Literal["estimate", "propagate"]
    north: Literal["auto", "grid", "true"]
    kind: Literal["total", "profile", "plan", "positive", "negative"]
    azimuth: float
    altitude: float
    exaggeration: float
    multidirectional: bool
    radius: str | None
    directions: int
    flat: float
    time: str | datetime.datetime | None
    date: str | datetime.date | None
    distance: Literal["auto", "ground", "map"]
    src_nodata: float | Literal["none"] | None
    trust_heights: bool
    crs: object
    z_unit: str | None
    z_factor: float | None
    device: str
    threads: int | None
    check: bool
    classes: Sequence[float] | Literal["avalanche", "compass"] | None
    where: str | Sequence[str] | None
    clip: Any  # a path, or shapes as for zones
    clip_layer: str | None


class FileOptions(ArrayOptions, total=False):
    cell_size: CellSize | None
    band: int | None
    rgb: Literal["terrarium", "mapbox"] | None
    bbox: Sequence[float] | None
    bbox_crs: object
    config: Mapping[str, object] | Sequence[str]
    memory: str | int | None
    format: str | None
    co: Mapping[str, object] | Sequence[str]
    precision: float | None
    also: Mapping[str, AnyPath]
    preview: AnyPath | None
    overwrite: bool
    resume: bool
    type: Literal["Float32", "Int16", "UInt16", "Byte"] | None
    scale: float | None
    nodata: float | None
    colors: str | Sequence[str] | None
    measure: str | Sequence[str] | None
    percentiles: float | Sequence[float] | None
    zones: Any  # a path, anything with __geo_interface__, or a list of those
    zone_layer: str | None
    coverage: Literal["center", "touched", "exact"]
    area_unit: Literal["m2", "ha", "km2", "acre", "ft2"]
    zone_field: str | None
    report: AnyPath | None
    zones_only: bool
    report_layer: str | None
    polygons: AnyPath | None
    min_area: str | None


class GradeOptions(FileOptions, total=False):
    line_layer: str | None
    line_field: str | None
    step: str | None
    sustained: str | None
    segments: AnyPath | None
    length_unit: Literal["m", "km", "ft", "mi"]


def _text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    # A NumPy number prints only the digits of its own type.
    return str(value.item() if hasattr(value, "item") else value)


def _texts(option: Option, value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from (f"{key}={_text(item)}" for key, item in value.items())
    elif option.name in ("crs", "bbox-crs"):
        wkt = getattr(value, "to_wkt", None)
        yield wkt() if wkt else f"EPSG:{value}" if isinstance(value, Integral) else str(value)
    elif isinstance(value, str) or not isinstance(value, Iterable) or not getattr(value, "ndim", 1):
        yield _text(value)
    elif option.repeats:
        yield from map(_text, value)
    else:
        yield ("x" if option.name == "over" else ",").join(map(_text, value))


def _keywords_in_words(known: Mapping[str, Option], command: str) -> str:
    lines = [
        f"        {keyword} ({option.value or 'bool'}): {option.help}."
        + (f" Default: {option.default}." if option.default else "")
        for keyword, option in known.items()
        if command in option.commands
    ]
    return "\n\n    Keyword arguments:\n" + "\n".join(lines) + "\n"


def settings_of(
    products: Sequence[str], options: Mapping[str, object], known: Mapping[str, Option]
) -> Settings:
    """In the table's order. None leaves an option at its default."""
    if unknown := options.keys() - known.keys():
        hint = "".join(
            f"; did you mean {one!r}?" for one in get_close_matches(min(unknown), known, 1)
        )
        raise TypeError(f"clino got an unexpected keyword argument {min(unknown)!r}{hint}")
    given = {name: value for name, value in options.items() if value is not None}
    settings = [
        (option.name, text)
        for keyword, option in known.items()
        if keyword in given
        for text in _texts(option, given[keyword])
    ]
    if products and settings:
        _native.require_effect(products, settings)
    return tuple(settings)


def documented(known: Mapping[str, Option], command: str) -> Callable[[Function], Function]:
    """Adds the command's keywords to a function's docstring."""

    def add(function: Function) -> Function:
        function.__doc__ = (function.__doc__ or "").rstrip() + _keywords_in_words(known, command)
        return function

    return add
