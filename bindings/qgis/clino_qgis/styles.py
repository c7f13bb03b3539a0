"""Colours a result when QGIS loads it."""

from typing import Any

from qgis.core import (
    QgsColorRampShader,
    QgsPalettedRasterRenderer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsRasterShader,
    QgsSingleBandPseudoColorRenderer,
)
from qgis.PyQt.QtGui import QColor

RISING = ["#fcfdbf", "#fe9f6d", "#de4968", "#8c2981", "#3b0f70"]
AROUND_ZERO = ["#1e4696", "#78a5d7", "#f6f6f4", "#e88c69", "#a01928"]
COMPASS = ["#e2d9e2", "#6276ba", "#2f1436", "#b25652", "#e2d9e2"]
GREYS = ["#000000", "#ffffff"]


def ramp_for(product: str, statistics: dict[str, float]) -> tuple[float, float, list[str]]:
    """The values at the ends, and the colours. A few extreme cells must not flatten the rest."""
    mean, stddev, most = statistics["mean"], statistics["stddev"], statistics["max"]
    if product == "aspect":
        return 0, 360, COMPASS
    if product == "hillshade":
        return 1, 255, GREYS
    if product == "shadow":
        return 0, 1, GREYS
    if product == "sky-view":
        return max(0, min(mean - 3 * stddev, 0.99)), 1, GREYS
    if product == "openness":
        spread = max(2.5 * stddev, 1)
        return mean - spread, mean + spread, GREYS
    if product == "sun-hours":
        return max(0, min(mean - 3 * stddev, most - 1)), most or 1, RISING[::-1]
    if product in ("curvature", "tpi", "northness", "eastness"):
        end = 2.5 * stddev or 1
        return -end, end, AROUND_ZERO
    return 0, min(most, mean + 3 * stddev) or 1, RISING


def use_ramp(layer: QgsRasterLayer, low: float, high: float, colours: list[str]) -> None:
    low, high = float(f"{low:.3g}"), float(f"{high:.3g}")  # for the legend
    step = (high - low) / (len(colours) - 1)
    stops = [(low + k * step, QColor(name)) for k, name in enumerate(colours)]
    ramp = QgsColorRampShader(low, high)
    ramp.setColorRampItemList(
        [QgsColorRampShader.ColorRampItem(at, colour, f"{at:.3g}") for at, colour in stops]
    )
    ramp.setSourceColorRamp(ramp.createColorRamp())
    shader = QgsRasterShader(low, high)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(low)
    renderer.setClassificationMax(high)
    layer.setRenderer(renderer)


def trim_palette(layer: QgsRasterLayer, classes: int) -> None:
    """A GeoTIFF's palette always has 256 colours, and the legend would list them all."""
    if layer.renderer().type() == "paletted":
        used = [one for one in layer.renderer().classes() if 1 <= one.value <= classes]
        layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, used))


class Styler(QgsProcessingLayerPostProcessorInterface):
    # QGIS holds only the C++ half of each, and calls it after the algorithm has gone.
    waiting: set["Styler"] = set()

    def __init__(self, product: str, report: dict[str, Any]) -> None:
        super().__init__()
        self.product = product
        self.report = report
        Styler.waiting.add(self)

    def postProcessLayer(
        self,
        layer: QgsRasterLayer,
        _context: QgsProcessingContext,
        _feedback: QgsProcessingFeedback,
    ) -> None:
        if classes := self.report.get("classes"):  # they bring their own colours
            trim_palette(layer, len(classes))
        else:
            use_ramp(layer, *ramp_for(self.product, self.report["statistics"]))
        Styler.waiting.discard(self)
