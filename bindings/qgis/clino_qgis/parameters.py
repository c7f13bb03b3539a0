"""The QGIS parameter for each of the command's options."""

import re
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterBand,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterCrs,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorDestination,
)

Option = dict[str, Any]  # as `clino describe json` gives it

# The plugin sets these itself, or they concern a folder of outputs.
LEFT_OUT = {
    "bbox-crs",
    "clip-layer",
    "json",
    "overwrite",
    "progress",
    "quiet",
    "report-layer",
    "resume",
    "zone-layer",
    "zones-only",
}

# The rest are under "Advanced parameters".
EVERYDAY = {
    *("units", "over", "kind", "azimuth", "altitude", "exaggeration", "multidirectional", "edges"),
    *("bbox", "classes", "zones", "zone-field", "coverage", "report", "preview"),
}


def key_of(option: Option) -> str:
    return str(option["name"]).upper().replace("-", "_")


def label_of(option: Option) -> str:
    name: str = option["name"].replace("-", " ").capitalize()
    if "," in option["value"] and option["name"] != "bbox":
        name += f" ({option['value'].replace('|', ' or ')})"
    label = name + ": " + re.sub(r"\B'(\S+)'\B", r"\1", option["help"])  # less a shell's quotes
    return label + ("; one on each line" if option["repeats"] else "")


def with_its_widget(option: Option) -> QgsProcessingParameterDefinition:
    named = (key_of(option), label_of(option))
    value, default = option["value"], option["default"] or None
    match option["name"]:
        case "band":
            return QgsProcessingParameterBand(*named, None, "INPUT", optional=True)
        case "bbox":
            return QgsProcessingParameterExtent(*named, optional=True)
        case "clip":
            polygons = [QgsProcessing.TypeVectorPolygon]
            return QgsProcessingParameterFeatureSource(*named, polygons, optional=True)
        case "zones":
            return QgsProcessingParameterFeatureSource(named[0], "Zones", optional=True)
        case "zone-field":
            return QgsProcessingParameterField(*named, None, "ZONES", optional=True)
        case "report":
            return QgsProcessingParameterVectorDestination(
                named[0], "Report: a row for each zone", optional=True, createByDefault=False
            )
        case "preview":
            return QgsProcessingParameterFileDestination(
                *named, "PNG files (*.png)", optional=True, createByDefault=False
            )
    if not value:
        return QgsProcessingParameterBoolean(*named, False)
    if value == "|".join(option["words"]):
        return QgsProcessingParameterEnum(
            *named, option["words"], False, default, default is None, usesStaticStrings=True
        )
    if value == "CRS":
        return QgsProcessingParameterCrs(*named, optional=True)
    if value in ("DEGREES", "F", "STEP", "N"):
        number = QgsProcessingParameterNumber
        kind = number.Integer if value == "N" else number.Double
        return number(*named, kind, default and float(default), default is None)
    return QgsProcessingParameterString(*named, default, option["repeats"], optional=True)


def parameter_for(option: Option) -> QgsProcessingParameterDefinition:
    parameter = with_its_widget(option)
    parameter.setHelp(f"--{option['name']} {option['value']}")
    if option["name"] not in EVERYDAY:
        parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.FlagAdvanced)
    return parameter
