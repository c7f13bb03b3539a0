"""Copies in the DLLs that an installed clino needs, and the licence of everything that it carries.

add_libraries.py INSTALLED WORK, where WORK is the build folder of scripts/windows.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from licences import copy_package_licences, copy_source_licences, packages_in

# What is compiled in, and so does not show as a DLL.
UNSEEN = [
    "cli11",
    "nlohmann_json",
    "libstdcxx-devel_win-64",
    "mingw-w64-ucrt-x86_64-crt-git",
    "mingw-w64-ucrt-x86_64-winpthreads-git",
]


def imports_of(binary: Path) -> list[str]:
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", binary], text=True)
    return [name.lower() for name in re.findall(r"DLL Name: (\S+)", headers)]


def add_libraries(programs: Path, folders: list[Path]) -> set[str]:
    """Returns the names of the copies. A DLL that no folder has is taken to be Windows' own."""
    available = {
        path.name.lower(): path
        for folder in folders
        for path in folder.glob("*.dll")
        if not path.name.startswith("api-ms-")  # Windows has had these since version 10
    }
    copied = set()
    binaries = [*programs.glob("*.exe"), *programs.glob("*.dll")]
    while binaries:
        for name in imports_of(binaries.pop()):
            if library := available.pop(name, None):
                shutil.copyfile(library, programs / library.name)
                copied.add(library.name)
                binaries.append(library)
    return copied


def main(installed: Path, work: Path) -> None:
    copied = add_libraries(
        installed / "bin", [work / "libraries" / "bin", work / "prebuilt" / "Library" / "bin"]
    )
    carried = [
        package
        for package in packages_in(work / "prebuilt")
        if any(f"Library/bin/{name}" in package["files"] for name in copied)
    ]
    for prefix in ("tools", "headers"):
        carried += [one for one in packages_in(work / prefix) if one["name"] in UNSEEN]
    copy_package_licences(carried, installed / "licences")
    copy_source_licences(work / "sources", installed / "licences")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
