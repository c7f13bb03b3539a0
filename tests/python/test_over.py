"""`over` on arrays, against NumPy's own least squares."""

import dask.array
import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal

import clino


def test_each_product_is_of_numpys_fit_to_the_valid_cells(terrain):
    products = ("slope", "aspect", "curvature", "tpi", "roughness")
    results = [clino.derive(one, terrain, (2, 3), over=(9, 7)) for one in products]
    y, x = np.indices(terrain.shape)
    for row, column in (0, 0), (64, 100), (129, 7), (2, 210), (30, 31):
        near = (abs(y - row) <= 3) & (abs(x - column) <= 4) & np.isfinite(terrain)
        east, north = 2.0 * (x[near] - column), -3.0 * (y[near] - row)
        rise = terrain[near].astype(float) - terrain[row, column]
        terms = np.c_[np.ones_like(east), east, north, east**2, east * north, north**2]
        _, p, q = np.linalg.lstsq(terms[:, :3], rise, rcond=None)[0]
        bend = np.linalg.lstsq(terms, rise, rcond=None)[0]
        others = (east != 0) | (north != 0)
        expected = (
            np.degrees(np.arctan(np.hypot(p, q))),
            np.degrees(np.arctan2(-p, -q)) % 360,
            -200 * (bend[3] + bend[5]),
            -np.linalg.lstsq(terms[others, :3], rise[others], rcond=None)[0][0],
            np.ptp(rise),
        )
        assert_allclose([one[row, column] for one in results], expected, rtol=1e-6, atol=3e-5)


@pytest.mark.parametrize("chunks", [(130, 211), (7, 100), (33, 9)])
@pytest.mark.parametrize("over", ["900km", "501x11", "5x301"])
def test_any_chunks_give_the_same_bits_round_the_world(terrain, chunks, over):
    coords = {"y": 20 - np.arange(130) / 4, "x": np.linspace(-180, 180, 211)}
    dem = xarray.DataArray(terrain, coords, attrs={"crs": "EPSG:4326"})
    lazy = dem.copy(data=dask.array.from_array(terrain, chunks))
    for function in clino.slope, clino.roughness:
        assert_array_equal(function(lazy, over=over), function(dem, over=over))


def test_a_distance_goes_by_the_cell_size(terrain):
    lazy = dask.array.from_array(terrain, 40)
    assert_array_equal(clino.tpi(lazy, 5, over="100m"), clino.tpi(terrain, over="21x21"))
    with pytest.warns(clino.ClinoWarning, match="cell_size"):
        clino.tpi(terrain, over="10m")
    with pytest.warns(clino.ClinoWarning, match="span 60 m"):
        clino.slope(terrain, 30, over="10m")
    for mistake in {"over": 30}, {"over": "9km"}, {"over": "9x9", "method": "horn"}:
        with pytest.raises(clino.UsageError):
            clino.slope(lazy, 1, **mistake)
