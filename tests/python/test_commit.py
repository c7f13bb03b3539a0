"""Whatever a job meets, each file is afterwards as it was or wholly new, and exit 0 means new."""

import os
import random
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import geopandas
import pytest
import shapely
from commands import Outcome, all_files, finish, run, start, succeed
from rasterio.transform import Affine
from rasters import UTM, cells_of, rough, write
from servers import Bucket, WebServer, etag_of, s3_error, s3_server

SEEDS = range(int(os.environ.get("CLINO_TEST_SEEDS", "20")))


def write_inputs(folder: Path, height: float = 1000) -> None:
    """A DEM, the same as three tiles, and zones. Each file appears at once."""
    heights = height + rough(80, 240) * height / 1000
    (folder / "tiles").mkdir(parents=True, exist_ok=True)
    write(folder / "new", heights).replace(folder / "dem.tif")
    for k in range(3):
        place = UTM @ Affine.translation(80 * k, 0)
        tile = write(folder / "new", heights[:, 80 * k :][:, :80], place)
        tile.replace(folder / f"tiles/{k}.tif")
    if not (folder / "zones.gpkg").exists():
        box = shapely.box(*(UTM @ (10, 70)), *(UTM @ (200, 10)))
        geopandas.GeoDataFrame(geometry=[box], crs="EPSG:32632").to_file(folder / "zones.gpkg")


@pytest.fixture
def site(tmp_path: Path) -> Path:
    write_inputs(tmp_path)
    return tmp_path


def refused(site: Path, line: str, words: str) -> bool:
    before = all_files(site)
    assert run(*line.split(), cwd=site).failed_with(words)
    return all_files(site) == before


@pytest.mark.parametrize(
    "line",
    [
        "slope dem.tif steep.asc --zones=zones.gpkg --report=steep.shp",
        "slope dem.tif k.dat --format=ENVI --also=hillshade=k.bin",
        "slope dem.tif k.dat --format=ENVI --report=k.tab",
        "slope dem.tif k.bil --also=tri=k.asc",
        "slope dem.tif o.tif --also=tri=o.tif.ovr",
        "slope dem.tif o.tif --co=TFW=YES --report=o.tfw",
        "slope tiles out/ --format=AAIGrid --report=out/1.shp",
        "slope tiles out/ --format=ENVI --report=out/1.dat",
    ],
)
def test_outputs_that_need_one_file_are_refused(site: Path, line: str) -> None:
    before = all_files(site)
    outcome = run(*line.split(), "--overwrite", cwd=site)
    assert outcome.status != 0 and ("both need" in outcome.err or "two outputs" in outcome.err)
    assert all_files(site) == before


def test_another_datasets_side_file_is_not_written_over_or_removed(site: Path) -> None:
    geopandas.read_file(site / "zones.gpkg").to_crs(4326).to_file(site / "z.shp")
    assert refused(site, "slope dem.tif z.asc --overwrite", "which z.shp may need")
    theirs = (site / "z.prj").read_bytes()
    for _ in range(2):
        succeed("slope", "dem.tif", "z.tif", "--overwrite", cwd=site)
    assert (site / "z.prj").read_bytes() == theirs

    succeed("slope", "dem.tif", "k.dat", "--format=ENVI", cwd=site)
    succeed("slope", "dem.tif", "k.dat", "--format=ENVI", "--overwrite", cwd=site)
    assert refused(site, "tri dem.tif k.bin --format=ENVI --overwrite", "which k.dat may need")
    assert refused(site, "stats dem.tif --report=k.tab --overwrite", "k.dat")


def test_the_files_of_a_crs_and_of_a_gml_are_inputs(site: Path) -> None:
    zones = geopandas.read_file(site / "zones.gpkg")
    zones.to_file(site / "z.gml")
    (site / "crs.prj").write_text(zones.crs.to_wkt())
    for line in (
        "slope dem.tif crs.asc --crs=crs.prj",
        "slope dem.tif crs.prj --format=GTiff --crs=crs.prj",
        "slope dem.tif z.xsd --zones=z.gml",
        "slope dem.tif o.tif --report=z.xsd --clip=z.gml",
    ):
        assert refused(site, f"{line} --overwrite", "a file of the input")


