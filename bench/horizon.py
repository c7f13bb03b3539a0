"""The products of the horizon, from file to file, beside rvt-py, GRASS and SAGA.

Times are CPU seconds for a million cells. The peers are slow, so they get a smaller DEM, and any
that is not installed is left out.
"""

import importlib.util
import resource
import shutil
import tempfile
import time
from pathlib import Path

from harness import Contender, Table, made_dem, output_of, parser, terrain, time_once

SIDE, PEER_SIDE = 4096, 768
SUN = "--azimuth 315 --altitude 10"


def of_children(*command: str | Path) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    output_of(*command)
    return spent() - before


def of_rvt(programs: Path, radius: int) -> float | None:
    """It is given the heights in memory."""
    if not importlib.util.find_spec("rvt"):
        return None
    import rvt.vis

    heights = terrain(programs, PEER_SIDE)
    start = time.process_time()
    rvt.vis.sky_view_factor(heights, 1, svf_r_max=radius)
    return time.process_time() - start


def of_grass(grass: str | None, dem: Path, before: str, module: str) -> float | None:
    """Without the time that it takes to start and to prepare its inputs."""
    if not grass:
        return None
    start = [grass, "--tmp-project", str(dem), "--exec", "sh", "-ec"]
    ready = f"exec 2>/dev/null; r.in.gdal {dem} output=dem; g.region raster=dem; {before}"
    return of_children(*start, f"{ready}; {module}") - of_children(*start, ready)


def of_saga(dem: Path) -> float | None:
    if not shutil.which("saga_cmd"):
        return None
    flags = f"-ELEVATION {dem} -SHADE {dem}.sdat -METHOD 3 -AZIMUTH 315 -DECLINATION 10"
    return of_children("saga_cmd", "-f=s", "ta_lighting", "0", *flags.split())


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--grass", default=shutil.which("grass"))
    options = arguments.parse_args()
    programs, grass = options.programs, options.grass
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        dem, output = made_dem(programs, Path(ours), SIDE, "TILED=YES"), Path(ours) / "out.tif"
        small = made_dem(programs, Path(theirs), PEER_SIDE)
        forms = of_grass(grass, small, "true", "r.geomorphon elevation=dem forms=out search=50")
        slopes = "r.slope.aspect dem slope=slope aspect=aspect"
        day = "r.sun elevation=dem slope=slope aspect=aspect day=355 insol_time=out"
        table = Table("CPU seconds for a million cells", "clino", "peer", "its time", "faster")
        for words, peer, seconds in [
            ("sky-view --radius 10cells", "rvt-py", of_rvt(programs, 10)),
            ("sky-view --radius 100cells", "rvt-py", of_rvt(programs, 100)),
            ("landforms --radius 50cells", "GRASS `r.geomorphon`", forms),
            (f"shadow --radius 1000cells {SUN}", "SAGA", of_saga(small)),
            (
                "sun-hours --radius 1000cells --date 2027-12-21",
                "GRASS `r.sun`",
                of_grass(grass, small, slopes, day),
            ),
        ]:
            product, *flags = words.split()
            job = Contender([programs / "clino", product, dem, output, "-q", *flags], output)
            mine = time_once(job).cpu_seconds / SIDE**2 * 1e6
            against = ["", ""]
            if seconds:
                each = seconds / PEER_SIDE**2 * 1e6
                against = [f"{each:.3g}", f"{each / mine:.0f}×"]
            table.row(f"`{words}`", f"{mine:.3g}", peer, *against)


if __name__ == "__main__":
    main()
