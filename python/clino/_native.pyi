from collections.abc import Callable, Sequence

# Options, as the command line spells them.
_Settings = Sequence[tuple[str, str]]

# A block's first column and row in its grid, and whether the array has one more line to its left,
# right, top and bottom. None for an array that is its whole grid.
_Placement = tuple[int, int, tuple[bool, bool, bool, bool]] | None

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
    def wrap_columns(self) -> int: ...
    @property
    def warnings(self) -> list[str]: ...
    def unit_of(self, product: str, settings: _Settings, /) -> str: ...

class FolderJob:
    def __init__(
        self, product: str, inputs: Sequence[str], folder: str, settings: _Settings, window: int, /
    ) -> None: ...
    def run(self) -> None: ...
    def shares(self, fewest: int, /) -> list[bytes]: ...
    def add(self, outcome: bytes, /) -> None: ...
    def finish(self) -> str: ...
    def close(self) -> None: ...

def run_share(
    product: str, folder: str, settings: _Settings, share: bytes, /, warning: str = ""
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
