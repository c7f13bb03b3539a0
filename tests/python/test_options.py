"""The type stubs and the docstrings, against the engine's table of options."""

import typing

import pytest

import clino
from clino import _options


@pytest.mark.parametrize(
    ("stub", "keywords"),
    [
        (_options.FileOptions, _options.FILE_KEYWORDS.keys()),
        (_options.GradeOptions, _options.GRADE_KEYWORDS.keys() - {"lines"}),
        (_options.ArrayOptions, _options.ARRAY_KEYWORDS.keys() - {"cell_size"}),
    ],
)
def test_the_stubs_have_every_option_and_choice(stub, keywords):
    hints = typing.get_type_hints(stub)
    assert hints.keys() == keywords
    for keyword, hint in hints.items():
        value = _options.GRADE_KEYWORDS[keyword].value
        if "|" in value and keyword not in ("classes", "device", "over", "src_nodata"):
            assert all(repr(choice) in str(hint) for choice in value.split("|")), keyword


def test_docstrings_list_each_functions_own_keywords():
    assert "azimuth (DEGREES): The sun's direction" in clino.hillshade.__doc__
    assert "Default: 315." in clino.hillshade_file.__doc__
    assert "azimuth" not in clino.slope.__doc__
    assert "zones (FILE)" in clino.stats.__doc__
    assert "precision" in clino.slope_tiles.__doc__
    assert "precision" not in clino.stats.__doc__
