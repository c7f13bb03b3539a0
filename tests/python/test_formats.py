"""Each format that clino vouches for holds each product, or is refused before the pass.

The files are read by rasterio's own GDAL, and MBTiles by SQLite as well.
"""

import re
import resource
import sqlite3
import subprocess

import numpy as np
import pytest
import rasterio
import rasterio.warp
from commands import run
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from rasters import UTM, needs_driver, rough, write

import clino

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

NUMBERS = ["tif", "cog", "gpkg", "nc", "zarr", "img", "asc", "bil", "sdat", "rst"]
BYTES = ["png", "jp2"]
PICTURES = ["webp", "mbtiles", "kmz"]
PLUGINS = {"nc": "netCDF", "jp2": "JP2OpenJPEG"}
COLOURS = np.array([(0, 0, 0, 0), (255, 0, 0, 255), (0, 0, 255, 255)])
CLASSES = {"classes": [8, 16], "colors": ["none", "red", "blue"]}
NEEDS = {"shadow": {"radius": "5cells"}, "sun-hours": {"radius": "5cells", "date": "2027-12-21"}}
JOBS = {name: (name, NEEDS.get(name, {})) for name, _, _ in clino._native.products()} | {
    "classes": ("slope", CLASSES)
}
GRIDS = {
    "plain": (UTM, "EPSG:32632"),
    "south up": (Affine(10, 0, 5e5, 0, 10, 51e5), "EPSG:32632"),
    "rotated": (UTM @ Affine.rotation(30), "EPSG:32632"),
    "lat/lon across 180": (Affine(1e-4, 0, 179.985, 0, -1e-4, -17), "EPSG:4326"),
    "UTM across 180": (Affine(10, 0, 818_000, 0, -10, 8_118_000), "EPSG:32760"),
}


def holds(extension, job):
    is_byte = job in ("hillshade", "classes", "landforms")
    return extension in NUMBERS or is_byte != (extension == "flt")


def dem_on(grid, folder):
    rows, columns = np.indices((90, 300))
    heights = (900 + 60 * np.sin(columns / 17) * np.cos(rows / 23)).astype("f4")
    heights[30:50, 40:80] = np.nan
    return write(folder / "dem.tif", heights, *GRIDS[grid])


def read_at_cells_of(right, path):
    """Every band of the file, at the centres of another's cells."""
    rows, columns = np.indices(right.shape)
    x, y = right.transform @ (columns.ravel() + 0.5, rows.ravel() + 0.5)
    with rasterio.open(path) as file:
        if file.crs.is_geographic != right.crs.is_geographic or file.crs == "EPSG:3857":
            x, y = map(np.array, rasterio.warp.transform(right.crs, file.crs, x, y))
        if file.crs.is_geographic:
            x = file.bounds.left + (x - file.bounds.left) % 360
        columns, rows = np.floor(~file.transform @ (x, y)).astype(int)
        found = np.ma.masked_all((file.count, len(x)))
        for half in (columns < file.width / 2, columns >= file.width / 2):
            if half.any():
                top, left = max(rows[half].min(), 0), max(columns[half].min(), 0)
                window = (top, rows[half].max() + 1), (left, columns[half].max() + 1)
                cells = file.read(window=window, masked=file.count == 1)
                at = rows[half] - top, columns[half] - left
                found[:, half] = cells[:, *np.clip(at, 0, np.array(cells.shape[1:])[:, None] - 1)]
        return found.reshape(-1, *right.shape)


def assert_shows(path, right, job):
    cells = right.read(1, masked=True)
    found = read_at_cells_of(right, path)
    if len(found) == 1:
        assert_array_equal(found[0].mask, np.ma.getmaskarray(cells))
        assert_allclose(found[0].compressed(), cells.compressed(), rtol=1e-7)
        return
    grey = np.stack([cells.data] * 3 + [255 * ~cells.mask])
    wanted = np.moveaxis(COLOURS[cells.filled(1) - 1], 2, 0) if job == "classes" else grey
    if job == "landforms":
        wanted = np.moveaxis(np.array([*right.colormap(1).values()])[cells.filled(0)], 2, 0)
    found = found[[0, 0, 0, 1]] if len(found) == 2 else found
    alike = (abs(found - wanted) <= 12).all(0) | ((found[3] == 0) & (wanted[3] == 0))
    assert alike.mean() > (0.95 if path.suffix in (".mbtiles", ".kmz") else 0.9999)


