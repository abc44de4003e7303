"""From arrays as people have them to the plain ones that the extension reads."""

import mmap
import numbers
import os
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

# So many bytes are copied by one task. Between tasks, Ctrl-C is heard.
_PIECE_BYTES = 1 << 24


def plain_type(dtype: np.dtype[Any], what: str) -> np.dtype[Any]:
    """The type that the extension takes which is nearest to `dtype`."""
    if dtype.kind in "iu":
        return np.dtype(f"{dtype.kind}{dtype.itemsize}")
    if dtype.kind == "f":
        return np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    if dtype.kind == "b":
        return np.dtype(np.uint8)
    raise TypeError(f"{what} must be real numbers, not {dtype}")


def numbers_of(values: object, what: str) -> Array:
    """An array of real numbers, in which what was masked is NaN. It shares memory with `values` where it can."""
    array = np.asanyarray(values)
    if array.dtype.names:
        from numpy.lib.recfunctions import structured_to_unstructured

        array = structured_to_unstructured(array)
    if array.dtype.kind == "O":
        try:
            array = array.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise TypeError(f"{what} must be real numbers: {error}") from None
    plain_type(array.dtype, what)
    if isinstance(array, np.ma.MaskedArray) and np.ma.getmask(array).any():
        return np.where(np.ma.getmask(array), np.nan, array.data)
    return np.asarray(array)


def rows_of(values: object, width: int, what: str) -> Array:
    """An N×`width` array. One row may be given alone."""
    array = numbers_of(values, what)
    if array.shape in ((width,), (0,)):
        return array.reshape(-1, width)
    if array.ndim != 2 or array.shape[1] != width:
        advice = ": transpose it" if array.ndim == 2 and array.shape[0] == width else ""
        raise ValueError(f"{what} must have the shape (N, {width}), not {array.shape}{advice}")
    return array


def point(values: object, what: str) -> list[float]:
    """Three finite numbers."""
    array = numbers_of(values, what)
    if array.shape != (3,) or not np.isfinite(array).all():
        raise ValueError(f"{what} must be three finite numbers, not {values!r}")
    return [float(value) for value in array]


def copied(array: Array, dtype: DTypeLike) -> Array:
    """A copy in C order, made on all cores."""
    copy = np.empty(array.shape, dtype)
    rows = max(1, _PIECE_BYTES * len(copy) // max(1, copy.nbytes))

    def fill(first: int) -> None:
        np.copyto(copy[first : first + rows], array[first : first + rows], casting="unsafe")

    if rows >= len(copy):
        fill(0)
    else:
        # Importing it takes as long as copying 50 MB.
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(fill, range(0, len(copy), rows)))
    return copy


def packed(array: Array, dtype: DTypeLike) -> Array:
    """`array` in C order as `dtype`, for a call that has done with it when it returns."""
    return array if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned else copied(array, dtype)


def is_frozen(array: Array) -> bool:
    """Whether nothing in this process can write to the array's memory."""
    owner: object = array
    while isinstance(owner, np.ndarray) and not owner.flags.writeable:
        if owner.base is None:
            return True
        owner = owner.base
    return isinstance(owner, bytes) or (isinstance(owner, mmap.mmap) and memoryview(owner).readonly)


def readable(array: Array, what: str, *, keep: bool = False) -> Array:
    """`array` itself if the extension can read it where it is, and else a copy.

    A layer that will `keep` it goes on reading it, for framing, sums and the viewer, and so takes a copy of what could
    still change.
    """
    dtype = plain_type(array.dtype, what)
    if array.dtype.kind == "b":
        array = array.view(dtype)
    is_forward = all(stride >= 0 and stride % dtype.itemsize == 0 for stride in array.strides)
    return array if array.dtype == dtype and is_forward and (is_frozen(array) or not keep) else copied(array, dtype)


def _hex_color(text: str) -> list[int]:
    digits = text.removeprefix("#")
    if len(digits) not in (6, 8) or digits.strip("0123456789abcdefABCDEF"):
        raise ValueError(f"{text!r} is not a colour: write six hex digits, as in '1a2b3c', or three numbers")
    return list(bytes.fromhex(digits.ljust(8, "f")))


def colors_of(values: object) -> Array:
    """N×4 bytes, from `"RRGGBB"` or a list of such, or from three or four channels that run to 1 or to 255."""
    if (given := np.asanyarray(values)).dtype.kind == "U" or any(isinstance(it, str) for it in given.flat[:1]):
        distinct, places = np.unique(given.ravel(), return_inverse=True)
        return np.array([_hex_color(str(text)) for text in distinct], np.uint8).reshape(-1, 4)[places]
    channels = np.atleast_2d(numbers_of(given, "colors"))
    if channels.ndim != 2 or channels.shape[1] not in (3, 4):
        raise ValueError(f"colors must have the shape (N, 3) or (N, 4), not {channels.shape}")
    if channels.dtype != np.uint8:
        most = channels.max(initial=0)
        white = 1 if most <= 1 else 65535 if channels.dtype == np.uint16 and most > 255 else 255
        if not (channels.min(initial=0) >= 0 and most <= white):
            raise ValueError("colors must run from 0 to 1, or from 0 to 255")
        channels = np.rint(channels * np.float32(255 / white))
    colors = np.full((len(channels), 4), 255, np.uint8)
    colors[:, : channels.shape[1]] = channels
    return colors


def sizes_of(values: object, count: int, *, keep: bool) -> tuple[Array, Array | None]:
    """N×3 edge lengths or one row for all `count` boxes: as they are drawn, and as they are summed if that differs."""
    sizes = numbers_of(values, "size")
    if sizes.ndim == 0 or (sizes.shape in ((count,), (count, 1)) and sizes.shape != (3,)):
        sizes = np.broadcast_to(sizes.reshape(-1, 1), (sizes.size, 3))
    elif sizes.ndim == 1 and len(sizes) != 3:
        raise ValueError(f"there are {count} boxes but {len(sizes)} sizes")
    sizes = rows_of(sizes, 3, "size")
    drawn = packed(sizes, np.float32)
    is_exact = sizes.itemsize <= 4 or np.array_equal(drawn, sizes)
    return drawn, None if is_exact else readable(sizes, "size", keep=keep)


def rotations_of(values: Any) -> Array:
    """N×4 quaternions, or N×9 matrices by rows."""
    rotations = numbers_of(values.as_quat() if hasattr(values, "as_quat") else values, "rotations")
    if rotations.shape[-2:] == (3, 3):
        return packed(rotations.reshape(-1, 9), np.float32)
    return packed(rows_of(rotations, 4, "rotations, as quaternions x, y, z, w,"), np.float32)


def is_number(value: object) -> bool:
    """Whether `value` is one real number, of Python's or NumPy's."""
    return isinstance(value, numbers.Real | np.bool_)
