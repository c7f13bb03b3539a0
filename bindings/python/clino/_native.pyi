from collections.abc import Callable, Sequence

# Options, as the command line spells them.
_Settings = Sequence[tuple[str, str]]

# The lines of cells to the left, right, top and bottom.
_Halo = tuple[int, int, int, int]

# Of an array that is part of its grid: its first column and row, and the halo that it holds too.
_Placement = tuple[int, int, _Halo] | None

# A dimension's name, and its coordinates' attributes and values.
_Axis = tuple[str, dict[str, str], Sequence[float]]

# The axes of the rows and the columns; the attributes of the variable and of its grid mapping; and
# any x of each cell along the first row and down the first column, and then the same of y.
_Labels = tuple[_Axis, _Axis, dict[str, str], dict[str, str], Sequence[Sequence[float]]]

def axis_role(axis: _Axis, /) -> str: ...
def grid_mapping_name(attributes: dict[str, str], axis: str, /) -> str: ...
def attributes_in_file(path: str, variable: str, /) -> dict[str, str]: ...

# The values that mark voids, and the lowest and highest that are valid. `bits` is 0 for floats.
def void_rules(attributes: dict[str, str], bits: int, /) -> tuple[list[float], float, float]: ...

class Grid:
    def __init__(
        self,
        width: int,
        height: int,
        planes: Sequence[str],
        labels: _Labels | None,
        settings: _Settings,
        /,
    ) -> None: ...
    @property
    def warnings(self) -> list[str]: ...
    def units_of(self, products: Sequence[str], settings: _Settings, /) -> list[str]: ...
    def reach(self, products: Sequence[str], settings: _Settings, /) -> tuple[int, int]: ...
    def halo_of(self, x_y_width_height: Sequence[int], reach: tuple[int, int], /) -> _Halo: ...

    # Ranges of columns that, side by side, make the grid with any halo that wraps round the world.
    def source_columns(self, reach: int, /) -> list[tuple[int, int]]: ...

# A report as JSON, and the columns of its zones: each a name, whether it counts, and the values.
_Answer = tuple[str, list[tuple[str, bool, list[float]]]]

class Stats:
    def __init__(
        self, grid: Grid, width: int, height: int, settings: _Settings, in_parts: bool, /
    ) -> None: ...
    def run(
        self, heights: object, mask: object, at: _Placement, progress: Callable[[float], object] | None, /
    ) -> list[int]: ...
    def finish(self, parts: Sequence[Sequence[int]], /) -> _Answer: ...

class FolderJob:
    def __init__(
        self, product: str, inputs: Sequence[str], folder: str, settings: _Settings, window: int, /
    ) -> None: ...
    def run(self) -> None: ...
    def batches(self, fewest: int, /) -> list[bytes]: ...
    def add(self, result: bytes, /) -> None: ...
    def finish(self) -> str: ...
    def close(self) -> None: ...

def run_batch(
    product: str, folder: str, settings: _Settings, batch: bytes, rank: Callable[[], int] | None, /
) -> bytes: ...

# Those that return text return a report as JSON.
def on_host(
    products: Sequence[str],
    heights: object,
    mask: object,
    out: Sequence[object],
    grid: Grid,
    at: _Placement,
    settings: _Settings,
    /,
) -> str: ...
def on_stream(
    products: Sequence[str],
    heights: object,
    out: Sequence[object],
    grid: Grid,
    at: _Placement,
    settings: _Settings,
    stream: int,
    /,
) -> None: ...

# Computes on the default stream and waits for it. Returns a DLPack capsule.
def in_new_memory(
    product: str, heights: object, grid: Grid, at: _Placement, settings: _Settings, /
) -> object: ...
def on_files(
    product: str,
    inputs: Sequence[str],
    output: str,
    settings: _Settings,
    progress: Callable[[float], object] | None,
    /,
) -> str: ...
def stats_of_files(
    inputs: Sequence[str], settings: _Settings, progress: Callable[[float], object] | None, /
) -> _Answer: ...
def with_keywords(sentence: str, /) -> str: ...
def require_effect(products: Sequence[str], settings: _Settings, /) -> None: ...
def may_stay_on_gpu(settings: _Settings, gpu: int, /) -> bool: ...
def version() -> str: ...
def gpu_count() -> int: ...
def products() -> list[tuple[str, str, list[str]]]: ...
def options() -> list[tuple[str, str, str, str, bool, list[str], str, bool]]: ...
def stop_other_threads() -> None: ...
def forget_other_threads() -> None: ...
def needs_distances(products: Sequence[str], settings: _Settings, /) -> bool: ...

# The products, and whatever their conditions and measures need.
def planes_of(products: Sequence[str], settings: _Settings, /) -> list[str]: ...
