from collections.abc import Callable, Sequence

# Options, as the command line spells them.
_Settings = Sequence[tuple[str, str]]

# The lines of cells to the left, right, top and bottom.
_Halo = tuple[int, int, int, int]

# Of an array that is part of its grid: its first column and row, and the halo that it holds too.
_Placement = tuple[int, int, _Halo] | None

class Grid:
    def __init__(
        self,
        width: int,
        height: int,
        transform: Sequence[float] | None,
        crs: str,
        unit: str,
        scale: float,
        settings: _Settings,
        /,
    ) -> None: ...
    @property
    def warnings(self) -> list[str]: ...
    def unit_of(self, product: str, settings: _Settings, /) -> str: ...
    def halo_of(self, x_y_width_height: Sequence[int], reach: tuple[int, int], /) -> _Halo: ...

    # Ranges of columns that, side by side, make the grid with any halo that wraps round the world.
    def source_columns(self, reach: int, /) -> list[tuple[int, int]]: ...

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
    product: str, heights: object, out: object, grid: Grid, at: _Placement, settings: _Settings, /
) -> str: ...
def on_stream(
    product: str,
    heights: object,
    out: object,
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
    output: str | None,
    settings: _Settings,
    progress: Callable[[float], object] | None,
    /,
) -> str: ...
def version() -> str: ...
def gpu_count() -> int: ...
def products() -> list[tuple[str, str, list[str]]]: ...
def options() -> list[tuple[str, str, str, str, bool, list[str], str]]: ...
def reach(product: str, settings: _Settings, /) -> tuple[int, int]: ...
