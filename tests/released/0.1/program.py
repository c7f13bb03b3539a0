"""Uses all of clino 0.1's Python API. Run in a copy of this folder, with data/jacksboro.tif."""

import sys
import warnings

import dask.array
import numpy as np
import pytest
import xarray

import clino

dem = sys.argv[1]
heights = np.array([[50, 45, 50], [30, 30, 30], [8, 10, 10]])

assert clino.slope(heights, 5)[1, 1] == pytest.approx(75.25762, abs=1e-4)
assert clino.slope(heights, cell_size=(5, 5), units="percent")[1, 1] == pytest.approx(380.033)
assert clino.slope([[0, 1, 2]], edges="reflect").tolist() == [[0, 45, 0]]
assert clino.slope(np.ma.masked_equal(heights, 45), 5).mask[0, 1]
assert clino.aspect(heights, 5, north="grid")[1, 1] == pytest.approx(180.754, abs=1e-3)
assert clino.roughness(heights, 5, src_nodata=8, z_factor=2)[1, 1] == 80
assert clino.derive("tpi", heights, 5, edges="nodata", voids="propagate")[1, 1] == 0.875
for function, keywords in [
    (clino.hillshade, {"azimuth": 90, "altitude": 30, "exaggeration": 2}),
    (clino.hillshade, {"multidirectional": True, "method": "zevenbergen-thorne"}),
    (clino.curvature, {"kind": "plan", "crs": 32632, "z_unit": "ft", "distance": "map"}),
    (clino.tri, {"device": "cpu", "threads": 1, "check": True}),
]:
    assert function(heights, 5, **keywords).dtype == np.float32

lazy = dask.array.from_array(heights, chunks=2)
labelled = xarray.DataArray(
    lazy, {"y": [10.0, 5, 0], "x": [0.0, 5, 10]}, attrs={"crs": "EPSG:32632"}
)
result = clino.slope(labelled)
assert (result.name, result.attrs["units"], result.chunks) == ("slope", "degrees", lazy.chunks)
assert float(result[1, 1]) == pytest.approx(75.25762, abs=1e-4)

report: clino.Report = clino.slope_file(
    dem,
    "classes.tif",
    classes=[20],
    also={"aspect": "aspect.tif"},
    format="COG",
    co={"COMPRESS": "ZSTD"},
    precision=0.01,
    band=1,
    rgb=None,
    memory="500M",
    preview="map.png",
    report="report.csv",
    overwrite=True,
    progress=lambda fraction: None,
)
assert (report["distance"], report["classes"][1]["to"]) == ("ground", None)
assert clino.tpi_file(dem, "tpi.tif")["units"] == "m"
assert clino.derive_file("tri", [dem], "tri.tif", cell_size=90)["product"] == "tri"
zones = clino.stats("tiles", zones="zones.geojson", zone_field="name", classes="avalanche")["zones"]
assert [zone["zone"] for zone in zones] == ["west", "east"]
assert clino.slope_tiles("tiles", "slope", client=None)["tiles"]["written"] == 4
assert clino.derive_tiles("tri", dem, "parts", window=256, resume=True)["tiles"]["written"] == 4

for error, call in [
    (clino.UsageError, lambda: clino.slope(heights, 5, azimuth=3)),
    (clino.InputError, lambda: clino.stats("none.tif")),
    (clino.OutputError, lambda: clino.slope_file(dem, "tpi.tif")),
    (clino.Cancelled, lambda: clino.slope_file(dem, "no.tif", progress=lambda _: False)),
    (TypeError, lambda: clino.slope(heights, 5, colour="red")),
]:
    with pytest.raises(error):
        call()
assert issubclass(clino.TilesError, ValueError)
assert all(issubclass(one, clino.Error) for one in (clino.DeviceError, clino.CheckError))

with warnings.catch_warnings(record=True) as heard:
    clino.slope(xarray.DataArray(heights, {"lat": [46.2, 46.1, 46], "lon": [7, 7.1, 7.2]}))
assert heard[0].category is clino.ClinoWarning
assert clino.__version__
