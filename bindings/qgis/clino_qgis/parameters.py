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
    "line-layer",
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
    *("radius", "directions", "flat", "time", "date"),
    *("bands", "lines", "line-field", "step", "segments", "polygons", "min-area"),
    *("bbox", "classes", "zones", "zone-field", "coverage", "report", "preview"),
}

# The command describes each option once for all jobs. These jobs take it in a narrower way.
NARROWER: dict[tuple[str, str], Option] = {
    ("curvature", "kind"): {
        "value": "total|profile|plan",
        "words": ["total", "profile", "plan"],
        "help": "In total, along the slope or across it",
    },
    ("openness", "kind"): {
        "value": "positive|negative",
        "words": ["positive", "negative"],
        "default": "positive",
        "help": "Negative is the openness of the ground turned upside down",
    },
    ("stack", "bands"): {"needed": True},
    ("shadow", "radius"): {"needed": True},
    ("sun-hours", "radius"): {"needed": True},
    ("sun-hours", "date"): {"needed": True},
}


def options_of(command: dict[str, Any]) -> list[Option]:
    return [
        {"needed": False} | option | NARROWER.get((command["name"], option["name"]), {})
        for option in command["options"]
        if option["name"] not in LEFT_OUT
    ]


def key_of(option: Option) -> str:
    return str(option["name"]).upper().replace("-", "_")


def label_of(option: Option) -> str:
    name: str = option["name"].replace("-", " ").capitalize()
    if "," in option["value"] and option["name"] != "bbox":
        name += f" ({option['value'].replace('|', ' or ')})"
    label = name + ": " + re.sub(r"\B'(\S+)'\B", r"\1", option["help"])  # less a shell's quotes
    if len(label) > 90:  # it would push the dialog's buttons out of sight; the tooltip has it all
        label = label.partition("; ")[0]
    return label + ("; one on each line" if option["repeats"] else "")


def with_its_widget(option: Option) -> QgsProcessingParameterDefinition:
    named = (key_of(option), label_of(option))
    name, value, default = option["name"], option["value"], option["default"] or None
    if name == "band":
        return QgsProcessingParameterBand(*named, None, "INPUT", optional=True)
    if name == "bbox":
        return QgsProcessingParameterExtent(*named, optional=True)
    if name == "clip":
        polygons = [QgsProcessing.SourceType.TypeVectorPolygon]
        return QgsProcessingParameterFeatureSource(*named, polygons, optional=True)
    if name == "zones":
        return QgsProcessingParameterFeatureSource(named[0], "Zones", optional=True)
    if name == "zone-field":
        return QgsProcessingParameterField(*named, None, "ZONES", optional=True)
    if name == "lines":
        lines = [QgsProcessing.SourceType.TypeVectorLine]
        return QgsProcessingParameterFeatureSource(named[0], "Lines", lines)
    if name == "line-field":
        return QgsProcessingParameterField(*named, None, "LINES", optional=True)
    if name in ("report", "segments", "polygons"):  # the label becomes the layer's name
        return QgsProcessingParameterVectorDestination(
            named[0], name.capitalize(), optional=True, createByDefault=False
        )
    if name == "preview":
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
        types = QgsProcessingParameterNumber.Type
        kind = types.Integer if value == "N" else types.Double
        return QgsProcessingParameterNumber(
            *named, kind, default and float(default), default is None
        )
    return QgsProcessingParameterString(*named, default, option["repeats"], not option["needed"])


def parameter_for(option: Option) -> QgsProcessingParameterDefinition:
    parameter = with_its_widget(option)
    parameter.setHelp(f"--{option['name']} {option['value']}: {option['help']}")
    if option["name"] not in EVERYDAY:
        parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return parameter
