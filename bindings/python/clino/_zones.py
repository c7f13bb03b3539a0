"""Zones, clips and lines that are in memory, such as a GeoDataFrame. They travel as GeoJSON."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from clino._errors import UsageError
from clino._report import Report

_NO_CRS = 'LOCAL_CS["none",UNIT["metre",1]]'  # the engine warns of this one
_UNSTATED = "in degrees, or as the DEM"  # the engine decides, for a layer of this name
_CRS_OF_THE_DEM = 'LOCAL_CS["that of the DEM",UNIT["metre",1]]'


def _is_too_long(value: object) -> bool:
    """GDAL's integers have 64 bits, so a longer one has to travel as text."""
    return isinstance(value, int) and not -(2**63) < value < 2**63 - 1


def _features_of(shapes: Any, keyword: str) -> tuple[list[Any], set[str]]:
    """The features, and every CRS that is stated for them."""
    stated = set()
    if hasattr(shapes, "crs"):
        stated = {shapes.crs.to_wkt() if hasattr(shapes.crs, "to_wkt") else shapes.crs or _NO_CRS}
    elif isinstance(shapes, Mapping):
        stated = {_UNSTATED}
    found = getattr(shapes, "__geo_interface__", shapes)
    if hasattr(found, "ExportToJson"):  # a geometry or a feature of GDAL's bindings
        found = json.loads(found.ExportToJson())
        geometry = shapes.geometry() if found["type"] == "Feature" else shapes
        crs = geometry.GetSpatialReference() if geometry else None
        stated = {crs.ExportToWkt()} if crs else set()
    if isinstance(found, Mapping) and "type" in found:
        if stated <= {_UNSTATED} and (
            named := (found.get("crs") or {}).get("properties", {}).get("name")
        ):
            stated = {named}
        feature = found if found["type"] == "Feature" else {"geometry": found}
        return list(found.get("features", [feature])), stated
    if found is None:  # a row with no geometry keeps its place
        return [{"geometry": None}], stated
    is_raster = getattr(found, "ndim", 1) != 1
    if is_raster or isinstance(found, str | bytes | Mapping) or not isinstance(found, Iterable):
        raise UsageError(
            f"{keyword} takes a path, anything with __geo_interface__, or a list of those; not"
            f" {type(found).__name__}."
        )
    parts = [_features_of(one, keyword) for one in found]
    return [one for part, _ in parts for one in part], stated.union(*(own for _, own in parts))


def _as_geojson(features: list[Any], stated: set[str], keyword: str) -> str:
    if len(stated) > 1:
        stated -= {_UNSTATED}
    if len(stated) > 1:
        raise UsageError(f"The shapes of {keyword} are in {len(stated)} CRSs; convert them to one.")
    properties = [dict(one.get("properties") or {}) for one in features]
    for name in {name for one in properties for name, value in one.items() if _is_too_long(value)}:
        for one in properties:
            one[name] = None if one.get(name) is None else str(one[name])
    crs = min(stated, default=_CRS_OF_THE_DEM)
    collection = {
        "type": "FeatureCollection",
        **(
            {"name": crs}
            if crs == _UNSTATED
            else {"crs": {"type": "name", "properties": {"name": crs}}}
        ),
        "features": [
            {"type": "Feature", "geometry": one["geometry"], "properties": own}
            for one, own in zip(features, properties, strict=True)
        ],
    }
    return json.dumps(collection, default=_as_json)


def _as_json(value: Any) -> Any:
    """Coordinates may be NumPy's, and a feature's geometry may be an object of its own."""
    if hasattr(value, "__geo_interface__"):
        return value.__geo_interface__
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _labels_of(zones: Any, features: list[Any], field: str | None) -> list[Any] | None:
    if not field:
        return zones.index.tolist() if hasattr(zones, "iloc") else None
    names = [(one.get("properties") or {}).get(field) for one in features]
    return list(dict.fromkeys(names)) if any(map(_is_too_long, names)) else None


def spell_shapes(options: Any) -> list[Any] | None:
    """Replaces the options' zones, clip and lines with text that means the same to any process.

    Returns any labels that are to name the zones or lines in the report.
    """
    labels = None
    for keyword in ("clip", "zones", "lines"):
        if (shapes := options.get(keyword)) is None:
            continue
        if isinstance(shapes, str | os.PathLike):
            if os.path.exists(shapes):  # noqa: PTH110 (Path.exists raises for a long text)
                options[keyword] = Path(shapes).absolute()  # workers have their own working folders
            continue
        features, stated = _features_of(shapes, keyword)
        options[keyword] = _as_geojson(features, stated, keyword)
        if keyword == "zones":
            labels = _labels_of(shapes, features, options.get("zone_field"))
        if keyword == "lines" and not options.get("line_field") and hasattr(shapes, "iloc"):
            labels = None if "name" in getattr(shapes, "columns", ()) else shapes.index.tolist()
    return labels


def relabel(report: Report, labels: list[Any] | None) -> None:
    for zone, label in zip(report.get("zones", []), labels or [], strict=False):
        zone["zone"] = label
    for line, label in zip(report.get("lines", []), labels or [], strict=False):
        line["line"] = label