def test_the_table_is_the_one_that_is_tested(root):
    table = (root / "io/output/format_table.hpp").read_text()
    listed = " ".join(re.findall(r'KnownFormat\{"\w+", "([\w ]+)"', table)).split()
    assert set(listed) == {*NUMBERS, *BYTES, *PICTURES, "flt", "tiff", "jpg", "jpeg"}


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("extension", [*NUMBERS, "flt", *BYTES, *PICTURES])
def test_each_product_is_written_rightly_or_refused_before_the_pass(extension, grid, tmp_path):
    needs_driver(PLUGINS.get(extension, "GTiff"))
    dem = dem_on(grid, tmp_path)
    for job in JOBS if grid == "plain" else ("slope", "hillshade", "classes"):
        product, options = JOBS[job]
        (folder := tmp_path / job).mkdir()
        path, done = folder / f"out.{extension}", [0]
        try:
            clino.derive_file(product, dem, path, progress=done.append, **options)
        except (clino.UsageError, clino.OutputError) as error:
            is_awkward = grid in ("south up", "rotated") and extension not in PICTURES
            assert is_awkward or not holds(extension, job), error  # noqa: PT017
            assert (max(done), list(folder.iterdir())) == (0, []), error
            continue
        clino.derive_file(product, dem, tmp_path / "right.tif", overwrite=True, **options)
        with rasterio.open(tmp_path / "right.tif") as right:
            assert_shows(path, right, job)


@pytest.mark.parametrize("extension", [*NUMBERS, "flt", *BYTES, *PICTURES, "jpg"])
def test_a_full_disk_leaves_the_old_files_or_whole_new_ones(extension, tmp_path):
    needs_driver(PLUGINS.get(extension, "GTiff"))
    dem = write(tmp_path / "dem.tif", 900 + 3 * rough(150, 200))
    product = "slope" if holds(extension, "slope") else "hillshade"

    def files_after(limit, *flags):
        done = subprocess.run(
            ["clino", product, dem, tmp_path / f"out.{extension}", "--overwrite", *flags],
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
        assert done.returncode in (0, 1), done.stderr
        files = {one: one.read_bytes() for one in tmp_path.rglob("*") if one.is_file()}
        return done.returncode, files

    _, new = files_after(2**30)
    largest = max(len(data) for path, data in new.items() if path != dem)
    _, old = files_after(2**30, "--z-factor", "2")
    for limit in (500, largest // 2, largest - 100):
        assert files_after(limit) == (1, old)


@pytest.mark.parametrize("grid", ["plain", "lat/lon across 180", "UTM across 180"])
def test_mbtiles_have_the_zooms_that_they_state(grid, tmp_path):
    clino.hillshade_file(dem_on(grid, tmp_path), tmp_path / "out.mbtiles")
    database = sqlite3.connect(tmp_path / "out.mbtiles")
    stated = dict(database.execute("SELECT name, value FROM metadata"))
    zooms = [zoom for (zoom,) in database.execute("SELECT DISTINCT zoom_level FROM tiles")]
    database.close()
    assert sorted(zooms) == list(range(int(stated["minzoom"]), int(stated["maxzoom"]) + 1))
    assert max(zooms) == 14  # whose cells are the first under 10 m, at these latitudes


def test_a_map_needs_a_crs(tmp_path):
    dem = write(tmp_path / "dem.tif", rough(40, 40), crs=None)
    for name in ("out.mbtiles", "out.kmz"):
        with pytest.raises(clino.OutputError, match="needs a CRS"):
            clino.hillshade_file(dem, tmp_path / name)


def test_a_clear_class_is_no_void_and_keeps_its_share_in_overviews(tmp_path):
    dem = write(tmp_path / "dem.tif", 900 + 3 * np.random.default_rng(1).normal(size=(1100, 1100)))
    report = clino.slope_file(dem, tmp_path / "out.cog", **CLASSES)
    with rasterio.open(tmp_path / "out.cog") as file:
        assert (file.colormap(1)[1][3], file.colormap(1)[2]) == (0, (255, 0, 0, 255))
        coarse = file.read(1, out_shape=(275, 275))
    shares = 100 * np.bincount(coarse.ravel()) / coarse.size
    assert_allclose(shares, [0, *(one["percent"] for one in report["classes"])], atol=1)


@pytest.mark.parametrize("words", ["slope --classes=20", "landforms"])
def test_classes_are_sent_from_jpeg_to_png(root, tmp_path, words):
    outcome = run(*words.split(), root / "data/cone.tif", tmp_path / "classes.jpg")
    assert outcome.status == 2 and "write a .png" in outcome.err
    assert not list(tmp_path.iterdir())
