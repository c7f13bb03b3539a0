"""One of the command's jobs, as a Processing algorithm."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from qgis.core import (
    NULL,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
)

from .layers import crs_text, file_of, id_field, overrides_of, saved
from .parameters import Option, key_of, options_of, parameter_for
from .running import run
from .styles import Styler

Values = dict[str, Any]

STATISTICS = {
    "count": "Cells",
    "min": "Minimum",
    "max": "Maximum",
    "mean": "Mean",
    "stddev": "Standard deviation",
}
NAMES = {"stats": "Slope statistics", "tpi": "TPI", "tri": "TRI"}


class Algorithm(QgsProcessingAlgorithm):
    def __init__(self, program: str, command: dict[str, Any]) -> None:
        super().__init__()
        self.program = program
        self.command = command
        self.options = options_of(command)
        self.writes_raster = command["operands"].endswith("OUTPUT")
        self.statistics = {} if command["name"] in ("grade", "stack") else STATISTICS

    def createInstance(self) -> Algorithm:
        return Algorithm(self.program, self.command)

    def name(self) -> str:
        return str(self.command["name"])

    def displayName(self) -> str:
        return NAMES.get(self.name(), self.name().replace("-", " ").capitalize())

    def tags(self) -> list[str]:
        return ["dem", "terrain", "elevation", "zonal", "statistics"]

    def shortHelpString(self) -> str:
        return (
            f"{self.command['summary']}.\n"
            "Distances and units come from the DEM's CRS, so degrees and feet need no scale.\n"
            f"Each parameter is an option of <b>clino {self.name()}</b>."
        )

    def initAlgorithm(self, _configuration: Values | None = None) -> None:
        self.addParameter(QgsProcessingParameterRasterLayer("INPUT", "DEM"))
        if self.writes_raster:
            self.addParameter(QgsProcessingParameterRasterDestination("OUTPUT", self.displayName()))
        for option in self.options:
            self.addParameter(parameter_for(option))
        if not self.writes_raster:
            self.parameterDefinition("REPORT").setCreateByDefault(True)
        for name, label in self.statistics.items():
            self.addOutput(QgsProcessingOutputNumber(name.upper(), label))
        self.addOutput(QgsProcessingOutputString("JSON", "All of the results, as JSON"))

    def prepareAlgorithm(
        self, values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        """Reads the layers, which only the main thread may do."""
        dem = self.parameterAsRasterLayer(values, "INPUT", context)
        if dem is None:
            raise QgsProcessingException(self.invalidRasterError(values, "INPUT"))
        if dem.providerType() != "gdal":
            raise QgsProcessingException(f"{dem.name()} is no file; export it as a GeoTIFF first.")
        self.dem = dem.source()
        self.dem_crs = dem.crs()
        self.unless_given = overrides_of(
            dem,
            self.parameterAsInt(values, "BAND", context) or 1,
            values.get("SRC_NODATA") not in (None, NULL, ""),
        )
        self.features = {}
        self.feature_files = []
        for key in ("CLIP", "ZONES", "LINES"):
            if not values.get(key):
                continue
            self.features[key] = self.parameterAsSource(values, key, context)
            if self.features[key] is None:
                raise QgsProcessingException(self.invalidSourceError(values, key))
            whole = values[key]
            if isinstance(whole, QgsProcessingFeatureSourceDefinition):
                whole = whole.source
            if layer := self.parameterAsVectorLayer({key: whole}, key, context):
                self.feature_files.append(file_of(layer))
        if "ZONES" in self.features:
            self.unless_given["zone-field"] = id_field(self.features["ZONES"])
        if "LINES" in self.features and self.features["LINES"].fields().lookupField("name") < 0:
            self.unless_given["line-field"] = id_field(self.features["LINES"])
        return True

    def destinations(self, values: Values, context: QgsProcessingContext) -> dict[str, str]:
        paths = {}
        for parameter in self.destinationParameterDefinitions():
            key = parameter.name()
            read = self.parameterAsFileOutput if key == "PREVIEW" else self.parameterAsOutputLayer
            if path := read(values, key, context):
                paths[key] = path
                # The command sees only copies of these, so it cannot guard them.
                if Path(path).exists() and any(
                    file.exists() and file.samefile(path) for file in self.feature_files
                ):
                    raise QgsProcessingException(f"{path} is an input; choose another file.")
        return paths

    def texts_of(self, option: Option, values: Values, context: QgsProcessingContext) -> list[str]:
        """The option's values, as the command takes them."""
        key = key_of(option)
        given = (values, key, context)
        parameter = self.parameterDefinition(key)
        if parameter.isDestination() or values.get(key) in (None, NULL, ""):
            return []
        kind = parameter.type()
        if kind == "source":
            return [saved(self.features[key], context)]
        if kind == "boolean":
            return ["true"] if self.parameterAsBoolean(*given) else []
        if kind == "crs":
            crs = self.parameterAsCrs(*given)
            return [crs_text(crs)] if crs.isValid() else []
        if kind == "extent":
            box = self.parameterAsExtent(*given)
            sides = (box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum())
            return [",".join(map(repr, sides))]
        if kind == "band":
            return [str(band)] if (band := self.parameterAsInt(*given)) > 0 else []
        if kind == "number":
            return [repr(self.parameterAsDouble(*given)).removesuffix(".0")]
        if kind == "field":
            return [self.parameterAsString(*given)]
        return [
            line.strip() for line in self.parameterAsString(*given).splitlines() if line.strip()
        ]

    def option_words(self, values: Values, context: QgsProcessingContext) -> list[str]:
        flags = []
        for option in self.options:
            name = option["name"]
            texts = self.texts_of(option, values, context)
            if not texts and name in self.unless_given:
                texts = [self.unless_given[name]]
            # Even at its default, an option that is named may not go with another.
            for text in texts if texts != [option["default"]] else []:
                flags.append(f"--{name}={text}" if option["value"] else f"--{name}")
            if name == "bbox" and texts:
                crs = self.parameterAsExtentCrs(values, "BBOX", context)
                if crs.isValid() and crs != self.dem_crs:
                    flags.append(f"--bbox-crs={crs_text(crs)}")
        return flags

    def processAlgorithm(
        self, values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        paths = self.destinations(values, context)
        words = [self.program, self.name(), self.dem]
        words += [
            path if key == "OUTPUT" else f"--{key.lower()}={path}" for key, path in paths.items()
        ]
        words += self.option_words(values, context)
        if paths:
            words.append("--overwrite")  # as everywhere in Processing; the dialog has asked
        report = run(words, feedback)

        statistics = report.get("statistics", {})
        output = paths.get("OUTPUT", "")
        if context.willLoadLayerOnCompletion(output) and statistics.get("count"):
            styler = Styler(self.name(), report)
            context.layerToLoadOnCompletionDetails(output).setPostProcessor(styler)
        numbers = {name.upper(): statistics[name] for name in self.statistics}
        return paths | numbers | {"JSON": json.dumps(report)}
