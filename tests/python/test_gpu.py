import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clino

SLOW_COPY = """
extern "C" __global__ void slow_copy(const float* from, float* to, int count) {
  for (long long start = clock64(); clock64() - start < 300000000;) {}
  for (int k = threadIdx.x; k < count; k += blockDim.x) to[k] = from[k];
}"""


@pytest.mark.parametrize("dtype", ["float32", "float64", "int16", "int64"])
def test_each_kind_stays_on_the_gpu_with_the_cpus_bits(gpu_library, terrain, dtype):
    cupy, torch = gpu_library("cupy"), gpu_library("torch")
    heights = (terrain if "float" in dtype else np.nan_to_num(terrain, nan=1500)).astype(dtype)
    for view in (lambda a: a, lambda a: a.T, lambda a: a[5:, 3:200], lambda a: a[::2, ::3]):
        expected = clino.slope(view(heights), 3)
        result = clino.slope(view(cupy.asarray(heights)), 3)
        assert_array_equal(result.get(), expected)
        result = clino.slope(view(torch.from_numpy(heights).cuda()), 3)
        assert result.is_cuda
        assert_array_equal(result.cpu(), expected)
        assert_array_equal(clino.slope(view(heights), 3, device="cuda"), expected)
    assert_array_equal(clino.slope(cupy.asarray(heights)[::-1]).get(), clino.slope(heights[::-1]))
    assert isinstance(clino.slope(torch.from_numpy(heights)), torch.Tensor)


@pytest.mark.parametrize("product", ["slope", "hillshade", "curvature", "tpi", "roughness"])
def test_over_a_distance_round_the_world(gpu_library, terrain, product):
    cupy, xarray = gpu_library("cupy"), gpu_library("xarray")
    coords = {"y": 20 - np.arange(130) / 4, "x": np.linspace(-180, 180, 211)}
    dem = xarray.DataArray(terrain, coords, attrs={"crs": "EPSG:4326"})
    for over in "900km", "501x11":
        result = clino.derive(product, dem.copy(data=cupy.asarray(terrain)), over=over)
        assert_array_equal(result.data.get(), clino.derive(product, dem, over=over))


def test_only_the_result_is_allocated(gpu_library):
    torch = gpu_library("torch")
    heights = torch.rand(2048, 2048, device="cuda", requires_grad=True)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    clino.slope(heights)
    assert torch.cuda.max_memory_allocated() - before == heights.nbytes


class Foreign:
    """An array of a library that clino knows only by DLPack."""

    def __init__(self, cells):
        self.shape, self.dtype = cells.shape, cells.dtype
        self.__dlpack__, self.__dlpack_device__ = cells.__dlpack__, cells.__dlpack_device__


@pytest.mark.parametrize("foreign", [False, True])
def test_cupy_with_a_slow_fill_in_flight(gpu_library, terrain, foreign):
    cupy = gpu_library("cupy")
    slow_copy = cupy.RawKernel(SLOW_COPY, "slow_copy")
    source, heights = cupy.asarray(terrain), cupy.zeros_like(terrain)
    clino.slope(heights)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        slow_copy((1,), (256,), (source, heights, np.int32(terrain.size)))
        assert not stream.done
        result = clino.slope(Foreign(heights) if foreign else heights)
        assert foreign or not stream.done, "the call does not wait"
        assert_array_equal(cupy.from_dlpack(result).get(), clino.slope(terrain))


def test_torch_with_a_slow_fill_in_flight(gpu_library, terrain):
    torch = gpu_library("torch")
    source = torch.from_numpy(terrain).cuda()
    heights = torch.zeros_like(source)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(300_000_000)
        heights.copy_(source)
        assert_array_equal(clino.slope(heights).cpu(), clino.slope(terrain))


