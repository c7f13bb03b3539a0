"""The grade along lines."""

from typing import Any, Unpack

from clino import _native
from clino._files import Inputs, Progress, paths_of
from clino._options import GRADE_KEYWORDS, GradeOptions, documented, settings_of
from clino._report import Report
from clino._stats import report_of
from clino._zones import spell_shapes


@documented(GRADE_KEYWORDS, "grade")
def grade(
    src: Inputs, lines: Any, *, progress: Progress | None = None, **options: Unpack[GradeOptions]
) -> Report:
    """The grade along each line and the slope across it, as `clino grade` gives them.

    `lines` is a path, anything with `__geo_interface__`, or a list of those. The report's "lines"
    have the figures, and its "rows" are the same as a flat table for pandas.
    """
    given = {"lines": lines, **options}
    labels = spell_shapes(given)
    settings = settings_of(("grade",), given, GRADE_KEYWORDS)
    return report_of(_native.grade_of_lines(paths_of(src), settings, progress), labels)
