"""Uses what clino 0.3 added to Python's API. Run in a copy of this folder."""

import math

import numpy as np
import pytest
import rasterio
import shapely

import clino

# A plane that rises by 30% to the east, on cells of 10 m.
heights = np.tile(3 * np.arange(40, dtype=np.float32), (30, 1))
place = rasterio.Affine(10, 0, 500_000, 0, -10, 5_100_000)
with rasterio.open("plane.tif", "w", "GTiff", 40, 30, 1, "EPSG:32632", place, "float32") as file:
    file.write(heights, 1)
thirty = pytest.approx(30, abs=1e-3)

with clino.open("plane.tif", units="percent", memory="64M") as terrain:
    assert (terrain.width, terrain.height, terrain.transform) == (40, 30, place.to_gdal())
    assert "32632" in terrain.crs
    assert terrain.read("slope", window=(5, 5, 3, 2)).tolist() == [[thirty] * 3] * 2
    box = (500_100, 5_099_800, 500_200, 5_099_900)
    assert tuple(terrain.window_of(box)) == (10, 10, 10, 10)
    assert terrain.read(["aspect", "elevation"], bbox=box)["elevation"][0, 0] == 30
    assert terrain.stats(zones=shapely.box(*box))["zones"][0]["mean"] == thirty

chips = np.empty((2, 30, 40), np.float32)
clino.slope(np.stack([heights, -heights]), 10, units="percent", out=chips)
assert chips[1, 7, 7] == thirty
assert clino.eastness(heights, 10)[9, 9] == pytest.approx(-0.3 / math.hypot(1, 0.3))
assert clino.northness(heights, 10)[9, 9] == 0
assert clino.sky_view(0 * heights, 10, radius="50m", directions=8)[9, 9] == 1
assert clino.openness(0 * heights, 10, kind="negative")[9, 9] == pytest.approx(90)
assert clino.landforms(0 * heights, 10, flat=2)[15, 15] == 1
assert clino.shadow(heights, 10, radius="100m", azimuth=90, altitude=10)[9, 9] == 0
hours = clino.sun_hours(0 * heights, transform=place, crs=32632, radius="50m", date="2027-03-20")
assert hours[9, 9] == pytest.approx(12, abs=0.1)

trail = shapely.LineString([(500_050, 5_099_900), (500_350, 5_099_900)])
(row,) = clino.grade("plane.tif", trail, units="percent", step="10m", sustained="50m")["rows"]
assert (row["climb_m"], row["max_sustained_grade"]) == (pytest.approx(90), thirty)

clino.slope_file("plane.tif", "slope.tif", classes=[10], polygons="steep.gpkg", min_area="1ha")
clino.stack_file("plane.tif", "stack.tif", ["elevation"])
assert clino.compare("stack.tif", "plane.tif", tolerance=0)
assert not clino.compare("slope.tif", "plane.tif")

with pytest.raises(clino.UsageError) as refusal:
    clino.stats("plane.tif", where="slope")
assert (refusal.value.code, refusal.value.option) == ("bad_value", "where")
