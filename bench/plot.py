"""Draws the times that files.py measured: plot.py DATA.json PICTURE.png"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

LINES = {
    "gdal": ("gdaldem", "#b3541e", "-"),
    "cuda": ("clino, GPU", "#5b9a2e", "-"),
    "cpu": ("clino, CPU", "#1f62a8", "-"),
    "cp": ("cp of the input", "#777777", "--"),
}


def main() -> None:
    data = json.loads(Path(sys.argv[1]).read_text())
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    panels = figure.subplots(1, len(data["curves"]), sharey=True, squeeze=False)[0]
    for axes, (job, by_side) in zip(panels, data["curves"].items(), strict=True):
        cells = [int(side) ** 2 for side in by_side]
        for key, (label, colour, style) in LINES.items():
            if seconds := [times[key] for times in by_side.values() if key in times]:
                axes.loglog(cells, seconds, style, color=colour, marker="o", ms=4, label=label)
        axes.set_xticks(cells, [f"{side}²" for side in by_side])
        axes.minorticks_off()
        axes.yaxis.set_major_formatter("{x:g} s")
        axes.set(title=f"{job}, {data['cores']} cores", xlabel="cells")
        axes.grid(alpha=0.3)
    panels[0].legend(frameon=False)
    figure.savefig(sys.argv[2], dpi=110)


if __name__ == "__main__":
    main()
