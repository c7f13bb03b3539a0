"""What a job found: the object that the command prints with --json."""

import json
from typing import Any, Literal, NotRequired, TypedDict

from clino._errors import CheckError


class Statistics(TypedDict):
    count: int
    min: float | None
    max: float | None
    mean: float | None
    stddev: float | None


SlopeClass = TypedDict(
    "SlopeClass",
    {
        "from": float | None,
        "to": float | None,
        "cells": int,
        "area_m2": float,
        "percent": float | None,
        "name": NotRequired[str],
        "length_m": NotRequired[float],
    },
)


class Measure(Statistics):
    percentiles: dict[str, float | None]
    units: NotRequired[str]


class Zone(Statistics):
    zone: int | str
    area_m2: float
    classes: list[SlopeClass]
    share: float | None
    length_m: NotRequired[float]
    percentiles: NotRequired[dict[str, float | None]]
    measures: NotRequired[dict[str, Measure]]


Bar = TypedDict("Bar", {"from": float | None, "to": float | None, "cells": int, "share": float})


class Histogram(TypedDict):
    bin_width: float
    counts: list[int]
    shares: list[float]
    bars: NotRequired[list[Bar]]


class Check(TypedDict):
    passed: bool
    max_difference: float
    tolerance: float
    nodata_mismatches: int


class Tiles(TypedDict):
    written: int
    kept: int
    failures: list[str]
    incomplete: list[str]


class Over(TypedDict):
    columns: int
    rows: int
    width_m: NotRequired[float]
    height_m: NotRequired[float]


class Polygons(TypedDict):
    written: int
    area_m2: float
    dropped: int
    dropped_area_m2: float


class Band(TypedDict):
    name: str
    units: str


GradeClass = TypedDict(
    "GradeClass", {"from": float, "to": float | None, "length_m": float, "percent": float | None}
)


class Gap(TypedDict):
    from_m: float
    to_m: float
    reason: Literal["void", "off_dem"]


class Line(TypedDict):
    line: int | str
    length_m: float
    measured_m: float
    void_m: float
    off_dem_m: float
    climb_m: float | None
    descent_m: float | None
    mean_grade: float | None
    max_grade: float | None
    max_sustained_grade: float | None
    max_cross_slope: float | None
    classes: list[GradeClass]
    gaps: list[Gap]


class Report(TypedDict):
    product: str
    input: str
    output: str | None
    width: int
    height: int
    units: str
    distance: Literal["ground", "map"]
    height_unit: str
    height_unit_assumed: bool
    north: Literal["grid", "true"] | None
    device: Literal["cpu", "cuda"]
    device_name: str
    threads: int
    seconds: float
    warnings: list[str]
    statistics: Statistics  # a stack and a grade report have none
    over: NotRequired[Over]
    tiles: NotRequired[Tiles]
    check: NotRequired[Check]
    classes: NotRequired[list[SlopeClass]]
    zones: NotRequired[list[Zone]]
    histogram: NotRequired[Histogram]
    percentiles: NotRequired[dict[str, float]]
    area_m2: NotRequired[float]
    measures: NotRequired[dict[str, Measure]]
    polygons: NotRequired[Polygons]
    bands: NotRequired[list[Band]]
    lines: NotRequired[list[Line]]
    step_m: NotRequired[float]
    sustained_m: NotRequired[float]
    rows: NotRequired[list[dict[str, Any]]]  # from `stats` and `grade` alone


def parsed(text: str) -> Report:
    """A failed check is raised, so that it cannot be overlooked."""
    report: Report = json.loads(text)
    if (check := report.get("check")) and not check["passed"]:
        raise CheckError(
            f"The result differs from the float64 reference by {check['max_difference']:.2g}, and"
            f" in whether {check['nodata_mismatches']} cells are nodata."
        )
    return report
