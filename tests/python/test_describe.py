"""What `clino describe` prints, as man and each shell take it."""

import json
import os
import re
import select
import shutil
import subprocess

import pytest

from clino import _options


def needs(program):
    return shutil.which(program) or pytest.skip(f"no {program}")


@pytest.fixture
def described(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dem.tif").touch()

    def write(kind):
        (tmp_path / "_clino").write_bytes(command("describe", kind).stdout)

    return write


def typed_with_tab(shell, setup, line):
    """The line as an interactive shell completes it."""
    ours, its = os.openpty()
    with subprocess.Popen(
        shell, stdin=its, stdout=its, stderr=its, start_new_session=True
    ) as child:
        try:
            os.write(ours, f'{setup}; clino() {{ echo "<$*>"; }}; echo READY$?\n'.encode())
            read_until(ours, r"READY0")
            os.write(ours, f"clino {line}\t\n".encode())
            return read_until(ours, r"<(.*)>")[1]
        finally:
            child.kill()
            os.close(ours)
            os.close(its)


def read_until(terminal, pattern):
    text = ""
    while not (found := re.search(pattern, text)):
        assert select.select([terminal], [], [], 30)[0], text
        text += os.read(terminal, 4096).decode()
    return found


COMPLETIONS = [
    ("hill", "hillshade"),
    ("slope --uni", "slope --units"),
    ("slope --units per", "slope --units percent"),
    ("slope --units=per", "slope --units=percent"),
    ("slope --classes av", "slope --classes avalanche"),
    ("slope --type UI", "slope --type UInt16"),
    ("slope --azi", "slope --azi"),  # the hillshade's
    ("hillshade --azi", "hillshade --azimuth"),
    ("slope de", "slope dem.tif"),
    ("stats --zones de", "stats --zones dem.tif"),
    ("stats --threads de", "stats --threads de"),
    ("describe fi", "describe fish"),
]


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        (["bash", "--norc", "-i"], "source ./_clino"),
        (["zsh", "-fi"], "fpath=($PWD $fpath); autoload compinit; compinit -uD"),
        (["zsh", "-fi"], "autoload compinit; compinit -uD; source ./_clino"),
    ],
)
def test_tab_completes(described, shell, setup):
    needs(shell[0])
    described(shell[0])
    found = [typed_with_tab(shell, setup, line).removesuffix("=") for line, _ in COMPLETIONS]
    assert found == [whole for _, whole in COMPLETIONS]


def test_fish_completes(described):
    described("fish")
    for line, whole in COMPLETIONS:
        script = f"function clino; end; source ./_clino; complete -C 'clino {line}'"
        offered = subprocess.check_output([needs("fish"), "-N", "-c", script], text=True)
        words = [one.partition("\t")[0] for one in offered.splitlines()]
        assert words[:1] == ([] if line == whole else whole.split()[-1:]), line


def test_the_man_page_has_every_option_and_no_fault(described):
    described("man")
    page = subprocess.run(
        [needs("groff"), "-man", "-ww", "-Tutf8", "-P-cbou", "_clino"],
        capture_output=True,
        text=True,
    )
    assert (page.returncode, page.stderr) == (0, "")
    for keyword in _options.FILE_KEYWORDS:
        assert re.search(rf"^ +--{keyword.replace('_', '-')}\b", page.stdout, re.MULTILINE), keyword
    assert '--where "slope<10"' in page.stdout  # as a shell takes it


def test_the_json_gives_each_command_its_own_options(command):
    commands = json.loads(command("describe", "json").stdout)["commands"]
    options = {one["name"]: {each["name"]: each for each in one["options"]} for one in commands}
    assert options["slope"]["units"]["words"] == ["degrees", "percent", "radians"]
    assert options["slope"]["device"]["words"] == ["auto", "cpu", "cuda"]
    assert options["slope"]["over"]["words"] == []
    assert options["hillshade"]["azimuth"]["default"] == "315"
    assert "azimuth" not in options["slope"]
    assert "format" not in options["stats"]