def test_jax(gpu_library, terrain, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = gpu_library("jax")
    heights = jax.device_put(terrain)
    result = clino.slope(heights)
    assert isinstance(result, jax.Array)
    assert result.devices() == heights.devices()
    assert_array_equal(result, clino.slope(terrain))


@pytest.mark.parametrize(("crs", "step"), [("EPSG:3857", 500), ("EPSG:4326", 360 / 211)])
def test_a_data_array_on_the_gpu_is_measured_on_the_ground(gpu_library, terrain, crs, step):
    cupy, xarray = gpu_library("cupy"), gpu_library("xarray")
    coords = {"y": step * (160 - np.arange(130)) / 4, "x": step * np.arange(211)}
    dem = xarray.DataArray(terrain, coords, attrs={"crs": crs})
    result = clino.slope(dem.copy(data=cupy.asarray(terrain)), distance="ground")
    assert_array_equal(result.data.get(), clino.slope(dem, distance="ground"))


def test_the_manuals_example(gpu_library, root):
    gpu_library("cupy")
    examples = re.findall(r"```python\n(.*?)```", (root / "docs/library.md").read_text(), re.DOTALL)
    (example,) = (one for one in examples if "cupy" in one)
    names = {"clino": clino}
    exec(example, names)
    assert float(names["slope"][5, 5]) == 45


@pytest.mark.parametrize("name", ["cupy", "torch"])
def test_questions_have_the_hosts_answers(gpu_library, terrain, name):
    library = gpu_library(name)
    there = library.asarray(terrain) if name == "cupy" else library.tensor(terrain).cuda()
    asked = {"where": ["aspect=300..180", "elevation>=1499"], "classes": [10, 20]}
    expected = clino.derive(["slope", "tpi"], terrain, 2, **asked)
    for product, found in clino.derive(["slope", "tpi"], there, 2, **asked).items():
        cells = found.get() if name == "cupy" else found.cpu().numpy()
        assert cells.dtype == expected[product].dtype
        assert_array_equal(cells, expected[product])
    reports = [clino.stats(one, cell_size=2, **asked) for one in (there, terrain)]
    assert reports[0]["classes"] == reports[1]["classes"]


def answers_in(report):
    return {key: report.get(key) for key in ("statistics", "percentiles", "measures", "rows")}


class Parcel:
    __geo_interface__ = {  # noqa: RUF012
        "type": "Polygon",
        "coordinates": [[(3.3, -5.1), (2600.7, -31.9), (150.2, -2590.4), (3.3, -5.1)]],
    }


@pytest.fixture
def no_copies(monkeypatch):
    def refuse_gpu_arrays(array):
        assert isinstance(array, np.ndarray), "it was copied to the host"
        return array

    monkeypatch.setattr(clino._dlpack, "on_host", refuse_gpu_arrays)


@pytest.mark.usefixtures("no_copies")
@pytest.mark.parametrize("dtype", ["float32", "float64", "int16"])
def test_stats_are_counted_where_the_array_is(gpu_library, terrain, dtype, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    cupy, torch, jax = map(gpu_library, ("cupy", "torch", "jax"))
    heights = np.tile(np.nan_to_num(terrain, nan=-7), (20, 13)).astype(dtype)
    asked = {"transform": (0, 1, 0, 0, 0, -1), "src_nodata": -7, "percentiles": [10, 50]}
    zoned = asked | {"zones": Parcel(), "coverage": "exact", "measure": "aspect,elevation"}
    for view, options in (
        (lambda a: a[:, :2740].copy(), asked),
        (lambda a: a, zoned),
        (lambda a: a.T, asked | {"over": "31x9"}),
    ):
        expected = answers_in(clino.stats(view(heights), **options))
        arrays = [cupy.asarray(view(heights)), torch.from_numpy(view(heights)).cuda()]
        for there in arrays + [jax.device_put(view(heights))] * (dtype != "float64"):
            report = clino.stats(there, **options)
            assert report["device"] == "cuda"
            assert answers_in(report) == expected
    inner = clino.stats(cupy.asarray(heights)[1:, 3:], **asked)
    assert answers_in(inner) == answers_in(clino.stats(heights[1:, 3:], **asked))


@pytest.mark.usefixtures("no_copies")
def test_stats_of_chunks_and_round_the_world(gpu_library, terrain):
    cupy, xarray, dask = map(gpu_library, ("cupy", "xarray", "dask.array"))
    coords = {"y": 20 - np.arange(130) / 4, "x": np.arange(211) * 360 / 211}
    dem = xarray.DataArray(terrain, coords, attrs={"crs": "EPSG:4326"})
    expected = answers_in(clino.stats(dem, percentiles=[50]))
    there = cupy.asarray(terrain)
    for data in there, dask.from_array(there, chunks=70, asarray=False):
        assert answers_in(clino.stats(dem.copy(data=data), percentiles=[50])) == expected


def test_stats_wait_for_a_slow_fill_or_use_the_cpu_if_asked(gpu_library, terrain):
    cupy = gpu_library("cupy")
    slow_copy = cupy.RawKernel(SLOW_COPY, "slow_copy")
    source, heights = cupy.asarray(terrain), cupy.zeros_like(terrain)
    expected = clino.stats(terrain, cell_size=1)["statistics"]
    assert clino.stats(heights[:0], cell_size=1)["statistics"]["count"] == 0
    assert clino.stats(source, cell_size=1, device="cpu")["device"] == "cpu"
    assert clino.stats(source, cell_size=1, check=True)["statistics"] == expected
    with cupy.cuda.Stream(non_blocking=True) as stream:
        slow_copy((1,), (256,), (source, heights, np.int32(terrain.size)))
        assert not stream.done
        assert clino.stats(heights, cell_size=1)["statistics"] == expected


@pytest.mark.parametrize("name", ["cupy", "torch"])
@pytest.mark.parametrize("options", [{}, {"over": "5x5"}, {"where": "tri>0.5", "classes": [9]}])
def test_a_batch_has_the_hosts_bits(gpu_library, terrain, name, options):
    library = gpu_library(name)
    chips = terrain[:128, :208].reshape(2, 4, 52, 64).copy()
    there = library.asarray(chips) if name == "cupy" else library.tensor(chips).cuda()
    expected = clino.slope(chips, 2, **options)
    out = library.zeros_like(there, dtype=getattr(library, expected.dtype.name))
    for found in clino.slope(there, 2, **options), clino.slope(there, 2, out=out, **options):
        assert_array_equal(found.get() if name == "cupy" else found.cpu(), expected)
    assert found is out
    with pytest.raises(clino.UsageError, match="device"):
        clino.slope(there, 2, out=np.empty_like(expected), **options)
