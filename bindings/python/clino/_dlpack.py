"""Arrays of other libraries, by DLPack. Those on a GPU stay there.

DLPack has the producer make our stream wait for its own work. CuPy's and PyTorch's arrays are
computed on that library's current stream, into its own memory, so whatever it does next comes after
us and nothing waits. For any other library, the call waits for the result.
"""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clino import _host, _native
from clino._errors import UsageError
from clino._job import Job, Placement, as_batch, result_shape

_CUDA = (2, 13)  # DLPack's device memory and managed memory
_DEFAULT_STREAM = 1  # as both DLPack and CUDA number the legacy one


class _Finished:
    """Results that are complete, so that no consumer's stream need wait for them."""

    def __init__(self, capsule: object, device: int) -> None:
        self.capsule = capsule
        self.device = device

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA[0], self.device

    def __dlpack__(self, **_: object) -> object:
        return self.capsule


def _library(array: Any) -> Any:
    """The module with the array's from_dlpack; NumPy if it has none."""
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    for kind in type(array).__mro__:
        module = sys.modules.get(kind.__module__.partition(".")[0])
        if hasattr(module, "from_dlpack"):
            return module
    return np


def _as_floats(library: Any, array: Any) -> Any:
    """Rows of float32 or float64 are read in place. Anything else is converted on the GPU."""
    name = str(array.dtype).rpartition(".")[2]
    if not name.startswith(("float", "bfloat", "int", "uint", "bool")):
        raise UsageError(f"Heights must be real numbers, not {name}.")
    wanted = library.float64 if name.endswith(("64", "int32")) else library.float32
    if library.__name__ == "torch":
        array = array.to(wanted)
        return array if array.stride(-1) == 1 and all(array.stride()) else array.contiguous()
    if library.__name__ == "cupy":
        array = array.astype(wanted, copy=False)
        in_rows = array.strides[-1] == array.itemsize and min(array.strides) > 0
        return array if in_rows else library.ascontiguousarray(array)
    return array if name in ("float32", "float64") else library.astype(array, wanted)


def _for_kernels(job: Job, library: Any, array: Any, at: Placement) -> tuple[Any, Placement]:
    """As floats, and with its other side for a halo if it wraps round the world."""
    array = _as_floats(library, array)
    if at is None and len(spans := job.grid.source_columns(job.reach[0])) > 1:
        at = (0, 0, job.grid.halo_of((0, 0, array.shape[-1], array.shape[-2]), job.reach))
        join = getattr(library, "concatenate", None) or library.concat
        array = join([array[..., begin:end] for begin, end in spans], axis=-1)
    return array, at


def gpu_of(array: Any) -> int | None:
    kind, number = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (0, 0)
    return number if kind in _CUDA else None


def _is_dense(library: Any, out: Any) -> bool:
    """Whether a kernel can write straight into a PyTorch or CuPy array."""
    if out is None or _library(out) is not library or out.dtype != library.float32:
        return False
    return bool(out.is_contiguous() if library.__name__ == "torch" else out.flags.c_contiguous)


def _on_gpu(
    job: Job, library: Any, array: Any, at: Placement, gpu: int, outs: list[Any]
) -> list[Any]:
    if not _native.may_stay_on_gpu(job.settings, gpu):
        raise UsageError(
            f"This array is on cuda:{gpu}; for another device, or check, move it to the host."
        )
    array, at = _for_kernels(job, library, array, at)

    def queue(new_array: Callable[[], Any], stream: int) -> list[Any]:
        stream = stream or _DEFAULT_STREAM
        results = [out if _is_dense(library, out) else new_array() for out in outs]
        heights, *room = (as_batch(one).__dlpack__(stream=stream) for one in (array, *results))
        job.call(at).on_stream(heights, room, at, stream)
        return results

    shape = result_shape(array.shape, at)
    if library.__name__ == "torch":
        with library.cuda.device(gpu):
            new_array = partial(library.empty, shape, dtype=library.float32, device=array.device)
            return queue(new_array, library.cuda.current_stream().cuda_stream)
    if library.__name__ == "cupy":
        with array.device:
            new_array = partial(library.empty, shape, np.float32)
            return queue(new_array, library.cuda.get_current_stream().ptr)

    def alone(product: str) -> Any:
        settings = [
            one for one in job.settings if one[0] != "classes" or product == job.products[0]
        ]
        call = _native.ArrayCall([product], job.grid, settings, False)
        heights = as_batch(array).__dlpack__(stream=_DEFAULT_STREAM)
        result = _Finished(call.in_new_memory(heights, at), gpu)
        if library is np:
            return result
        batch = library.from_dlpack(result)
        return batch if len(shape) < 4 else library.reshape(batch, shape)

    return [alone(product) for product in job.products]


def compute(job: Job, array: Any, at: Placement, outs: list[Any]) -> list[Any]:
    library = _library(array)
    if library.__name__ == "torch":
        array = array.detach()
    if (gpu := gpu_of(array)) is not None:
        return _on_gpu(job, library, array, at, gpu, outs)
    results = _host.compute(job, np.from_dlpack(array), at, outs)
    return [
        one if one is out else library.from_dlpack(one)
        for one, out in zip(results, outs, strict=True)
    ]


def for_counting(job: Job, array: Any, at: Placement) -> tuple[Any, Placement]:
    """An array on a GPU as a capsule, which is ready once the default stream is."""
    library = _library(array)
    array, at = _for_kernels(
        job, library, array.detach() if hasattr(array, "detach") else array, at
    )
    with library.cuda.device(array.device) if library.__name__ == "torch" else nullcontext():
        return array.__dlpack__(stream=_DEFAULT_STREAM), at


def on_host(array: Any) -> NDArray[Any]:
    """A copy, if it is on a GPU."""
    if isinstance(array, np.ndarray):
        return array
    if hasattr(array, "detach"):
        array = array.detach().cpu()
    return np.asarray(array.get() if _library(array).__name__ == "cupy" else array)


def as_bytes(classes: Any) -> Any:
    if isinstance(classes, np.ma.MaskedArray):
        return np.ma.masked_equal(classes.data.astype(np.uint8), 0)
    if hasattr(classes, "astype"):
        return classes.astype(np.uint8)
    return classes.to(_library(classes).uint8) if hasattr(classes, "to") else classes
