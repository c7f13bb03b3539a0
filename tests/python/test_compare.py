"""clino compare, and the promise that it rests on: a job writes the same bytes on every run."""

import gzip
import json
import shutil
import subprocess
import time

import numpy as np
import pyproj
import pytest
import rasterio
from commands import all_files, run, succeed
from rasterio.transform import Affine
from rasters import UTM, rough, write

import clino


@pytest.fixture
def golden(tmp_path):
    return write(tmp_path / "golden.tif", np.round(rough(300, 700)), nodata=-9999)


def heights():
    return np.round(rough(300, 700))


def test_storage_does_not_matter(golden, tmp_path):
    packed = write(
        tmp_path / "b.tif", ((heights() - 10) * 2).astype("i2"), tiled=True, compress="lzw"
    )
    with rasterio.open(packed, "r+") as file:
        file.scales, file.offsets = (0.5,), (10,)
    assert succeed("compare", golden, packed, "--json").report()["equal"] is True
    assert clino.compare(golden, write(tmp_path / "b.img", heights(), driver="HFA"))


def test_differences_are_counted_and_the_worst_is_placed(golden, tmp_path):
    cells = heights()
    cells[10, 20] += 0.25
    cells[299, 650] -= 2
    other = write(tmp_path / "b.tif", cells)
    for tolerance, over in [(0, 2), (0.25, 1), (2, 0)]:
        outcome = run("compare", golden, other, "--tolerance", tolerance, "--json")
        found = json.loads(outcome.out)
        assert outcome.status == (3 if over else 0)
        assert (found["equal"], found["cells_over"], found["max_difference"]) == (not over, over, 2)
        assert found == clino.compare(golden, other, tolerance)
    assert (found["worst"]["column"], found["worst"]["row"]) == (650, 299)
    assert (found["worst"]["x"], found["worst"]["y"]) == UTM * (650.5, 299.5)
    assert not clino.compare(golden, other)
    assert "column 650, row 299" in repr(clino.compare(golden, other))


def test_voids_must_match_however_they_are_marked(tmp_path):
    def with_void(name, mark, row=5, **options):
        cells = heights()
        cells[row, 5] = mark
        return write(tmp_path / name, cells, **options)

    tagged = with_void("a.tif", -9999, nodata=-9999)
    assert clino.compare(tagged, with_void("b.tif", np.nan))
    found = clino.compare(tagged, with_void("c.tif", np.nan, 6), tolerance=1e9)
    assert (found["equal"], found["nodata_mismatches"], found["cells_over"]) == (False, 2, 0)


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"place": UTM * Affine.translation(0.5, 0)}, "grid"),
        ({"crs": "EPSG:32633"}, "CRS"),
        ({"crs": None}, "CRS"),
        ({"heights": heights()[1:]}, "700 x 299"),
    ],
)
def test_another_grid_is_a_difference(golden, tmp_path, changes, words):
    outcome = run("compare", golden, write(tmp_path / "b.tif", **{"heights": heights(), **changes}))
    assert outcome.status == 3
    assert words in outcome.out + outcome.err


@pytest.mark.parametrize("name", ["slope.asc", "slope.bil"])
def test_a_datum_that_a_prj_renames_is_the_same_crs(tmp_path, name):
    crs = (
        'PROJCS["State Plane",GEOGCS["NAD83(HARN)",DATUM["North_American_1983_HARN",'
        'SPHEROID["GRS 1980",6378137,298.257222101]],PRIMEM["Greenwich",0],'
        'UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],'
        'PARAMETER["central_meridian",-120],PARAMETER["false_easting",500000],UNIT["metre",1]]'
    )
    dem = write(tmp_path / "dem.tif", rough(9, 9), crs=crs)
    for output in name, "golden.tif":
        succeed("slope", dem, output, cwd=tmp_path)
    succeed("compare", name, "golden.tif", cwd=tmp_path)
    succeed("compare", "golden.tif", name, cwd=tmp_path)


@pytest.mark.parametrize(("first", "second"), [("nc", "nc"), ("zarr", "tif"), ("nc", "zarr")])
def test_the_variables_of_stacks_are_paired_by_name(tmp_path, first, second):
    dem = write(tmp_path / "dem.tif", rough(20, 30))
    a = clino.stack_file(dem, tmp_path / f"a.{first}", "tri,slope@40m,aspect")["output"]

    def compared_with(bands, **options):
        b = tmp_path / f"{len(list(tmp_path.iterdir()))}.{second}"
        clino.stack_file(dem, b, bands, **options)
        return run("compare", a, b, "--json")

    same = compared_with("slope@40m,aspect,tri")
    assert (same.status, json.loads(same.out)["cells"]) == (0, 3 * 600)
    assert (
        json.loads(compared_with("slope@40m,aspect,tri", units="percent").out)["worst"]["band"] == 2
    )
    assert "slope_40m" in compared_with("slope,aspect,tri").out
    assert "A has 3 bands and B has 4" in compared_with("slope@40m,aspect,tri,tpi").out


@pytest.mark.parametrize("words", ["{}/x.jpg", "{}/x.kmz", "{}/ --format Zarr"])
def test_every_format_counts_in_a_folder(golden, tmp_path, words):
    for folder, azimuth in ("a", 90), ("b", 270), ("c", 90):
        (tmp_path / folder).mkdir()
        shutil.copy(golden, tmp_path / folder / "same.tif")
        succeed(
            "hillshade",
            golden,
            *words.format(folder).split(),
            "--azimuth",
            str(azimuth),
            cwd=tmp_path,
        )
    assert [run("compare", "a", other, cwd=tmp_path).status for other in "bc"] == [3, 0]


