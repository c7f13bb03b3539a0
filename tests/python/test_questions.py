"""Questions as a notebook asks them."""

import dask.array
import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
import rioxarray
import shapely
from numpy.testing import assert_allclose, assert_array_equal
from rasters import UTM, cells_of, rough, write

import clino

ASKED = {
    "units": "percent",
    "where": ["slope<150", "aspect=100..300"],
    "classes": [50],
    "percentiles": [50, 90],
    "measure": ["aspect", "elevation"],
    "coverage": "exact",
}


def answers(report):
    return [report[key] for key in ("statistics", "classes", "zones", "measures", "percentiles")]


@pytest.fixture
def dem(tmp_path):
    return write(tmp_path / "dem.tif", rough(200, 300))


@pytest.fixture
def parcels():
    random = np.random.default_rng(4)
    centres = shapely.points(*(UTM @ (random.uniform(0, 300, 60), random.uniform(0, 200, 60))))
    shapes = shapely.buffer(centres, 3 * 100 ** random.random(60), quad_segs=3)
    fields = {"owner": [f"={k % 7}" for k in range(60)]}
    return geopandas.GeoDataFrame(fields, [f"p{k}" for k in range(60)], geometry=shapes, crs=32632)


def test_exact_coverage_is_exactextracts(dem, parcels, tmp_path):
    exact_extract = pytest.importorskip("exactextract").exact_extract
    clino.slope_file(dem, tmp_path / "slope.tif")
    theirs = exact_extract(
        str(tmp_path / "slope.tif"), parcels, ["count", "mean", "max"], output="pandas"
    )
    ours = pd.DataFrame(clino.stats(dem, zones=parcels, coverage="exact")["rows"])
    assert list(ours["zone"]) == list(parcels.index)
    assert_allclose(ours["area_m2"], 100 * theirs["count"], rtol=1e-6)
    assert_allclose(ours["mean"], theirs["mean"], rtol=1e-6)
    assert_array_equal(ours["max"], theirs["max"])
    assert_allclose(ours["share"], ours["area_m2"] / parcels.area.to_numpy())


def test_every_kind_of_array_has_the_files_answers(dem, parcels, client):
    expected = clino.stats(dem, zones=parcels, **ASKED)
    placed = {"transform": UTM, "crs": 32632}
    labelled = rioxarray.open_rasterio(dem)
    with rasterio.open(dem) as file:
        for array, more in [
            (labelled, {}),
            (labelled.to_dataset(name="height").reset_coords(), {}),
            (labelled.chunk(x=130, y=90), {}),
            (cells_of(dem), placed),
            (file.read(masked=True), placed | {"transform": UTM.to_gdal()}),
            (dask.array.from_array(cells_of(dem), 111), placed),
            (file, {}),
        ]:
            report = clino.stats(array, zones=parcels, **ASKED, **more)
            assert answers(report) == answers(expected), type(array)


def test_a_cluster_has_them_too(dem, parcels, client, tmp_path):
    parcels.to_crs(4326).to_file(tmp_path / "parcels.gpkg")
    asked = {"zones": tmp_path / "parcels.gpkg", "zone_field": "owner", **ASKED}
    spread = clino.slope_tiles(dem, tmp_path / "out", client=client, window=128, **asked)
    assert answers(spread) == answers(clino.slope_file(dem, tmp_path / "whole.tif", **asked))


def test_the_report_has_the_rows_and_the_parcels(dem, parcels, tmp_path):
    report = clino.stats(
        cells_of(dem),
        transform=UTM,
        crs=32632,
        zones=parcels,
        report=tmp_path / "o.gpkg",
        area_unit="acre",
        **ASKED,
    )
    saved, rows = geopandas.read_file(tmp_path / "o.gpkg"), pd.DataFrame(report["rows"])
    assert list(saved["owner"]) == list(parcels["owner"])
    assert saved.crs == parcels.crs
    assert shapely.equals(saved.geometry.array, parcels.geometry.array).all()
    for name in "p90", "aspect_mean", "elevation_p50", "area_acre_0_50":
        assert_array_equal(saved[name], rows[name])
    assert_allclose(rows["area_acre"] * 4046.8564224, [zone["area_m2"] for zone in report["zones"]])


@pytest.mark.parametrize(
    "kind", [np.asarray, np.ma.masked_invalid, lambda a: dask.array.from_array(a, 50)]
)
def test_conditions_classes_and_several_products(terrain, kind):
    slope, aspect, tpi = (clino.derive(name, terrain, 2) for name in ("slope", "aspect", "tpi"))
    kept = (aspect < 180) & (terrain >= 1499)
    found = clino.derive(
        ["slope", "tpi"],
        kind(terrain),
        2,
        where=["aspect<180", "elevation>=1499"],
        classes=[10, 20],
    )
    assert found["slope"].dtype == np.uint8
    assert_array_equal(
        np.asarray(found["slope"]), np.where(kept, 1 + np.digitize(slope, [10, 20]), 0)
    )
    assert_array_equal(np.asarray(found["tpi"]), np.where(kept, tpi, np.nan))


def test_several_products_of_a_data_array_are_a_dataset(dem):
    heights = rioxarray.open_rasterio(dem)
    both = clino.derive(["aspect", "slope"], heights, units="percent")
    assert both["slope"].identical(clino.slope(heights, units="percent"))
    assert both.rio.crs == heights.rio.crs


def test_what_rasterio_gives_is_taken_as_it_is(tmp_path):
    south_up = rasterio.Affine(0.001, 0, 7, 0, 0.002, 60)
    dem = write(
        tmp_path / "dem.tif",
        (rough(40, 50) * 10).astype(np.int16),
        south_up,
        "EPSG:4326",
        nodata=-5,
    )
    with rasterio.open(dem, "r+") as file:
        file.scales, file.offsets = [0.1], [500]
    clino.aspect_file(dem, tmp_path / "aspect.tif", nodata=np.nan, where="elevation>499")
    with rasterio.open(dem) as file:
        assert_array_equal(
            clino.aspect(file, where="elevation>499").filled(), cells_of(tmp_path / "aspect.tif")
        )
        bands = clino.aspect(
            file.read(),
            transform=file.transform,
            crs=file.crs,
            src_nodata=-5,
            z_factor=0.1,
            where="elevation>-1",
        )
    assert_allclose(bands, cells_of(tmp_path / "aspect.tif")[None])
    assert_array_equal(clino.aspect(rough(9, 9), (2, -3)), clino.aspect(rough(9, 9), (2, 3)))


def test_mistakes_are_named(dem, terrain):
    with pytest.raises(clino.UsageError, match="slope_file"):
        clino.slope(dem)
    with pytest.raises(clino.UsageError, match="Affine"):
        clino.slope(terrain, transform=tuple(UTM)[:6])
    heights = rioxarray.open_rasterio(dem)
    with pytest.raises(clino.UsageError, match="'a', 'b'"):
        clino.slope(heights.to_dataset(name="a").assign(b=heights))
    assert "where (CONDITION)" in clino.slope.__doc__
