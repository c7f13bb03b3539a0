"""Arrays of shape (..., H, W), and `out`."""

import dask.array
import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal

import clino


@pytest.fixture
def chips():
    random = np.random.default_rng(4)
    heights = random.normal(size=(3, 4, 37, 53)).cumsum(-1).astype(np.float32)
    heights[random.random(heights.shape) < 0.01] = np.nan
    return heights


def one_by_one(product, chips, **options):
    flat = chips.reshape(-1, *chips.shape[-2:])
    return np.stack([clino.derive(product, one, 2, **options) for one in flat]).reshape(chips.shape)


def test_each_chip_is_a_plane_of_its_own():
    rises = np.linspace(0, 3, 1000)[:, None, None]
    chips = rises * np.arange(64) + np.zeros((64, 1)) + 100 * rises
    expected = np.broadcast_to(np.degrees(np.arctan(rises)), chips.shape)
    assert_allclose(clino.slope(chips, 1), expected, atol=1e-4)


@pytest.mark.parametrize(
    "product, options",
    [
        ("slope", {}),
        ("aspect", {"edges": "nodata"}),
        ("tpi", {"over": "7x5"}),
        ("hillshade", {"where": "slope>10"}),
        ("slope", {"classes": [10, 20]}),
        ("slope", {"check": True}),
    ],
)
def test_a_batch_in_any_layout_equals_its_layers(chips, product, options):
    layouts = [
        chips,
        chips[1],
        chips[::-1, ::2, 1:, 3:40],
        chips.swapaxes(0, -1)[:5],
        np.broadcast_to(chips[0, 0], (2, 37, 53)),
        np.nan_to_num(chips).astype(">i2"),
    ]
    for heights in layouts:
        found = clino.derive(product, heights, 2, **options)
        assert_array_equal(found, one_by_one(product, heights, **options), strict=True)


def test_masked_lazy_and_empty_batches(chips):
    expected = one_by_one("slope", chips)
    masked = clino.slope(np.ma.masked_array(np.nan_to_num(chips), np.isnan(chips)), 2)
    assert_array_equal(masked.filled(), expected)
    assert_array_equal(clino.slope(dask.array.from_array(chips, (2, 1, 20, 20)), 2), expected)
    assert clino.slope(chips[:0], 2).shape == (0, 4, 37, 53)


def test_a_channel_last_array_is_refused(chips):
    with pytest.raises(clino.UsageError, match="channel last"):
        clino.slope(chips[..., None], 2)


def test_a_bad_layer_is_named(chips):
    chips += 1000
    chips[0, 2, :10, :10] = 0
    with pytest.raises(clino.InputError, match="layer 2"):
        clino.slope(chips, 2, z_unit="m")


def test_out_is_filled_and_returned(chips):
    expected = one_by_one("slope", chips)
    wide = np.zeros((3, 4, 40, 60), np.float32)
    for out in (np.empty_like(chips), np.empty_like(chips, order="F"), wide[..., 2:39, 1:54]):
        assert clino.slope(chips, 2, out=out) is out
        assert_array_equal(out, expected)
    assert not wide[..., 0].any()

    classes = np.empty(chips.shape, np.uint8)
    clino.slope(chips, 2, classes=[20], out=classes)
    assert_array_equal(classes, np.where(np.isnan(expected), 0, 1 + (expected >= 20)))
    labelled = xarray.DataArray(chips[0, 0].T, dims=("x", "y"))
    assert_array_equal(clino.slope(labelled, 2, out=np.empty((53, 37), "f4")), expected[0, 0].T)


def test_products_go_to_the_channels_of_one_array(chips):
    channels = np.empty((4, 2, 37, 53), np.float32)
    clino.derive(
        ["slope", "tri"], chips[0], 2, out={"slope": channels[:, 0], "tri": channels[:, 1]}
    )
    assert_array_equal(channels[:, 0], one_by_one("slope", chips[0]))
    assert_array_equal(channels[:, 1], one_by_one("tri", chips[0]))


def test_a_wrong_out_is_refused_before_anything_is_written(chips):
    before = chips.copy()
    wrong = [
        (chips, "overlap"),
        (np.empty(chips.shape), "float32"),
        (np.empty((37, 53), np.float32), "shape"),
        ([], "an array"),
    ]
    for out, words in wrong:
        with pytest.raises(clino.UsageError, match=words):
            clino.slope(chips, 2, out=out)
    with pytest.raises(clino.UsageError, match="lazily"):
        clino.slope(dask.array.from_array(chips), 2, out=np.empty_like(chips))
    with pytest.raises(clino.UsageError, match="each of"):
        clino.derive(["slope", "tri"], chips, 2, out=[np.empty_like(chips)])
    assert_array_equal(chips, before)