def test_a_side_file_that_is_cut_short_fails_the_job(site: Path) -> None:
    words = ["hillshade", "dem.tif", "o.png", "--overwrite", "--bbox=500000,5099980,500020,5100000"]
    succeed(*words, cwd=site)
    before = all_files(site)
    for limit in range(200, 6000, 200):
        if run(*words, cwd=site, largest_file=limit).status == 0:
            assert limit > len(before["o.png.aux.xml"])
        assert all_files(site) == before


def test_a_signal_ends_a_job_whose_pipe_is_full(site: Path) -> None:
    write(site / "dem.tif", rough(600, 600))
    words = ["clino", "slope", "dem.tif", "/vsistdout/", "--report=r.csv"]
    with subprocess.Popen(words, cwd=site, stdout=subprocess.PIPE) as job:
        assert job.stdout and job.stdout.read(2) == b"II"
        job.terminate()
        assert job.wait(2) == -signal.SIGTERM
    assert not (site / "r.csv").exists()


@pytest.mark.parametrize(
    "name", ["r.csv", "r.json", "r.geojson", "r.shp", "p.png", "out/slope.vrt"]
)
def test_resume_replaces_no_file_that_is_not_clinos(site: Path, name: str) -> None:
    flag = {"r": [f"--report={name}"], "p": [f"--preview={name}"], "o": []}[name[0]]
    line = " ".join(["slope tiles out/ --resume", *flag])
    for _ in range(2):
        succeed(*line.split(), cwd=site)
    if name.endswith(("shp", "geojson")):
        geopandas.read_file(site / "zones.gpkg").to_file(site / name)
    elif name == "p.png":
        succeed("hillshade", "dem.tif", name, "--overwrite", cwd=site)
    else:
        (site / name).write_text('{"theirs": 1}')
    assert refused(site, line, "already exists")


def test_resume_replaces_no_tile_that_is_not_clinos(site: Path) -> None:
    (site / "out").mkdir()
    (site / "out/1.tif").write_text("Notes, under a misleading name.")
    assert run("slope", "tiles", "out/", "--resume", cwd=site).failed_with("1.tif already exists")
    assert (site / "out/1.tif").read_text().startswith("Notes")


@pytest.mark.parametrize("flags", [["--classes=1"], ["--format=AAIGrid"], ["--format=ENVI"]])
def test_resume_ends_as_a_fresh_run_does(site: Path, flags: list[str]) -> None:
    def same_as_fresh(*more: str) -> Any:
        words = ["slope", "tiles", "out/", *flags, *more, "--json"]
        report = run(*words, "--resume", cwd=site).report()
        resumed = all_files(site / "out")
        (site / "out").rename(site / "resumed")
        succeed(*words, cwd=site)
        fresh = all_files(site / "out")
        shutil.rmtree(site / "out")
        (site / "resumed").rename(site / "out")
        assert resumed == fresh
        return report

    same_as_fresh()
    assert same_as_fresh()["tiles"]["kept"] == 3
    for side in sorted((site / "out").glob("1.*")):
        side.unlink()
        assert same_as_fresh()["tiles"]["written"] == 1, side
    assert "2." in same_as_fresh("--bbox=500000,5099200,501500,5100000")["warnings"][0]
    same_as_fresh()
    (site / "tiles/0.tif").unlink()
    same_as_fresh()


