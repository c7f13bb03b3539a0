"""Grades along lines, polygons of classes and stacks of bands, each beside the usual way."""

import os
import shlex
import sys
import time
from argparse import Namespace
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import shapely
from harness import Contender, Table, made_dem, parser, peer_settings, race, run_parts, time_once

DEFLATE = ("TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=3")
PRODUCTS = ("slope", "northness", "eastness", "tpi")
DISTANCES = ("10m", "30m", "90m")


def shell(line: str, most_runs: int | None = None) -> Contender:
    return Contender(["sh", "-ec", line], Path("out"), is_folder=True, most_runs=most_runs)


def write_trails(dem: Path, kilometres: int) -> None:
    """Winding lines of 1 km, with a vertex every 20 m."""
    with rasterio.open(dem) as file:
        west, south, east, north = file.bounds
        crs = file.crs
    random = np.random.default_rng(1)
    headings = random.uniform(0, 7, (kilometres, 1)) + random.normal(
        0, 0.3, (kilometres, 51)
    ).cumsum(1)
    steps = 20 * np.stack([np.cos(headings), np.sin(headings)], -1)
    starts = random.uniform(
        (west + 1030, south + 1030), (east - 1030, north - 1030), (kilometres, 2)
    )
    lines = shapely.linestrings(starts[:, None] + steps.cumsum(1))
    geopandas.GeoSeries(lines, crs=crs).to_file("trails.gpkg")


def grades_with_rasterio(dem: Path) -> float:
    """Returns the seconds for climbs and steepest grades alone, without starting Python.

    The DEM is read whole and interpolated by NumPy, which is many times faster than `sample`.
    """
    start = time.perf_counter()
    lines = geopandas.read_file("trails.gpkg").geometry.to_numpy()
    lengths = shapely.length(lines)
    counts = np.maximum(np.round(lengths / 10), 1).astype(int)
    points = []
    for line, length, count in zip(lines, lengths, counts, strict=True):
        vertices = shapely.get_coordinates(line)
        stations = np.r_[0, np.hypot(*np.diff(vertices, axis=0).T).cumsum()]
        wanted = np.linspace(0, length, count + 1)
        points.append([np.interp(wanted, stations, axis) for axis in vertices.T])
    with rasterio.open(dem, num_threads="all_cpus") as file:
        cells = file.read(1)
        x, y = np.array(~file.transform * tuple(np.concatenate(points, 1))) - 0.5
    column, row = x.astype(int), y.astype(int)
    upper, lower = (
        cells[k, column] + (x - column) * (cells[k, column + 1] - cells[k, column])
        for k in (row, row + 1)
    )
    rises = np.diff(upper + (y - row) * (lower - upper), append=0)
    firsts = np.r_[0, (counts + 1).cumsum()]
    rises[firsts[1:] - 1] = 0
    climbs = np.add.reduceat(np.maximum(rises, 0), firsts[:-1])
    steepest = np.maximum.reduceat(abs(rises), firsts[:-1]) * counts / lengths
    np.savetxt("peer.csv", np.c_[lengths, climbs, steepest])
    return time.perf_counter() - start


def grades(options: Namespace, folder: Path) -> None:
    os.chdir(folder)
    dem = made_dem(options.programs, Path(), 8192, *DEFLATE)
    write_trails(dem, 10_000)
    job = (
        f"{options.programs}/clino grade {dem} --lines trails.gpkg --step 10m -q --report out/g.csv"
    )
    ours = sorted(time_once(shell(job)).seconds for _ in range(3))[1]
    peer = sorted(grades_with_rasterio(dem) for _ in range(3))[1]
    climbs = np.loadtxt("out/g.csv", delimiter=",", skiprows=1, usecols=2)
    if not np.allclose(climbs, np.loadtxt("peer.csv")[:, 1], atol=0.01):
        sys.exit("The climbs differ.")
    add_row("grades of 10,000 km of lines on 8192²", ours, "rasterio and NumPy", peer)


def polygons(options: Namespace, folder: Path) -> None:
    os.chdir(folder)
    smooth = made_dem(options.programs, Path(), 4096, "TILED=YES")
    with rasterio.open(smooth) as file, rasterio.open("noisy.tif", "w", **file.profile) as noisy:
        noisy.write(file.read() + np.random.default_rng(1).normal(0, 0.15, file.shape).astype("f4"))
    settings = shlex.join([*peer_settings(options.gdal), f"PATH={options.gdal}:/usr/bin:/bin"])
    for name, dem in (("4096²", smooth), ("4096² with 15 cm of noise", "noisy.tif")):
        ours = f"{options.programs}/clino stats {dem} --classes 25,40 -q --polygons out/p.gpkg"
        peer = f"""export {settings}; cd out; gdaldem slope -q ../{dem} s.tif -compute_edges
            gdal_calc.py --quiet -A s.tif --type Byte --NoDataValue 0 --outfile c.tif \
                --calc '(A>=25)*2+(A>=40)'
            gdal_sieve.py -q -st 500 -nomask c.tif; gdal_polygonize.py -q c.tif p.gpkg"""
        found = race({"ours": shell(f"{ours} --min-area 500m2"), "peer": shell(peer, 1)}, 3)
        add_row(f"polygons of {name}", found["ours"].seconds, "GDAL's tools", found["peer"].seconds)


def stacks(options: Namespace, folder: Path) -> None:
    os.chdir(folder)
    dem = made_dem(options.programs, Path(), 4096, *DEFLATE)
    pairs = [(product, distance) for distance in DISTANCES for product in PRODUCTS]
    bands = ",".join("@".join(pair) for pair in pairs)
    clino = options.programs / "clino"
    for name, flags in (("plain", ""), ("DEFLATE", "--co COMPRESS=DEFLATE --co PREDICTOR=3")):
        separate = (
            f"{clino} {one} {dem} out/{one}{far}.tif --over {far} -q {flags}" for one, far in pairs
        )
        together = f"{clino} stack {dem} out/s.tif --bands {bands} -q {flags}"
        found = race({"ours": shell(together), "peer": shell("; ".join(separate))}, 3)
        add_row(
            f"12 bands of 4096², {name}",
            found["ours"].seconds,
            "12 runs of clino",
            found["peer"].seconds,
        )


def add_row(job: str, ours: float, peer: str, its: float) -> None:
    Table.row(job, f"{ours:.2f} s", peer, f"{its:.2f} s", f"{its / ours:.1f}×")


def main() -> None:
    Table("job", "clino", "peer", "its time", "faster")
    run_parts(parser(__doc__), grades, polygons, stacks)


if __name__ == "__main__":
    main()