def test_an_aspect_is_compared_round_the_circle(tmp_path):
    south, east = np.mgrid[:9, :9] * 10.0
    for name, turn in [("a", 0.1), ("b", -0.1)]:
        dem = write(tmp_path / "dem.tif", south + east * np.tan(np.radians(turn)))
        clino.aspect_file(dem, tmp_path / f"{name}.tif")
    found = clino.compare(tmp_path / "a.tif", tmp_path / "b.tif")
    assert found["max_difference"] == pytest.approx(0.2, abs=1e-3)


def test_folders_and_bad_inputs(golden, tmp_path):
    for folder in "ab":
        (tmp_path / folder / "deep").mkdir(parents=True)
        shutil.copy(golden, tmp_path / folder / "deep/one.tif")
    assert clino.compare(tmp_path / "a", tmp_path / "b")
    shutil.copy(golden, tmp_path / "b/two.tif")
    assert "two.tif" in clino.compare(tmp_path / "a", tmp_path / "b")["mismatches"][0]

    (tmp_path / "cut.tif").write_bytes(golden.read_bytes()[:-5000])
    assert run("compare", golden, tmp_path / "cut.tif").failed_with("cut.tif")
    assert run("compare", golden, tmp_path / "none.tif").failed_with("none.tif")
    assert run("compare", golden, golden, "--tolerance", -1).status == 2


@pytest.mark.parametrize(
    "output, flags",
    [
        ("out.tif", []),
        ("out.tif", ["--co", "COMPRESS=DEFLATE", "--also", "aspect=aspect.tif"]),
        ("out.tif", ["--co", "COMPRESS=LERC", "--over", "9x9"]),
        ("out.tif", ["--format", "COG", "--preview", "map.png"]),
        ("out.tif", ["--classes", "10,20", "--report", "table.json"]),
        ("out/", ["--co", "COMPRESS=ZSTD"]),
        ("out.nc", []),
        ("out.zarr", []),
        ("out.gpkg", ["--classes", "10", "--report", "table.gpkg"]),
        ("out.img", []),
        ("out.mbtiles", ["--classes", "10"]),
    ],
)
def test_every_run_writes_the_same_bytes(tmp_path, output, flags):
    dem = write(tmp_path / "dem.tif", rough(1500, 2300), tiled=True, compress="deflate")
    runs = []
    for threads in (1, 5, 5):
        (folder := tmp_path / "run").mkdir()
        succeed("slope", dem, output, *flags, "--threads", threads, cwd=folder)
        runs.append(all_files(folder))
        shutil.rmtree(folder)
        time.sleep(0.5)  # so that any clock in a file has moved
    assert [name for one in runs for name in runs[0] if one.get(name) != runs[0][name]] == []


def test_the_sample_dem_matches_a_golden_slope_from_numpy(root, tmp_path):
    with rasterio.open(root / "data/jacksboro.tif") as file:
        z, place, crs = file.read(1).astype(float), file.transform, file.crs
    north = place.f + place.e * (np.arange(len(z))[:, None] + 0.5)
    zero, geod = np.zeros_like(north), pyproj.Geod(ellps="WGS84")
    across = geod.inv(zero, north, zero + place.a, north)[2]
    down = geod.inv(zero, north - place.e / 2, zero, north + place.e / 2)[2]
    z = np.pad(z, 1, "reflect", reflect_type="odd")
    by_x, by_y = z[:, 2:] - z[:, :-2], z[2:] - z[:-2]
    p = (by_x[:-2] + 2 * by_x[1:-1] + by_x[2:]) / (8 * across)
    q = (by_y[:, :-2] + 2 * by_y[:, 1:-1] + by_y[:, 2:]) / (8 * down)
    golden = write(tmp_path / "golden.tif", np.degrees(np.arctan(np.hypot(p, q))), place, crs)
    succeed("slope", root / "data/jacksboro.tif", tmp_path / "result.tif")
    assert clino.compare(tmp_path / "result.tif", golden, 0.0001)


@pytest.mark.parametrize("name", ["jacksboro.tif", "cone.tif", "esri_example.asc"])
@pytest.mark.parametrize("mode", ["TRI", "TPI", "roughness", "slope"])
def test_the_samples_match_golden_rasters_from_gdaldem(root, tmp_path, name, mode):
    dem, golden, result = root / "data" / name, tmp_path / "golden.tif", tmp_path / "result.tif"
    flags, its_flags = ["--edges=nodata", "--voids=propagate"], []
    if (name, mode) == ("jacksboro.tif", "slope"):  # gdaldem has one scale for both axes
        flags, its_flags = [*flags, "--cell-size=90"], ["-s", "108000"]
    subprocess.run(["gdaldem", mode, "-q", dem, golden, *its_flags], check=True)
    succeed(mode.lower(), dem, result, *flags)
    assert clino.compare(result, golden, 0.002)  # gdaldem sums its heights as float32


def test_reading_a_large_gz_leaves_no_file_beside_it(tmp_path):
    row = " ".join(map(str, range(2000))) + "\n"
    text = "A title\nncols 2000\nnrows 1400\nxllcorner 0\nyllcorner 0\ncellsize 9\n" + row * 1400
    dem = tmp_path / "dem.txt.gz"
    dem.write_bytes(gzip.compress(text.encode(), 0))  # GDAL indexes one of over 10 MB
    succeed("compare", dem, dem)
    succeed("stats", dem)
    with clino.open(dem) as terrain:
        assert terrain.read("elevation", (7, 0, 1, 1)) == 7
    assert list(tmp_path.iterdir()) == [dem]