def test_tiles_of_one_name_are_told_apart_by_their_folders(site: Path) -> None:
    for k, folder in enumerate(["west/data", "middle/data"]):
        (site / "download" / folder).mkdir(parents=True)
        shutil.copy(site / f"tiles/{k}.tif", site / "download" / folder / "dem.tif")
    succeed("slope", "download", "tiles/2.tif", "out/", cwd=site)
    succeed("slope", "tiles", "plain/", cwd=site)
    names = ["west_dem.tif", "middle_dem.tif", "2.tif"]
    assert set(all_files(site / "out")) == {*names, "slope.vrt"}
    for k, name in enumerate(names):
        assert (cells_of(site / "out" / name) == cells_of(site / f"plain/{k}.tif")).all()


def test_a_failed_run_leaves_no_vrt_over_tiles_of_two_jobs(site: Path) -> None:
    succeed("slope", "tiles", "out/", cwd=site)
    tile = (site / "tiles/2.tif").read_bytes()
    (site / "tiles/2.tif").write_bytes(tile[:-1000])
    outcome = run("slope", "tiles", "out/", "--resume", "--units=percent", cwd=site)
    assert outcome.failed_with("earlier run")
    assert set(all_files(site / "out")) == {"0.tif", "1.tif", "2.tif"}
    (site / "tiles/2.tif").unlink()
    succeed("slope", "tiles", "out/", "--resume", "--units=percent", cwd=site)
    assert set(all_files(site / "out")) == {"0.tif", "1.tif", "slope.vrt"}


@pytest.mark.parametrize("flags", ["--overwrite", "--overwrite --resume"])
@pytest.mark.parametrize("is_damaged", [False, True])
def test_no_vrt_stays_over_the_tiles_of_another_product(site: Path, flags, is_damaged) -> None:
    succeed("slope", "tiles", "out/", cwd=site)
    succeed("tri", "dem.tif", "out/", cwd=site)
    assert run("sky-view", "tiles", "out/", "--resume", cwd=site).status == 1
    assert (site / "out/slope.vrt").exists()
    if is_damaged:
        (site / "tiles/2.tif").write_bytes((site / "tiles/2.tif").read_bytes()[:-1000])
    assert run("sky-view", "tiles", "out/", *flags.split(), cwd=site).status == is_damaged
    left = {path.stem for path in site.glob("out/*.vrt")}
    assert left == ({"tri"} if is_damaged else {"tri", "sky-view"})


def test_the_tiles_of_another_job_in_the_folder_stay(site: Path) -> None:
    succeed("slope", "tiles", "out/", cwd=site)
    shutil.copy(site / "dem.tif", site / "out/theirs.tif")
    for flag in "--resume", "--resume", "--overwrite":
        assert "0.tif, 1.tif, 2.tif" in succeed("slope", "dem.tif", "out/", flag, cwd=site).err
    assert len(all_files(site / "out")) == 6


@pytest.fixture(scope="module")
def s3() -> Iterator[Any]:
    with s3_server() as server:
        yield server


@dataclass
class Job:
    words: list[str]  # "{in}" and "{out}" stand for folders
    to_a_folder: bool


def random_job(chance: random.Random) -> Job:
    kind = chance.choice(["file", "file", "folder", "folder", "stats", "gdaldem"])
    ending, driver = chance.choice([("tif", "GTiff"), ("tif", "COG"), ("asc", "AAIGrid")])
    if kind == "gdaldem":
        return Job(
            ["gdaldem", "slope", "{in}/dem.tif", f"{{out}}/o.{ending}", "-of", driver], False
        )
    tiles = [f"{{in}}/tiles/{k}.tif" for k in range(3)]
    words = {
        "file": ["slope", "{in}/dem.tif", f"{{out}}/o.{ending}", f"--format={driver}"],
        "folder": ["slope", *tiles, "{out}/slope/", f"--format={driver}"],
        "stats": ["stats", *tiles],
    }[kind]
    words += [chance.choice(["--overwrite", "--resume"]) if kind == "folder" else "--overwrite"]
    if kind != "stats" and chance.random() < 0.5:
        words.append("--also=tri={out}/tri" + ("/" if kind == "folder" else f".{ending}"))
    if kind == "stats" or chance.random() < 0.7:
        report = chance.choice(["csv", "geojson", "shp", "kml", "gml"])
        words += ["--zones={zones}", f"--report={{out}}/r.{report}"]
    if chance.random() < 0.2:
        words.append("--preview={out}/p.png")
    return Job(words, kind == "folder")


