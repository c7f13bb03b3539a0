"""Finds the command, and offers an algorithm for each job that it describes."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import Qgis, QgsMessageLog, QgsProcessingProvider

from .algorithm import Algorithm
from .process import START_OPTIONS

SETTING = "CLINO_COMMAND"


def find_command() -> str:
    # A desktop session's PATH often lacks the folder that pipx and `pip install --user` use.
    folders = os.pathsep.join([os.environ.get("PATH", ""), str(Path.home() / ".local/bin")])
    name = ProcessingConfig.getSetting(SETTING) or "clino"
    return shutil.which(name, path=folders) or name


class Provider(QgsProcessingProvider):
    trouble = ""

    def id(self) -> str:
        return "clino"

    def name(self) -> str:
        return "clino"

    def supportsNonFileBasedOutput(self) -> bool:
        return False

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return ["gpkg", "csv", "fgb", "geojson", "shp", "xlsx"]

    def load(self) -> bool:
        ProcessingConfig.settingIcons[self.name()] = self.icon()
        label = "The clino command (clino.exe on Windows), if it is not on the PATH"
        ProcessingConfig.addSetting(
            Setting(self.name(), SETTING, label, "", valuetype=Setting.FILE)
        )
        ProcessingConfig.readSettings()
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        ProcessingConfig.removeSetting(SETTING)

    def loadAlgorithms(self) -> None:
        program = find_command()
        try:
            description = subprocess.check_output(
                [program, "describe", "json"],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=30,
                **START_OPTIONS,
            )
        except (OSError, subprocess.SubprocessError) as error:
            self.trouble = (
                f"Cannot run clino 0.3 or later ({error}). Install it, or give its path under "
                "Settings > Options > Processing > Providers > clino."
            )
            QgsMessageLog.logMessage(self.trouble, "Processing", Qgis.MessageLevel.Critical)
            return
        self.trouble = ""
        for command in json.loads(description)["commands"]:
            if command["operands"].startswith("INPUT"):
                self.addAlgorithm(Algorithm(program, command))

    def warningMessage(self) -> str:
        return self.trouble
