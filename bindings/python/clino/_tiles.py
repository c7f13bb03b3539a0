"""A file for each tile, on this machine or on a Dask cluster."""

import time
from pathlib import Path
from typing import Any, Unpack

from clino import _native
from clino._errors import UsageError, warn_of
from clino._files import Inputs, paths_of
from clino._options import FILE_KEYWORDS, AnyPath, FileOptions, Settings, documented, settings_of
from clino._report import Report, parsed
from clino._zones import relabel, spell_shapes

_BATCHES_PER_THREAD = 4  # so that a slow or a lost worker holds up little
_RETRIES = 3


def _folder(path: AnyPath) -> str:
    """In full, for workers have working folders of their own."""
    if "://" in str(path):
        return str(path).rstrip("/") + "/"
    return f"{Path(path).absolute()}/"


def _rank() -> int:
    """This worker's order among those on its machine."""
    from distributed import get_client, get_worker
    from distributed.comm.addressing import get_address_host

    address = get_worker().address
    host = get_address_host(address)
    beside = sorted(one for one in get_client().nthreads() if get_address_host(one) == host)
    return beside.index(address) if address in beside else 0


def _run_batch(product: str, folder: str, settings: Settings, batch: bytes) -> bytes:
    """On a worker. It reads and writes the storage itself, and returns only totals."""
    return _native.run_batch(product, folder, settings, batch, _rank)


def derive_tiles(
    product: str,
    inputs: Inputs,
    out_dir: AnyPath,
    *,
    client: Any = None,
    window: int = 8192,
    **options: Unpack[FileOptions],
) -> Report:
    """As `slope_tiles`, for the product of that name."""
    if window < 16:
        raise UsageError("window must be at least 16 cells.")
    start = time.perf_counter()
    folder = _folder(out_dir)
    options["also"] = {name: _folder(path) for name, path in options.get("also", {}).items()}
    labels = spell_shapes(options)
    settings = settings_of((product,), options, FILE_KEYWORDS)
    job = _native.FolderJob(product, paths_of(inputs), folder, settings, window)
    try:
        if client is None:
            job.run()
        else:
            _hand_out(job, client, product, folder, settings)
        report = parsed(job.finish())
    finally:
        job.close()
    relabel(report, labels)
    report["seconds"] = time.perf_counter() - start
    warn_of(report["warnings"])
    return report


def _hand_out(
    job: _native.FolderJob, client: Any, product: str, folder: str, settings: Settings
) -> None:
    from distributed import as_completed

    batches = job.batches(_BATCHES_PER_THREAD * max(1, sum(client.nthreads().values())))
    futures = [
        client.submit(_run_batch, product, folder, settings, batch, pure=False, retries=_RETRIES)
        for batch in batches
    ]
    try:
        # However often a batch has run, its totals are added once.
        for future in as_completed(futures):
            job.add(future.result())
            future.release()
    finally:
        client.cancel(futures)


@documented(FILE_KEYWORDS, "slope")
def slope_tiles(
    inputs: Inputs,
    out_dir: AnyPath,
    *,
    client: Any = None,
    window: int = 8192,
    **options: Unpack[FileOptions],
) -> Report:
    """Writes the slope of each tile to `out_dir`, without seams, and a VRT over them.

    `inputs` are files, a folder or "@list.txt". A single raster is cut into tiles of `window` cells
    each way. With a `distributed.Client`, its workers do the work; they must see the same paths.
    Raises TilesError, once the rest are done, if any tile was bad.
    """
    return derive_tiles("slope", inputs, out_dir, client=client, window=window, **options)