class Trial:
    """One job, from a web server to a disk or a bucket. A fault may strike at any request."""

    def __init__(self, folder: Path, web: WebServer, bucket: Bucket | None, job: Job) -> None:
        self.out, self.bucket, self.steps, self.lock = folder / "out", bucket, 0, threading.Lock()
        self.strike: Any = lambda _: None
        places = {"in": web.url, "out": bucket.url if bucket else self.out}
        self.words = [word.format(**places, zones=folder / "in/zones.gpkg") for word in job.words]
        self.words += bucket.flags() if bucket else ["--config", "GDAL_HTTP_RETRY_DELAY=0.002"]
        self.web = web
        self.out.mkdir()

    def step(self, *_: object) -> Any:
        with self.lock:
            self.steps += 1
            return self.strike(self.steps)

    def run(self, largest_file: int | None = None) -> Outcome:
        self.steps, self.web.fault = 0, self.step
        if self.bucket:
            self.bucket.server.fault = self.step
        with self.lock:
            self.process = start(*self.words, largest_file=largest_file)
        outcome = finish(self.process)
        if self.bucket:
            time.sleep(0.05)  # the server may still be storing what came before the job ended
            self.bucket.server.fault = lambda *_: None
        return outcome

    def files(self) -> Any:
        return self.bucket.files() if self.bucket else all_files(self.out)

    def restore(self, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            if self.bucket:
                self.bucket.server.client.put_object(Bucket=self.bucket.name, Key=name, Body=data)
            else:
                (self.out / name).write_bytes(data)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_fault_at_a_random_step_of_a_random_job(
    tmp_path: Path, s3: Any, seed: int
) -> None:
    chance = random.Random(seed)
    job, fault = random_job(chance), ["full disk", "signal", "refusal", "change"][seed % 4]
    with WebServer(tmp_path / "in") as web:
        web.validators = etag_of
        trial = Trial(tmp_path, web, Bucket(s3) if chance.random() < 0.4 else None, job)

        # The outputs for three states of the input: an old one, the present one, and a later one.
        states = {}
        for height in 500, 2000, 1000:
            write_inputs(tmp_path / "in", height)
            assert trial.run().status == 0
            states[height] = trial.files()
        old, new, later = states[500], states[1000], states[2000]
        trial.restore(old)

        # Half of the strikes fall in the last steps, where the files are moved.
        at = trial.steps - chance.randrange(chance.choice([min(12, trial.steps), trial.steps]))
        number = chance.choice([signal.SIGINT, signal.SIGTERM])
        answer = chance.choice([s3_error(403, "AccessDenied"), s3_error(500, "InternalError")])
        last = at + chance.choice([0, 0, 5])
        trial.strike = {
            "full disk": lambda _: None,
            "signal": lambda step: step == at and trial.process.send_signal(number),
            "refusal": lambda step: answer if at <= step <= last else None,
            "change": lambda step: step == at and write_inputs(tmp_path / "in", 2000),
        }[fault]
        strike = trial.strike
        trial.strike = lambda step: strike(step) or None
        largest = max(map(len, new.values()))
        outcome = trial.run(chance.randrange(1, largest + 2) if fault == "full disk" else None)
        found = trial.files()

    story = f"{fault} at step {at} of {trial.words}: {outcome.err}"
    wholes = [new, later] if fault == "change" else [new]
    if outcome.status == 0:
        assert found in wholes, story
    elif job.to_a_folder or "could not be put back" in outcome.err:
        # Tiles appear one by one, and the old VRTs go when the first does.
        assert all(name.endswith(".vrt") for name in old.keys() - found.keys()), story
        for name, data in found.items():
            assert data in [state.get(name) for state in (old, *wholes)], f"{name}; {story}"
    else:
        assert found == old, story
