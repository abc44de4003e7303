"""What comes out: pictures, and the items in them."""

import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Array, packed
from ._camera import Camera, Size
from ._options import Path

OUTPUTS = ("color", "depth", "ids", "layers")


class Item(NamedTuple):
    """A box, a voxel or a mesh that was picked."""

    layer: int
    """Its layer's position in `Scene.layers`."""
    id: int
    """Its row, or a voxel's index in C order."""
    values: dict[str, str]
    """Its attributes, place and size as the viewer shows them."""
    point: tuple[float, float, float] | None = None
    """Where the pixel's ray meets it, if it was picked by a pixel."""


class Picture:
    """The arrays of one rendering, each with the top row first. In a notebook it shows itself.

    Attributes:
        camera: The camera that took it, with nothing left open.
    """

    def __init__(self, camera: Camera, arrays: dict[str, Array], *, has_one_layer: bool = False) -> None:
        self.camera = camera
        self._arrays = arrays
        self._has_one_layer = has_one_layer

    def _array(self, name: str) -> Array:
        if name not in self._arrays:
            raise AttributeError(f"the picture has no {name}: add {name!r} to the outputs of render()")
        return self._arrays[name]

    @property
    def color(self) -> NDArray[np.uint8]:
        """H×W×3 sRGB bytes, or H×W×4 with straight alpha if the background is transparent."""
        return self._array("color")

    @property
    def depth(self) -> NDArray[np.float32]:
        """H×W distances along the view axis. The background is infinitely far."""
        return self._array("depth")

    @property
    def ids(self) -> NDArray[np.int64]:
        """H×W positions of items in their layers: a row, or a voxel's index in C order. The background is -1."""
        return self._array("ids")

    @property
    def layers(self) -> NDArray[np.int32]:
        """H×W positions of layers in `Scene.layers`. The background is -1."""
        if self._has_one_layer and "layers" not in self._arrays:
            self._arrays["layers"] = np.minimum(self.ids, 0).astype(np.int32)
        return self._array("layers")

    @property
    def size(self) -> Size:
        """The width and the height."""
        height, width = next(iter(self._arrays.values())).shape[:2]
        return width, height

    def save(self, path: Path) -> None:
        """Writes the colours to a PNG file, which appears whole or not at all."""
        if os.path.splitext(path)[1].lower() not in ("", ".png"):
            raise ValueError(f"the picture is a PNG, so end its name in .png, not as in {os.fspath(path)!r}")
        _native.save_png(packed(self.color, np.uint8), os.fspath(path))

    def _repr_png_(self) -> bytes | None:
        return _native.png(packed(self.color, np.uint8)) if "color" in self._arrays else None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.color, dtype) if copy else np.asarray(self.color, dtype)

    def __repr__(self) -> str:
        names = [name for name in OUTPUTS if name in self._arrays or (name == "layers" and self._has_one_layer)]
        return f"<gigacube.Picture {self.size[0]}×{self.size[1]}: {', '.join(names)}>"


def blank_arrays(
    sizes: list[Size], outputs: set[str], channels: int
) -> tuple[dict[str, Array], list[dict[str, Array]]]:
    """One array of each output for all pictures, which the system can give in huge pages, and each picture's part."""
    types = {"color": np.uint8, "depth": np.float32, "ids": np.int64, "layers": np.int32}
    tails = {name: (channels,) if name == "color" else () for name in OUTPUTS if name in outputs}
    pixels = sum(width * height for width, height in sizes)
    whole: dict[str, Array] = {name: np.empty((pixels, *tail), types[name]) for name, tail in tails.items()}
    parts = []
    first = 0
    for width, height in sizes:
        rows = slice(first, first + width * height)
        parts.append({name: whole[name][rows].reshape(height, width, *tail) for name, tail in tails.items()})
        first = rows.stop
    return whole, parts
