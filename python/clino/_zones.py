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
    collection = {
        "type": "FeatureCollection",
        "crs": {"type": "name", "properties": {"name": crs.to_wkt() if crs else _NO_CRS}},
        "features": [
            {"type": "Feature", "geometry": one["geometry"], "properties": one.get("properties")}
            for one in features
        ],
    }
    by_index = hasattr(zones, "iloc") and not options.get("zone_field")
    return Shapes(json.dumps(collection, default=str)), zones.index.tolist() if by_index else None


def relabel(report: Report, labels: list[Any] | None) -> None:
    for zone, label in zip(report.get("zones", []), labels or [], strict=False):
        zone["zone"] = label
