"""Jobs on files."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Unpack

from clino import _native
from clino._errors import UsageError, warn_of
from clino._options import (
    FILE_KEYWORDS,
    STACK_KEYWORDS,
    AnyPath,
    FileOptions,
    documented,
    settings_of,
)
from clino._report import Report, parsed
from clino._zones import relabel, spell_shapes

Inputs = AnyPath | Iterable[AnyPath]
Progress = Callable[[float], object]


def paths_of(src: Inputs) -> list[str]:
    is_one = isinstance(src, str | os.PathLike | Mapping) or not isinstance(src, Iterable)
    paths: list[object] = [src] if is_one else list(src)  # type: ignore[arg-type]
    texts = [os.fspath(path) for path in paths if isinstance(path, str | os.PathLike)]
    if len(texts) < len(paths):
        other = next(one for one in paths if not isinstance(one, str | os.PathLike))
        raise UsageError(f"This takes a path or a list of paths, not a {type(other).__name__}.")
    return texts


def _write(
    job: str, src: Inputs, dst: AnyPath, progress: Progress | None, options: dict[str, object]
) -> Report:
    labels = spell_shapes(options)
    settings = settings_of((job,), options, STACK_KEYWORDS)
    report = parsed(_native.on_files(job, paths_of(src), os.fspath(dst), settings, progress))
    relabel(report, labels)
    warn_of(report["warnings"])
    return report


def derive_file(
    product: str,
    src: Inputs,
    dst: AnyPath,
    *,
    progress: Progress | None = None,
    **options: Unpack[FileOptions],
) -> Report:
    """As `slope_file`, for the product of that name."""
    return _write(product, src, dst, progress, dict(options))


@documented(STACK_KEYWORDS, "stack")
def stack_file(
    src: Inputs,
    dst: AnyPath,
    bands: str | Sequence[str],
    *,
    progress: Progress | None = None,
    **options: Unpack[FileOptions],
) -> Report:
    """Writes one file with each of `bands`, such as "slope@30m", as `clino stack` does."""
    return _write("stack", src, dst, progress, {"bands": bands, **options})


@documented(FILE_KEYWORDS, "slope")
def slope_file(
    src: Inputs, dst: AnyPath, *, progress: Progress | None = None, **options: Unpack[FileOptions]
) -> Report:
    """Writes the slope of a DEM, whole or not at all, as `clino slope` does.

    `progress` is told the fraction done, and cancels the job if it returns False.
    """
    return derive_file("slope", src, dst, progress=progress, **options)


def file_function(product: str, summary: str) -> Callable[..., Report]:
    def function(
        src: Inputs,
        dst: AnyPath,
        *,
        progress: Progress | None = None,
        **options: Unpack[FileOptions],
    ) -> Report:
        return derive_file(product, src, dst, progress=progress, **options)

    function.__name__ = function.__qualname__ = f"{product}_file".replace("-", "_")
    function.__module__ = "clino"
    function.__doc__ = f"{summary}. Called as `slope_file` is."
    return documented(FILE_KEYWORDS, product)(function)
