"""xarray's DataArray. The engine reads its coordinates and attributes as it does a file's."""

import marshal
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from clino import _native
from clino._errors import InputError, UsageError
from clino._job import Job, job_on
from clino._options import Settings

_KEPT = ("res", "crs", "transform", "grid_mapping", "AREA_OR_POINT")

_RANGE = ("valid_range", "valid_min", "valid_max")
_PACKING = ("scale_factor", "add_offset", "_Unsigned")
_PACKED_TYPES = tuple(map(np.dtype, ("i1", "u1", "i2", "u2", "i4", "u4")))
_DEFAULT_SHORT_FILL = -32767
_UNPACKING_ERROR = 0.05  # of a step, from float32
# What rasterio calls them, with a value for each band.
_BY_BAND = {
    "scales": "scale_factor",
    "offsets": "add_offset",
    "nodatavals": "_FillValue",
    "nodata": "_FillValue",
}


def _as_text(value: Any) -> str:
    if hasattr(value, "to_wkt"):
        return str(value.to_wkt())
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return " ".join(map(_as_text, value)) if isinstance(value, list | tuple) else str(value)


def _texts(attributes: Mapping[Any, Any]) -> dict[str, str]:
    return {str(name): _as_text(value) for name, value in attributes.items() if value is not None}


def _axis(array: Any, dim: Hashable) -> tuple[str, dict[str, str], list[float]]:
    if dim not in array.coords or array[dim].dtype.kind not in "iuf":
        return str(dim), {}, []
    return str(dim), _texts(array[dim].attrs), array[dim].to_numpy().astype(float).tolist()


def _map_dimensions(array: Any) -> tuple[Hashable, Hashable]:
    """Those of y and x. Any that is not marked as one is taken from the end."""
    if array.ndim < 2:
        raise UsageError(f"Heights need two dimensions, not the shape {array.shape}.")
    roles = {_native.axis_role(_axis(array, dim)): dim for dim in array.dims}
    rest = [dim for dim in array.dims if dim not in (roles.get("x"), roles.get("y"))]
    x = roles["x"] if "x" in roles else rest.pop()
    return roles["y"] if "y" in roles else rest.pop(), x


def _attributes(array: Any) -> dict[str, str]:
    found = _texts(array.attrs)
    for name in ("scale_factor", "add_offset", "units", *_BY_BAND):
        if name not in found or isinstance(array.attrs[name], str | bytes):
            continue
        values = {_as_text(one) for one in np.ravel(array.attrs[name])}
        if len(values) > 1:
            raise InputError(f"The array's bands differ in {name}; take them one at a time.")
        del found[name]
        if (value := values.pop()) != "None":
            found.setdefault(_BY_BAND.get(name, name), value)
    # These are where GDAL's versions keep the CRS of a Zarr array.
    stated = array.attrs.get("_CRS", {})
    places = (stated.get("wkt"), stated.get("url")) if isinstance(stated, Mapping) else (stated,)
    if crs := next(filter(None, (*places, found.get("proj:wkt2"), found.get("proj:code"))), None):
        found.setdefault("crs", crs)
    return found


def _grid_mapping(array: Any, x: Hashable, needed: bool) -> dict[str, str]:
    name = _native.grid_mapping_name(_texts(array.attrs) | _texts(array.encoding), str(x))
    if name in array.coords:
        return _texts(array.coords[name].attrs)
    for coordinate in array.coords.values():
        if coordinate.attrs.keys() & {
            "crs_wkt",
            "spatial_ref",
            "grid_mapping_name",
            "GeoTransform",
        }:
            return _texts(coordinate.attrs)
    if not name or "crs" in array.attrs:
        return {}
    # xarray.open_dataset leaves the variable behind in the Dataset, but says where that came from.
    found = _native.attributes_in_file(str(array.encoding.get("source", "")), name)
    if needed and not found:
        raise InputError(
            f'The array names "{name}" as its grid_mapping but does not have it; open the file'
            ' with decode_coords="all", or give crs.'
        )
    return found


def _listed_cells(array: Any, y: Hashable, x: Hashable) -> list[list[float]]:
    """rioxarray gives each cell of a rotated grid its own x and y."""
    both = [array.coords.get(name) for name in ("xc", "yc")]
    if not all(one is not None and set(one.dims) == {y, x} and one.size for one in both):
        return [[]] * 4
    return [one.isel({dim: 0}).to_numpy().astype(float).tolist() for one in both for dim in (y, x)]


def _job(
    products: tuple[str, ...], array: Any, y: Hashable, x: Hashable, settings: Settings
) -> Job:
    given = dict(settings).keys()
    rows, columns = _axis(array, y), _axis(array, x)
    in_degrees = all(axis[1].get("units", "").startswith("degrees_") for axis in (rows, columns))
    mapping = _grid_mapping(array, x, not in_degrees and not given & {"crs", "cell-size"})
    labels = (rows, columns, _attributes(array), mapping, _listed_cells(array, y, x))
    return job_on(products, (array.sizes[y], array.sizes[x]), marshal.dumps(labels), settings)


