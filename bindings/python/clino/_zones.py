"""Zones that are in memory, such as a GeoDataFrame. The engine reads them as a GeoJSON file."""

import json
import tempfile
from dataclasses import dataclass
from typing import Any

from clino._options import FileOptions, Settings
from clino._report import Report

_NO_CRS = 'LOCAL_CS["none",UNIT["metre",1]]'


@dataclass(frozen=True)
class Shapes:
    """Plain, so that Dask can send it. It is empty if the zones are a path, or there are none."""

    geojson: str = ""

    def as_file(self) -> tuple[Any, Settings]:
        """The setting that names a file, which lasts as long as the first of the two."""
        if not self.geojson:
            return None, ()
        file = tempfile.NamedTemporaryFile("w", prefix="zones-", suffix=".geojson")  # noqa: SIM115
        file.write(self.geojson)
        file.flush()
        return file, (("zones", file.name),)


def _is_too_long(value: object) -> bool:
    """GDAL's integers have 64 bits, so a longer one has to travel as text."""
    return isinstance(value, int) and not -(2**63) < value < 2**63 - 1


def take_shapes(options: FileOptions) -> tuple[Shapes, list[Any] | None]:
    """Takes them out of the options, with any labels that are to name them in the report."""
    zones: Any = options.get("zones")
    shapes = getattr(zones, "__geo_interface__", None)
    if shapes is None:
        return Shapes(), None
    del options["zones"]
    features = shapes.get(
        "features", [shapes if shapes["type"] == "Feature" else {"geometry": shapes}]
    )
    crs = getattr(zones, "crs", None)
    labels = zones.index.tolist() if hasattr(zones, "iloc") else None
    properties = [dict(one.get("properties") or {}) for one in features]
    if field := options.get("zone_field"):
        names = [one.get(field) for one in properties]
        labels = list(dict.fromkeys(names)) if any(map(_is_too_long, names)) else None
    for name in {name for one in properties for name, value in one.items() if _is_too_long(value)}:
        for one in properties:
            one[name] = None if one.get(name) is None else str(one[name])
    collection = {
        "type": "FeatureCollection",
        "crs": {"type": "name", "properties": {"name": crs.to_wkt() if crs else _NO_CRS}},
        "features": [
            {"type": "Feature", "geometry": one["geometry"], "properties": own}
            for one, own in zip(features, properties, strict=True)
        ],
    }
    return Shapes(json.dumps(collection, default=str)), labels


def relabel(report: Report, labels: list[Any] | None) -> None:
    for zone, label in zip(report.get("zones", []), labels or [], strict=False):
        zone["zone"] = label
