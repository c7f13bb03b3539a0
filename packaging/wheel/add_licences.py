"""Copies a repaired wheel to a folder, with the licence of everything that it carries.

add_licences.py WHEEL FOLDER CONDA_PREFIX SOURCES
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from licences import (
    Package,
    copy_licences,
    copy_package_licences,
    copy_source_licences,
    packages_in,
)

# What is compiled in or copied, and so does not show as a shared library.
UNSEEN = ["ca-certificates", "cli11", "cuda-cudart-static", "libstdcxx", "nlohmann_json"]


def conda_packages(prefix: Path, libraries: Path) -> Iterator[Package]:
    packages = packages_in(prefix)
    owners = {file: package for package in packages for file in package["files"]}
    yield from (package for package in packages if package["name"] in UNSEEN)
    for library in libraries.iterdir():
        name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)  # less auditwheel's mark
        if not name.startswith("libnetcdf."):  # built from source
            yield owners["lib/" + name]


def add_licences(unpacked: Path, prefix: Path, sources: Path) -> None:
    (information,) = unpacked.glob("*.dist-info")
    bundled = information / "licenses" / "bundled"
    copy_package_licences(conda_packages(prefix, unpacked / "clino.libs"), bundled)
    copy_source_licences(sources, bundled)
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
