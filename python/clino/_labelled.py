"""xarray's DataArray: what its coordinates and attributes say, read without rioxarray."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from clino import _chunks
from clino._errors import InputError, UsageError, warn_of
from clino._job import Job, Place
from clino._options import Settings

_EAST = ("x", "lon", "longitude", "easting")
_NORTH = ("y", "lat", "latitude", "northing")
_KEPT = ("res", "crs", "transform", "grid_mapping", "AREA_OR_POINT")

Transform = tuple[float, ...]


def _map_dimensions(array: Any) -> tuple[Hashable, Hashable]:
    if array.ndim < 2:
        raise UsageError(f"Heights need two dimensions, not the shape {array.shape}.")
    y, x = (
        next((dim for dim in array.dims if str(dim).lower() in names), None)
        for names in (_NORTH, _EAST)
    )
    return (y, x) if y is not None and x is not None else array.dims[-2:]


def _grid_mapping(array: Any) -> dict[str, Any]:
    name = array.encoding.get("grid_mapping", array.attrs.get("grid_mapping", "spatial_ref"))
    return dict(array.coords[name].attrs) if name in array.coords else {}


def _axis(
    array: Any, dim: Hashable, stated: tuple[float, float] | None
) -> tuple[float, float] | None:
    """An axis's first edge and its step. Those that are `stated` have all of their digits, but are
    out of date once the array has been cut or thinned."""
    if dim not in array.coords or array[dim].dtype.kind not in "iuf" or not array[dim].size:
        return stated
    centres = array[dim].to_numpy().astype(np.float64)
    if len(centres) == 1:
        return (centres[0] - stated[1] / 2, stated[1]) if stated else None
    step = (centres[-1] - centres[0]) / (len(centres) - 1)
    near = max(abs(step) * 1e-3, 2 * float(np.spacing(np.abs(array[dim].to_numpy()).max())))
    if not np.abs(centres - (centres[0] + step * np.arange(len(centres)))).max() <= near:
        raise InputError(f"The array's {dim} coordinates are not evenly spaced; give cell_size.")
    if stated and abs(stated[1] - step) * (len(centres) - 1) <= near:
        step = stated[1]
        if abs(stated[0] + step / 2 - centres[0]) <= near:
            return stated
    return centres[0] - step / 2, step


def _transform(array: Any, y: Hashable, x: Hashable) -> Transform | None:
    stored = tuple(map(float, str(_grid_mapping(array).get("GeoTransform", "")).split()))
    if len(stored) == 6 and (stored[2] or stored[4]):
        return stored
    across = _axis(array, x, (stored[0], stored[1]) if stored else None)
    down = _axis(array, y, (stored[3], stored[5]) if stored else None)
    if not across or not down:
        return None
    transform = (across[0], across[1], 0.0, down[0], 0.0, down[1])
    # What rasterio makes up for a file that says nothing.
    return None if transform == stored == (0, 1, 0, 0, 0, 1) and not _crs(array) else transform


def _crs(array: Any) -> str:
    mapping = _grid_mapping(array)
    return str(mapping.get("crs_wkt") or mapping.get("spatial_ref") or array.attrs.get("crs") or "")


def _says_degrees(array: Any, y: Hashable, x: Hashable) -> bool:
    return all(
        str(dim).lower() in names[1:3] or str(array[dim].attrs.get("units")).startswith("degree")
        for dim, names in ((y, _NORTH), (x, _EAST))
    )


def _single(array: Any, *names: str) -> Any:
    """The first of these attributes. Some give a value for each band."""
    for name in names:
        if name in array.attrs:
            values = np.unique(array.attrs[name])
            if len(values) > 1:
                raise InputError(f"The array's bands differ in {name}; take them one at a time.")
            return values[0].item() if values.dtype != object else values[0]
    return None


def _job(product: str, array: Any, y: Hashable, x: Hashable, settings: Settings) -> Job:
    given = dict(settings)
    crs = _crs(array)
    try:
        transform = _transform(array, y, x)
    except InputError:
        if "cell-size" not in given:
            raise
        transform = None
    if (
        not crs
        and transform
        and not given.keys() & {"crs", "cell-size"}
        and _says_degrees(array, y, x)
    ):
        crs = "EPSG:4326"
        warn_of(
            ["The array has axes in degrees but no CRS, so WGS 84 is assumed; crs gives another."]
        )
    if (
        "res" in array.attrs
        and "cell-size" not in given
        and not (transform and (crs or "crs" in given))
    ):
        sizes = np.abs(np.ravel(array.attrs["res"]).astype(float)).tolist()
        # If it only repeats the coordinates, they are used: they may look like degrees.
        if not transform or not np.allclose(sizes, np.abs(transform[1::4]), rtol=1e-6, atol=0):
            settings += (("cell-size", ",".join(map(str, sizes))),)
    nodata = _single(array, "_FillValue", "missing_value", "nodata", "nodatavals")
    if nodata is not None and "src-nodata" not in given:
        settings += (("src-nodata", str(nodata)),)
    scale = _single(array, "scale_factor", "scales")
    unit = str(_single(array, "units") or "")
    place = Place(
        array.sizes[y], array.sizes[x], transform, crs, unit, 1.0 if scale is None else scale
    )
    return Job(product, place, settings)


def _each_layer(job: Job, data: Any) -> Any:
    if data.ndim == 2:
        return _chunks.compute(job, data)
    layers = [_each_layer(job, data[k]) for k in range(data.shape[0])]
    return layers[0][None] if len(layers) == 1 else np.stack(layers)


def compute(product: str, array: Any, settings: Settings) -> Any:
    y, x = _map_dimensions(array)
    job = _job(product, array, y, x, settings)
    warn_of(job.grid.warnings)
    upright = array.transpose(..., y, x)
    result = upright.copy(deep=False, data=_each_layer(job, upright.data)).transpose(*array.dims)
    result.name = product
    result.attrs = {name: array.attrs[name] for name in _KEPT if name in array.attrs} | {
        "long_name": product,
        "units": job.grid.unit_of(product, job.settings),
        "_FillValue": np.float32(np.nan),
    }
    result.encoding = {
        name: value for name, value in array.encoding.items() if name == "grid_mapping"
    }
    return result