def _stored_type(array: Any) -> np.dtype[Any] | None:
    """The type that its file has. Arithmetic and `where` make xarray forget that."""
    in_file = array.encoding.get("dtype", array.encoding.get("rasterio_dtype"))
    stored = in_file if array.dtype.kind == "f" else array.dtype
    found: np.dtype[Any] | None = None if stored is None else np.dtype(stored)
    return found


def _without_stale_packing(array: Any, settings: Settings) -> Any:
    """xarray keeps attributes through arithmetic, which may have made them untrue."""
    attributes = _attributes(array)
    stale = []
    if _stored_type(array) is None and float(attributes.get("scale_factor", 1)) != 1:
        if "z-factor" not in dict(settings):
            raise InputError(
                f"The array has a scale_factor of {attributes['scale_factor']}, but its values are"
                " floats that may be unpacked already; give z_factor=1 if they are, or that factor"
                " as z_factor if they are not."
            )
        stale = ["scale_factor", "add_offset", "scales", "offsets", *_RANGE]
    elif _stored_type(array) is None:
        # A range of integers is that of packed values, which these no longer are.
        stale = [one for one in _RANGE if np.asarray(array.attrs.get(one)).dtype in _PACKED_TYPES]
    array = array.copy(deep=False)
    array.attrs = {name: value for name, value in array.attrs.items() if name not in stale}
    return array


def _as_stored(array: Any) -> Any:
    """Packs again what xarray has unpacked, since fills and ranges are of the stored values."""
    packing = {name: array.encoding[name] for name in _PACKING if name in array.encoding}
    scale, offset = float(packing.get("scale_factor", 1)), float(packing.get("add_offset", 0))
    if (scale, offset) == (1, 0):
        return array.assign_attrs(packing)
    values = (array.data - offset) / scale
    if (stored := _stored_type(array)) is not None and stored.kind in "iu":
        whole = np.rint(values)
        values = np.where(abs(values - whole) < _UNPACKING_ERROR, whole, values)
    # netCDF has a default fill, of which xarray knows nothing.
    if stored == np.int16 and not {"_FillValue", "_Unsigned", "rasterio_dtype"} & {*array.encoding}:
        packing["_FillValue"] = _DEFAULT_SHORT_FILL
    return array.copy(deep=False, data=values).assign_attrs(packing)


def _with_voids(array: Any, settings: Settings) -> tuple[Any, Settings]:
    """The engine takes one nodata value as it reads. Any other voids become NaN first."""
    stored = _stored_type(array)
    bits = 8 * stored.itemsize if stored is not None and stored.kind in "iu" else 0
    attributes = _attributes(array)
    marks, lowest, highest = _native.void_rules(attributes, bits)
    if array.dtype.kind == "i" and attributes.get("_Unsigned", "").lower() == "true":
        array = array.copy(deep=False, data=array.data.astype(f"uint{bits}"))
    if (given := dict(settings).get("src-nodata")) is not None:
        if given.lower() == "none":
            return array, settings
        marks = []
    elif marks:
        settings += (("src-nodata", str(marks[0])),)
    others = set(marks[1:]) - set(marks[:1])
    if others or np.isfinite([lowest, highest]).any():
        valid = (array >= lowest) & (array <= highest)
        array = array.where(valid & ~array.isin(list(others)) if others else valid)
    return array, settings


def heights_of_dataset(dataset: Any) -> Any:
    """Its only map, with any variable that says where that lies."""
    bounds = {one.attrs.get("bounds") for one in dataset.variables.values()}
    maps = [name for name, one in dataset.data_vars.items() if one.ndim >= 2 and name not in bounds]
    if len(maps) != 1:
        raise UsageError(
            f"The Dataset has the maps {maps}; give the one with heights, as dataset[name]."
        )
    return dataset.set_coords([name for name, one in dataset.data_vars.items() if one.ndim == 0])[
        maps[0]
    ]


def prepared(products: tuple[str, ...], array: Any, settings: Settings) -> tuple[Job, Any]:
    """The job, and the heights with their rows and columns last."""
    y, x = _map_dimensions(array)
    array = _as_stored(_without_stale_packing(array, settings))
    heights, settings = _with_voids(array, settings)
    return _job(products, array, y, x, settings), heights.transpose(..., y, x)


def labelled(job: Job, array: Any, upright: Any, results: list[Any]) -> list[Any]:
    """The results for the `upright` heights, laid out and labelled as `array` is."""
    units = job.grid.units_of(job.products, job.settings)
    arrays = []
    for product, unit, data in zip(job.products, units, results, strict=True):
        result = upright.copy(deep=False, data=data).transpose(*array.dims)
        result.name = product
        result.attrs = {name: array.attrs[name] for name in _KEPT if name in array.attrs} | (
            {"long_name": f"{product} class", "_FillValue": np.uint8(0)}
            if data.dtype == np.uint8
            else {"long_name": product, "units": unit, "_FillValue": np.float32(np.nan)}
        )
        result.encoding = {
            name: value for name, value in array.encoding.items() if name == "grid_mapping"
        }
        arrays.append(result)
    return arrays
