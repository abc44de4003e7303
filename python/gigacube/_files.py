"""What can be done with a file and no GPU."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native, _options
from ._link import warn
from ._options import Path

if TYPE_CHECKING:
    from ._native import Items

Inputs = Path | Iterable[Path]


def info(input: Inputs, **reading: Any) -> dict[str, Any]:
    """How a file is read and what it holds, as `gigacube info --json` says. It needs no GPU."""
    items = _native.read(_options.paths(input), _options.reading(reading))
    return json.loads(_native.info(items))  # type: ignore[no-any-return]


def stats(
    input: Inputs,
    of: str | None = None,
    *,
    cutoffs: float | Sequence[float] = (),
    by: str | None = None,
    density: str | float | None = None,
    layer: int | str | None = None,
    **options: Any,
) -> list[dict[str, Any]]:
    """`Layer.stats` of a file, with no GPU.

    Args:
        layer: The name or the number of one of the file's layers, if it has several.
        options: Reading options, and look options such as `filter`, `clip` and `derive`.
    """
    return stats_of(_layer(input, layer, options), of, cutoffs, by, density)


def export(input: Inputs, path: Path, *, layer: int | str | None = None, **options: Any) -> int:
    """`Layer.export` of a file, with no GPU. `layer` and `options` are as for `stats`."""
    check_output(path, _options.paths(input))
    return export_of(_layer(input, layer, options), path)


def export_of(items: "Items", path: Path) -> int:
    count = _native.export(items, os.fspath(path))
    warn(*_native.caveats(items))
    return count


def check_output(path: Path, inputs: list[str]) -> None:
    if os.path.exists(path) and any(os.path.exists(it) and os.path.samefile(it, path) for it in inputs):
        raise ValueError(f"{os.fspath(path)!r} is also the input: choose another name")


def stats_of(
    items: "Items", of: str | None, cutoffs: float | Sequence[float], by: str | None, density: str | float | None
) -> list[dict[str, Any]]:
    grades = np.array(cutoffs, np.float64).ravel().tolist()
    text = _native.stats(items, of, grades, by, None if density is None else str(density))
    warn(*_native.caveats(items))
    return json.loads(text)["rows"]  # type: ignore[no-any-return]


def _layer(input: Inputs, layer: int | str | None, options: dict[str, Any]) -> "Items":
    reading = _options.reading({key: value for key, value in options.items() if key in _options.READING})
    looks = _options.changes({key: value for key, value in options.items() if key not in _options.READING})
    return _native.read_layer(_options.paths(input), reading, looks, None if layer is None else str(layer))
