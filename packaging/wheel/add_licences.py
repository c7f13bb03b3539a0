"""Copies a repaired wheel to a folder, with the licence of everything that it carries.

add_licences.py WHEEL FOLDER CONDA_PREFIX SOURCES
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

# What is compiled in or copied, and so does not show as a shared library.
UNSEEN = ["ca-certificates", "cli11", "cuda-cudart-static", "libstdcxx", "nlohmann_json"]


def conda_packages(prefix: Path, libraries: Path) -> Iterator[dict[str, Any]]:
    packages = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
    owners = {file: package for package in packages for file in package["files"]}
    yield from (package for package in packages if package["name"] in UNSEEN)
    for library in libraries.iterdir():
        name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)  # less auditwheel's mark
        if not name.startswith("libnetcdf."):  # built from source
            yield owners["lib/" + name]


def copy_licences(source: Path, folder: Path) -> None:
    for path in source.rglob("*"):
        if path.is_file() and re.match(
            r"(licen[cs]e|copying|copyright)(\b|_)", path.name, re.IGNORECASE
        ):
            copy = folder / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def add_licences(unpacked: Path, prefix: Path, sources: Path) -> None:
    (information,) = unpacked.glob("*.dist-info")
    bundled = information / "licenses" / "bundled"
    for package in conda_packages(prefix, unpacked / "clino.libs"):
        folder = bundled / f"{package['name']}-{package['version']}"
        folder.mkdir(parents=True, exist_ok=True)
        # SQLite and GCC's library come with no text, only with their licence's name.
        (folder / "SPDX").write_text(package["license"] + "\n")
        texts = Path(package["extracted_package_dir"]) / "info" / "licenses"
        if texts.exists():
            shutil.copytree(texts, folder, dirs_exist_ok=True)
    for built in sources.glob("*-prefix"):
        name = built.name.removesuffix("-prefix")
        copy_licences(built / "src" / name, bundled / name)
    nanobind = distribution("nanobind")
    copy_licences(
        Path(str(nanobind.locate_file(f"nanobind-{nanobind.version}.dist-info"))),
        bundled / "nanobind",
    )
    shutil.copy(
        Path(str(nanobind.locate_file("nanobind/ext/robin_map/include/tsl/robin_map.h"))),
        bundled / "nanobind",
    )  # its licence is in its first lines


def main(wheel: Path, folder: Path, prefix: Path, sources: Path) -> None:
    tool = [sys.executable, "-m", "wheel"]
    with tempfile.TemporaryDirectory() as work:
        subprocess.run([*tool, "unpack", "--dest", work, wheel], check=True)
        (unpacked,) = Path(work).iterdir()
        add_licences(unpacked, prefix, sources)
        folder.mkdir(exist_ok=True)
        subprocess.run([*tool, "pack", "--dest-dir", folder, unpacked], check=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
