"""Layers on a GPU, and the ways to look at them."""

import itertools
import json
import os
import sys
import threading
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _options
from ._arrays import point
from ._camera import Camera, Size, size_of, view_of
from ._files import Inputs
from ._layers import Attributes, Boxes, Layer, Mesh, Table, Voxels, box_items
from ._link import Link
from ._looks import Looks
from ._options import Change, Path
from ._picture import OUTPUTS, Item, Picture, blank_arrays
from ._window import Window

if TYPE_CHECKING:
    from .notebook import View

_L = TypeVar("_L", bound=Layer)

# `Scene.frames` draws about so many pixels at a time.
_BATCH_PIXELS = 1 << 24


class Scene(Looks):
    """Layers on a GPU, with a camera and the settings of the picture. It needs no display.

    The calls that set a look, such as `color_by` and `cut`, act on each present layer that they suit. Any thread may
    use a scene, and calls take turns.

    Args:
        device: A device's number in `gigacube devices`, or part of its name. By default, the best that is usable.
        gpu_memory: Use at most so much of the GPU's own memory: bytes, or text such as "6GB".

    Raises:
        RuntimeError: If there is no usable Vulkan device. The message says what to install.
    """

    def __init__(self, *, device: int | str | None = None, gpu_memory: int | str | None = None) -> None:
        memory = gpu_memory if gpu_memory is None or isinstance(gpu_memory, str) else str(int(gpu_memory))
        self._link = Link(None if device is None else str(device), memory)
        self._stage = self._link.stage
        self._own: dict[tuple[int, int], Layer] = {}
        self._window: Window | None = None

    def _change(self, changes: list[Change]) -> None:
        _native.configure(self._stage, ("{}", changes), None)
        self._link.changed()

    def _added(self, layer: _L) -> _L:
        self._own[layer._place] = layer
        self._link.changed()
        return layer

    def add_boxes(
        self,
        centers: ArrayLike,
        size: ArrayLike = 1.0,
        *,
        attributes: Attributes | None = None,
        colors: ArrayLike | None = None,
        rotations: Any = None,
        name: str = "boxes",
        copy: bool = True,
    ) -> Boxes:
        """Adds a layer of boxes. A box's id is its row.

        Args:
            centers: N×3 numbers of any type. A box whose centre is NaN or masked is not drawn.
            size: Full edge lengths: one or three for all boxes, or N or N×3.
            attributes: Names, each with N numbers or categories to colour and filter by; or a data frame.
            colors: "RRGGBB", or three or four channels, for all boxes or for each. They run to 1 or to 255.
            rotations: Quaternions (x, y, z, w), 3×3 matrices or a SciPy `Rotation`, for all boxes or for each.
            name: What the viewer and the legend call the layer.
            copy: With False, the layer shares even arrays that can be written to, and you leave them unchanged for as
                long as it has them. Read-only arrays and memory maps, and Arrow and Polars data, are always shared.
        """
        if centers is None:
            raise TypeError("centers must be an N×3 array, not None")
        items = box_items(None, name, centers, size, colors, rotations, attributes, copy)
        return self._added(Boxes(self._link, items, name, copy))

    def add_table(self, table: object, *, name: str = "table", copy: bool = True, **reading: Any) -> Table:
        """Adds a table, whose columns are read as those of a file are: positions, sizes, colours and attributes.

        Args:
            table: A pandas, Polars or Arrow table, a dict of columns or a structured array.
            copy: As for `add_boxes`.
            reading: As for `open`.
        """
        return self._added(Table(self._link, table, name, copy, _options.reading(reading)))

    def add_voxels(
        self,
        array: ArrayLike,
        origin: ArrayLike = (0, 0, 0),
        cell_size: ArrayLike = 1.0,
        *,
        attributes: Attributes | None = None,
        empty: float | None = 0,
        keep_stand_ins: bool = False,
        name: str = "voxels",
    ) -> Voxels:
        """Adds the cells of a grid, whose values become the attribute "value". A voxel's id is its index in C order.

        Args:
            array: X×Y×Z numbers or booleans, or that with three or four channels of colour last. For a Z, Y, X
                stack, give `stack.T`.
            origin: The lowest corner of cell (0, 0, 0).
            cell_size: One edge length, or three.
            attributes: Names, each with a further X×Y×Z array.
            empty: The value of the cells that are not drawn. With None, only NaN and masked cells are left out.
            keep_stand_ins: Whether to draw a value such as -99 or 9999 that stands apart from all others.
        """
        grid = {"origin": origin, "cell_size": cell_size, "empty": np.nan if empty is None else empty}
        return self._added(Voxels(self._link, name, array, attributes, **grid, keep_stand_ins=keep_stand_ins))

    def add_mesh(
        self,
        vertices: ArrayLike,
        triangles: ArrayLike,
        *,
        colors: ArrayLike | None = None,
        attributes: Attributes | None = None,
        face_attributes: Attributes | None = None,
        name: str = "mesh",
    ) -> Mesh:
        """Adds a surface, which is seen from both sides.

        Args:
            vertices: N×3 numbers, which may be map coordinates.
            triangles: M×3 vertex numbers.
            colors: One colour, or one for each vertex, as for `add_boxes`.
            attributes: Names, each with a value for each vertex.
            face_attributes: Names, each with a value for each triangle.
        """
        if vertices is None or triangles is None:
            raise TypeError("a mesh needs vertices and triangles")
        given = {"colors": colors, "attributes": attributes, "face_attributes": face_attributes}
        return self._added(Mesh(self._link, name, vertices=vertices, triangles=triangles, **given))

    def open(self, input: Inputs, *more: Path, **reading: Any) -> list[Layer]:
        """Adds any input of the command line, and gives its layers.

        Args:
            input: A file, a folder, "demo:NAME[:COUNT]" or a saved session, which also sets the camera and the picture.
            more: Further files, such as the survey and the assays that go with a file of collars.
            reading: The command line's reading options, as in `position=("a", "b", "c")`, `box_size=5` or `empty=-99`.
                `--as` is `kind`.
        """
        keys = _native.open(self._stage, _options.paths(input) + _options.paths(more), _options.reading(reading))
        self._link.changed()
        return [layer for layer in self.layers if layer._place[0] in keys]

    def remove(self, *layers: Layer) -> None:
        """Takes layers out. Those of one file go together."""
        if any(layer._link is not self._link for layer in layers):
            raise ValueError("that layer belongs to another scene")
        _native.remove(self._stage, [layer._place for layer in layers])
        for layer in layers:
            self._own.pop(layer._place, None)
        self._link.changed()

    @property
    def layers(self) -> list[Layer]:
        """The layers, in the order in which they were added."""
        return [self._own.get(place) or Layer(self._link, place) for place in _native.layers(self._stage)]

    @property
    def device(self) -> str:
        """The name of the GPU."""
        return self._link.device

    @property
    def bounds(self) -> NDArray[np.float64] | None:
        """The lowest and the highest corner of the visible layers, unless they hold nothing."""
        corners = _native.bounds(self._stage)
        return None if corners is None else np.array(corners)

    @property
    def camera(self) -> Camera:
        """The camera of `show`, and of `render` unless that is given one. With None assigned, it frames the layers."""
        return Camera._of(_native.frames(self._stage, ("{}", []), [(None, None)])[0][0][0], None)

    @camera.setter
    def camera(self, camera: Camera | None) -> None:
        camera = camera or Camera()
        _native.configure(self._stage, _options.edit({"size": camera.size} if camera.size else {}), camera._json)
        self._link.changed()

    @property
    def settings(self) -> dict[str, Any]:
        """Each setting of the picture with its value, as `set` takes them."""
        return json.loads(_native.settings(self._stage))  # type: ignore[no-any-return]

    @property
    def picked(self) -> Item | None:
        """The highlighted item, which is the one that was last clicked in the viewer or the notebook."""
        return _item(_native.picked(self._stage))

    def set(self, **options: Any) -> "Scene":
        """Sets the picture's settings, and look options for all layers. None puts one back to its default.

        They are named as on the command line: `size`, `background`, `samples`, `flat`, `title`, `axes`, `scale_bar`,
        `shadows`, `sun`, `stretch`, `time` and so on. `--no-legend` is `legend=False`. `settings` has them all.
        """
        _native.configure(self._stage, _options.edit(options), None)
        self._link.changed()
        return self

    @overload
    def render(
        self, camera: Camera | None = None, size: Size | None = None, *, outputs: Collection[str] = ..., **options: Any
    ) -> Picture: ...

    @overload
    def render(
        self, camera: Iterable[Camera], size: Size | None = None, *, outputs: Collection[str] = ..., **options: Any
    ) -> list[Picture]: ...

    def render(
        self,
        camera: Camera | Iterable[Camera] | None = None,
        size: Size | None = None,
        *,
        outputs: Collection[str] = OUTPUTS,
        **options: Any,
    ) -> Picture | list[Picture]:
        """Draws a picture, or one for each of a list of cameras, with drawing and reading back overlapped.

        Args:
            camera: By default the scene's own.
            size: The width and the height. By default the camera's, or the scene's, or 1920×1080.
            outputs: Which of "color", "depth", "ids" and "layers" to read back.
            options: As for `set`, but for this call alone, as in `flat=True`, `samples=1` or `filter="grade > 2"`.
        """
        views = _views(camera, size)
        wanted = {outputs} if isinstance(outputs, str) else {*outputs}
        if not wanted or not wanted <= {*OUTPUTS}:
            raise ValueError(f"choose outputs from {', '.join(OUTPUTS)}")
        edit = _options.edit(options)
        while True:
            frames, channels, layer_count, is_stretched = _native.frames(self._stage, edit, views)
            # The ids of a single layer tell where it is, so that array is made only if it is asked for.
            is_single = layer_count == 1 and {"ids", "layers"} <= wanted
            whole, parts = blank_arrays(
                [it for _, it in frames], wanted - {"layers"} if is_single else wanted, channels
            )
            # Another thread may add a layer between the two calls.
            if _native.render(self._stage, edit, frames, *map(whole.get, OUTPUTS)) <= 1 or not is_single:
                break
        cameras = [Camera._of(*it, is_stretched=is_stretched) for it in frames]
        pictures = [Picture(own, part, has_one_layer=is_single) for own, part in zip(cameras, parts)]
        return pictures[0] if camera is None or isinstance(camera, Camera) else pictures

    def frames(self, cameras: Iterable[Camera], size: Size | None = None, **options: Any) -> Iterator[Picture]:
        """As `render` does for a list, but a batch at a time, so that any number of cameras fit in memory."""
        cameras = iter(cameras)
        count = 1
        while pictures := self.render(list(itertools.islice(cameras, count)), size, **options):
            count = max(1, _BATCH_PIXELS // (pictures[0].size[0] * pictures[0].size[1]))
            yield from pictures

    def turntable(self, count: int, camera: Camera | None = None, size: Size | None = None) -> list[Camera]:
        """So many cameras at even steps around the scene, starting from `camera`, as `--turntable` has them."""
        return [Camera._of(*it) for it in _native.turntable(self._stage, view_of(camera, size), count)]

    def read_cameras(self, path: Path, size: Size | None = None) -> list[Camera]:
        """The cameras in a JSON file, as `--cameras` reads it."""
        with open(path, "rb") as file:
            return [Camera._of(*it) for it in _native.listed_cameras(self._stage, file.read(), view_of(None, size)[1])]

    def film(
        self,
        path: Path,
        camera: Camera | Iterable[Camera] | None = None,
        size: Size | None = None,
        *,
        sweep: int | None = None,
        normal: ArrayLike | None = None,
        fps: int | None = None,
        **options: Any,
    ) -> None:
        """Writes a picture for each of a list of cameras, or for each step of a section that sweeps through the layers.

        Args:
            path: A .gif or .mp4 file, or a name with a number in it, as in "turn-%03d.png". MP4 needs ffmpeg.
            sweep: The number of steps, all seen by one camera.
            normal: The way that it steps. By default that of the scene's own section, or else upward.
            fps: The pictures in a second.
            options: As for `render`.
        """
        views = _views(camera, size)
        if sweep is not None and len(views) != 1:
            raise ValueError("a sweep has one camera")
        steps = None if sweep is None else (sweep, None if normal is None else point(normal, "normal"))
        _native.film(self._stage, _options.edit(options), views, steps, os.fspath(path), fps)

    def keep_view(self, name: str) -> None:
        """Keeps the camera and the section under a name, which the viewer and a saved session then have."""
        _native.keep_view(self._stage, name)

    def go_to_view(self, name: str) -> None:
        """Goes back to a view that was kept."""
        _native.go_to_view(self._stage, name)
        self._link.changed()

    def pick(self, x: int, y: int, camera: Camera | None = None, size: Size | None = None) -> Item | None:
        """The item at a pixel of the picture that `render` would draw, counted from its top left corner."""
        return _item(_native.pick(self._stage, view_of(camera, size), (x, y)))

    def save(self, path: Path) -> None:
        """Writes a .gigacube session file, which `open` and the program read. All layers must have come from files."""
        _native.save_session(self._stage, os.fspath(path))

    def show(self, *, block: bool = True, notebook: bool | None = None, size: Size | None = None) -> "Window | View":
        """Opens the viewer on this scene, or in a notebook gives a live view that can be orbited and picked.

        Args:
            block: With False the call returns at once, and the window follows what the program goes on to change. On
                macOS, where only the main thread may have a window, it must be True.
            notebook: Whether to give the notebook's view. By default, if this is a Jupyter kernel.
            size: The picture's width and height.
        """
        size = None if size is None else size_of(size)
        if _is_kernel() if notebook is None else notebook:
            from .notebook import View

            return View(self, size or (800, 500))
        if sys.platform == "darwin" and not (block and threading.current_thread() is threading.main_thread()):
            raise RuntimeError("on macOS, show() must block the main thread: change the scene from another one")
        if self._window is None or not self._window.is_open:
            self._window = Window(_native.show(self._stage, size))
        if block:
            self._window.wait()
            self._link.changed()
        return self._window

    def __repr__(self) -> str:
        layers = "".join(f"\n  {number}: {layer!r}" for number, layer in enumerate(self.layers))
        return f"<gigacube.Scene on {self.device}{layers or ', with no layers'}>"


def _views(cameras: Camera | Iterable[Camera] | None, size: Size | None) -> list[tuple[str | None, Size | None]]:
    return [view_of(it, size) for it in cameras] if isinstance(cameras, Iterable) else [view_of(cameras, size)]


def _item(found: tuple[int, int, list[tuple[str, str]], list[float] | None] | None) -> Item | None:
    if found is None:
        return None
    layer, item, values, at = found
    return Item(layer, item, dict(values), None if at is None else (at[0], at[1], at[2]))


def _is_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
