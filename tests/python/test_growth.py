"""Ground that a job does not need is passed over, with the same answers; and limits are stated."""

import geopandas
import numpy as np
import pytest
import rasterio
import rasterio.features
import shapely
from numpy.testing import assert_array_equal
from rasterio.transform import Affine
from rasters import UTM, cells_of, rough, write

import clino

HEIGHTS = 900 + rough(300, 300) / 9


def test_tiles_far_apart_give_what_each_does(tmp_path):
    (tmp_path / "tiles").mkdir()
    write(tmp_path / "tiles/a.tif", HEIGHTS)
    write(tmp_path / "tiles/b.tif", HEIGHTS, UTM @ Affine.translation(60_000, 60_000))
    report = clino.slope_file(tmp_path / "tiles", tmp_path / "out.tif", distance="map")
    assert report["statistics"]["count"] == 2 * HEIGHTS.size
    with rasterio.open(tmp_path / "out.tif") as file:
        found = file.read(1, window=((60_001, 60_299), (60_001, 60_299)))
    assert_array_equal(found, clino.slope(HEIGHTS, 10)[1:-1, 1:-1])


def huge_vrt(folder, nodata):
    write(folder / "dem.tif", HEIGHTS)
    (folder / "huge.vrt").write_text(
        f"""<VRTDataset rasterXSize="3200000" rasterYSize="3200000">
        <GeoTransform>0, 1, 0, 0, 0, -1</GeoTransform>
        <VRTRasterBand dataType="Float32" band="1">{nodata}<ComplexSource>
        <SourceFilename relativeToVRT="1">dem.tif</SourceFilename><ScaleRatio>2</ScaleRatio>
        <SrcRect xOff="0" yOff="0" xSize="300" ySize="300"/>
        <DstRect xOff="2000000" yOff="70" xSize="300" ySize="300"/>
        </ComplexSource></VRTRasterBand></VRTDataset>"""
    )
    return folder / "huge.vrt"


def test_a_vast_vrt_costs_what_its_sources_do(tmp_path):
    report = clino.stats(huge_vrt(tmp_path, "<NoDataValue>-9999</NoDataValue>"))
    assert report["statistics"]["count"] == HEIGHTS.size
    with pytest.raises(clino.InputError, match="no source"):
        clino.stats(huge_vrt(tmp_path, ""))


def test_zones_alone_have_the_figures_that_they_have_with_the_whole(tmp_path):
    dem = write(tmp_path / "dem.tif", np.tile(HEIGHTS, (20, 20)), tiled=True)
    shapes = [
        shapely.Point(UTM @ (1024, 512)).buffer(90),
        shapely.LineString([UTM @ (3000, 255), UTM @ (3100, 257)]),
        shapely.Point(UTM @ (2048, 2048)),
    ]
    options = {"zones": geopandas.GeoDataFrame(geometry=shapes, crs=32632), "percentiles": [50]}
    right = clino.stats(dem, **options)["zones"]

    # A job that reads the far corner would now fail.
    with rasterio.open(dem, "r+") as file:
        file.write(np.full((1, 9, 9), -7000, "f4"), window=((3500, 3509), (3500, 3509)))
    report = clino.stats(dem, zones_only=True, **options)
    assert (report["zones"], report["statistics"]["mean"]) == (right, None)
    with pytest.raises(clino.InputError):
        clino.stats(dem, **options)


def test_a_clip_of_many_long_edges_has_the_cells_that_gdal_burns(tmp_path):
    random = np.random.default_rng(4)
    angles = np.sort(random.uniform(0, 2 * np.pi, 900))
    radii = random.uniform(5, 149, 900)
    star = shapely.Polygon(
        np.transpose(UTM @ (150 + radii * np.cos(angles), 150 + radii * np.sin(angles)))
    )
    geopandas.GeoSeries([star], crs=32632).to_file(tmp_path / "star.gpkg")
    dem = write(tmp_path / "dem.tif", HEIGHTS)
    clino.slope_file(dem, tmp_path / "out.tif", clip=tmp_path / "star.gpkg")
    with rasterio.open(tmp_path / "out.tif") as file:
        burnt = rasterio.features.rasterize([star], file.shape, transform=file.transform)
    assert_array_equal(cells_of(tmp_path / "out.tif") >= 0, burnt)


def test_what_is_past_a_limit_is_refused_at_once(tmp_path):
    dem = write(tmp_path / "dem.tif", HEIGHTS)
    with pytest.raises(clino.UsageError, match="1000 at most"):
        clino.stats(dem, percentiles=list(np.arange(1, 10_000) / 100))
    points = geopandas.points_from_xy(*(UTM @ np.random.default_rng(1).uniform(0, 300, (2, 6000))))
    wells = geopandas.GeoDataFrame(geometry=points, crs=32632)
    with pytest.raises(clino.UsageError, match="6000 zones .* need about"):
        clino.stats(dem, zones=wells, classes=list(np.arange(1, 255) / 4), memory="200M")
