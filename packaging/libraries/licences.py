"""Gathers the licences of the libraries that the wheel and the Windows zip carry."""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Package = dict[str, Any]  # conda's record of an installed package


def packages_in(prefix: Path) -> list[Package]:
    return [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]


def copy_licences(source: Path, folder: Path) -> None:
    for path in source.rglob("*"):
        if path.is_file() and re.match(
            r"(licen[cs]e|copying|copyright)(\b|_)", path.name, re.IGNORECASE
        ):
            copy = folder / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def copy_package_licences(packages: Iterable[Package], bundled: Path) -> None:
    for package in packages:
        folder = bundled / f"{package['name']}-{package['version']}"
        folder.mkdir(parents=True, exist_ok=True)
        # SQLite and GCC's library come with no text, only with their licence's name.
        (folder / "SPDX").write_text(package["license"] + "\n")
        texts = Path(package["extracted_package_dir"]) / "info" / "licenses"
        if texts.exists():
            shutil.copytree(texts, folder, dirs_exist_ok=True)


def copy_source_licences(sources: Path, bundled: Path) -> None:
    """`sources` is the build folder of this folder's CMakeLists.txt."""
    for built in sources.glob("*-prefix"):
        name = built.name.removesuffix("-prefix")
        if name != "googletest":  # it is not shipped
            copy_licences(built / "src" / name, bundled / name)
