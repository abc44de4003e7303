"""From columns and tables as people have them to what the extension reads."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._arrays import Array, is_number, packed, readable
from ._link import warn

if TYPE_CHECKING:
    from ._native import Column, Items


def _is_pandas(value: object, *kinds: str) -> bool:
    # Whoever has such a value has imported pandas, and nobody else should wait for it.
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, kind) for kind in kinds))


def column(values: Any, name: str, *, copy: bool) -> "Column":
    """One value for each item: an Arrow stream, or numbers with which of them are missing and what they stand for."""
    if _is_pandas(values, "Series", "Index", "Categorical"):
        return _of_pandas(sys.modules["pandas"].Series(values, copy=False), name, copy)
    if hasattr(values, "__arrow_c_stream__"):
        return _arrow_stream(values)  # type: ignore[no-any-return]
    if hasattr(values, "__arrow_c_array__") and "pyarrow" in sys.modules:
        pyarrow = sys.modules["pyarrow"]
        return column(pyarrow.chunked_array([pyarrow.array(values)]), name, copy=copy)
    array = np.asanyarray(values)
    if array.dtype.kind == "U" and isinstance(values, list | tuple):
        # NumPy would spell a NaN among the words.
        array = np.array(values, object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{name!r} must have one value for each item, and has the shape {array.shape}")
    mask = np.ma.getmaskarray(array) if isinstance(array, np.ma.MaskedArray) else None
    return _of_array(np.asarray(array), mask, name, copy)


def _arrow_stream(data: Any) -> Any:
    """Polars exports two of its types in forms of its own, which Arrow's readers refuse."""
    polars = sys.modules.get("polars")
    if polars is not None and isinstance(data, polars.DataFrame | polars.Series):
        standard = {polars.Null: polars.String, getattr(polars, "Int128", polars.Null): polars.Decimal(38, 0)}
        data = data.cast(standard if isinstance(data, polars.DataFrame) else standard.get(data.dtype, data.dtype))
    return data.__arrow_c_stream__()


def _of_array(array: Array, missing: Array | None, name: str, copy: bool) -> "Column":
    if array.dtype.kind in "Mm":
        missing = np.isnat(array) if missing is None else missing | np.isnat(array)
        array = array.astype(np.int64)
    elif array.dtype.kind in "OSUT":
        items = array.tolist()
        with _hashing(name):
            distinct = list(dict.fromkeys(items))
        codes = {item: code for code, item in enumerate(distinct)}
        return _of_codes(np.fromiter(map(codes.__getitem__, items), np.int32, len(items)), distinct, missing, name)
    if missing is not None and not missing.any():
        missing = None
    return (
        readable(array, repr(name), keep=copy),
        None if missing is None else packed(missing, bool).view(np.uint8),
        None,
    )


def _of_codes(codes: Array, distinct: list[Any], missing: Array | None, name: str) -> "Column":
    """Objects are numbers if all are, and otherwise categories. A negative code is missing."""
    is_absent = np.array([item is None or (is_number(item) and item != item) for item in distinct] + [True])
    missing = is_absent[codes] if missing is None else is_absent[codes] | missing
    numbers = [0 if absent else item for item, absent in zip(distinct, is_absent)]
    if all(is_number(item) or type(item).__name__ == "Decimal" for item in numbers):
        table = np.array([*numbers, 0])
        return _of_array((table.astype(np.float64) if table.dtype.kind == "O" else table)[codes], missing, name, False)
    return _categories(codes, ["" if absent else item for item, absent in zip(distinct, is_absent)], missing)


def _categories(codes: Array, distinct: list[Any], missing: Array) -> "Column":
    labels = [item.decode(errors="replace") if isinstance(item, bytes) else str(item) for item in distinct]
    return np.where(missing, 0, codes).astype(np.int32, copy=False), missing.view(np.uint8), labels or [""]


def _of_pandas(series: Any, name: str, copy: bool) -> "Column":
    """pandas' own Arrow export needs pyarrow, and shares memory that an assignment would then change."""
    dtype = series.dtype
    if _is_pandas(dtype, "CategoricalDtype"):
        codes = series.cat.codes.to_numpy()
        return _categories(codes, dtype.categories.tolist(), codes < 0)
    if _is_pandas(dtype, "ArrowDtype"):
        return column(series.array.__arrow_array__(), name, copy=copy)
    if _is_pandas(dtype, "DatetimeTZDtype"):
        return _of_pandas(series.dt.tz_convert(None), name, copy)
    if dtype.kind == "b":
        return _categories(series.to_numpy(bool, na_value=False), ["false", "true"], series.isna().to_numpy())
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _of_array(series.to_numpy(), None, name, copy)
    if hasattr(dtype, "numpy_dtype") and dtype.kind in "iuf":
        return _of_array(series.to_numpy(dtype.numpy_dtype, na_value=0), series.isna().to_numpy(), name, copy)
    with _hashing(name):
        codes, distinct = series.factorize()
    return _of_codes(codes, distinct.tolist(), None, name)


@contextmanager
def _hashing(name: str) -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        raise TypeError(f"{name!r} must hold one number or category for each item ({error})") from None


def named_columns(table: Any) -> list[tuple[str, Any]]:
    """The names and the columns of a mapping, a structured array, or a pandas, Polars or Arrow table."""
    if isinstance(table, Mapping) or _is_pandas(table, "DataFrame"):
        return [(str(name), values) for name, values in table.items()]
    if isinstance(table, str | os.PathLike):
        raise TypeError("that is a path and no table: scene.open() reads files")
    names = table.dtype.names if isinstance(table, np.ndarray) else None
    names = names or getattr(table, "column_names", None) or getattr(table, "columns", None)
    if names is None:
        raise TypeError(f"a {type(table).__name__} has no named columns: give a data frame, or a dict of arrays")
    return [(name, table[name]) for name in names]


def attributes_of(table: object, *, copy: bool) -> list[tuple[str, "Column | None"]]:
    """Named columns. One that is None is to be dropped."""
    columns = [] if table is None else named_columns(table)
    return [(name, None if values is None else column(values, name, copy=copy)) for name, values in columns]


def table_items(table: Any, name: str, reading: str, *, copy: bool) -> "Items":
    """The layer that a file with these columns would give."""
    if _is_pandas(table, "DataFrame"):
        # A named index holds data, as the coordinates of an xarray grid do.
        levels = [level for level in table.index.names if level is not None and level not in table.columns]
        table = table.reset_index(levels) if levels else table
    elif hasattr(table, "__arrow_c_stream__"):
        return _native.arrow_table(name, _arrow_stream(table), reading)
    columns = []
    for title, values in named_columns(table):
        try:
            columns.append((title, column(values, title, copy=copy)))
        except TypeError as error:
            warn(f"{name}: a column is left out: {error}")
    return _native.column_table(name, columns, reading)
