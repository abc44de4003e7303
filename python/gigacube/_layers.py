"""The layers of a scene."""

import json
from collections.abc import Mapping, Sequence, Sized
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _columns, _files, _native, _options
from ._arrays import Array
from ._link import Link
from ._looks import Looks
from ._options import Change, Path

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._native import Items

# A dict of arrays or series, or a data frame.
Attributes = Mapping[str, Any] | Any


class Layer(Looks):
    """Boxes, voxels or meshes in a scene, with their look."""

    def __init__(self, link: Link, place: tuple[int, int]) -> None:
        self._link = link
        # The key of its input, and its position there.
        self._place = place

    def _change(self, changes: list[Change]) -> None:
        _native.set_look(self._link.stage, self._place, changes)
        self._link.changed()

    def _facts(self) -> dict[str, Any]:
        return json.loads(_native.describe(self._link.stage, self._place))  # type: ignore[no-any-return]

    def _shown(self, *, to_sum: bool = False) -> "Items":
        return _native.layer_items(self._link.stage, self._place, to_sum)

    def set(self, **options: Any) -> "Self":
        """Sets any of the command line's look options, as in `set(wireframe=True, on_top=True)`.

        `gigacube.look_options()` lists them. A value is text as it would be typed, or numbers. None clears an option.
        """
        return self._with(options)

    @property
    def name(self) -> str:
        """What the viewer and the legend call it."""
        return str(self._facts()["name"])

    @property
    def kind(self) -> str:
        """What it holds: "boxes", "voxels" or "meshes"."""
        return str(self._facts()["kind"])

    @property
    def index(self) -> int:
        """Its position in `Scene.layers`, which is what `Picture.layers` holds."""
        return int(self._facts()["index"])

    @property
    def count(self) -> int:
        """The number of its items, whatever the filters."""
        return int(self._facts()["count"])

    @property
    def attributes(self) -> list[str]:
        """The names that it can be coloured and filtered by, beside x, y and z."""
        return list(self._facts()["attributes"])

    @property
    def look(self) -> dict[str, Any]:
        """The options that are set on it, as `set` takes them."""
        return {name.replace("-", "_"): value for name, value in self._facts()["look"].items()}

    @property
    def visible(self) -> bool:
        """Whether it is drawn. It can be assigned to."""
        return "hide" not in self.look

    @visible.setter
    def visible(self, visible: bool) -> None:
        self.set(hide=not visible)

    def info(self) -> dict[str, Any]:
        """Its bounds, and the range or the categories of each attribute, as `gigacube info --json` gives them."""
        info: dict[str, Any] = json.loads(_native.info(self._shown()))
        # A look that names x, y or z gives the layer those as attributes for a while.
        names = self.attributes
        return {**info, "attributes": [figures for figures in info["attributes"] if figures["name"] in names]}

    def stats(
        self,
        of: str | None = None,
        *,
        cutoffs: float | Sequence[float] = (),
        by: str | None = None,
        density: str | float | None = None,
    ) -> list[dict[str, Any]]:
        """Sums what passes its filters and its clip box. Gives the rows of `gigacube stats --json`.

        Args:
            of: The attribute that the cut-offs are for.
            cutoffs: There is a row for each, which keeps the items whose `of` is at least that.
            by: There is a row for each of this attribute's categories.
            density: An attribute or a number. It gives each row a mass, by which the means are then weighted.
        """
        return _files.stats_of(self._shown(to_sum=True), of, cutoffs, by, density)

    def export(self, path: Path) -> int:
        """Writes what passes to a .csv, .parquet, .npy, .ply, .vtu or .glb file. Gives the number of items."""
        _files.check_output(path, self._facts()["paths"])
        return _files.export_of(self._shown(to_sum=True), path)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layer) and (self._link, self._place) == (other._link, other._place)

    def __hash__(self) -> int:
        return hash(self._place)

    def __repr__(self) -> str:
        try:
            facts = self._facts()
        except ValueError:
            return f"<gigacube.{type(self).__name__}, removed>"
        look = "".join(f", {name}={value!r}" for name, value in self.look.items())
        kind = facts["kind"] if facts["count"] != 1 else {"boxes": "box", "voxels": "voxel"}.get(facts["kind"], "mesh")
        return f"<gigacube.{type(self).__name__} {facts['name']!r}: {facts['count']:,} {kind}{look}>"


class _Own(Layer):
    """A layer that was made of arrays, and can be given others."""

    def __init__(self, link: Link, items: "Items", name: str, copy: bool) -> None:
        super().__init__(link, (_native.add(link.stage, items), 0))
        self._items = items
        self._name = name
        self._copy = copy

    def info(self) -> dict[str, Any]:
        return {**super().info(), "format": "memory"}

    def _replace(self, items: "Items") -> None:
        _native.replace(self._link.stage, self._place[0], items)
        self._items = items
        self._link.changed()


def box_items(
    base: "Items | None",
    name: str,
    centers: ArrayLike | None,
    size: ArrayLike | None,
    colors: ArrayLike | None,
    rotations: Any,
    attributes: Attributes | None,
    copy: bool,
) -> "Items":
    """The boxes of `base`, with whatever is given in place of their own."""
    if centers is not None:
        centers = _arrays.readable(_arrays.rows_of(centers, 3, "centers"), "centers", keep=copy)
    count = len(centers) if centers is not None else _native.box_count(base) if base else 0
    return _native.boxes(
        base,
        name,
        centers,
        None if size is None else _arrays.sizes_of(size, count, keep=copy),
        None if colors is None else _arrays.colors_of(colors),
        None if rotations is None else _arrays.rotations_of(rotations),
        _columns.attributes_of(attributes, copy=copy),
    )


class Boxes(_Own):
    """A layer from `Scene.add_boxes`."""

    def update(
        self,
        centers: ArrayLike | None = None,
        size: ArrayLike | None = None,
        *,
        attributes: Attributes | None = None,
        colors: ArrayLike | None = None,
        rotations: Any = None,
    ) -> "Self":
        """Replaces what is given, as `Scene.add_boxes` takes it. The rest stays, and so does the look.

        Attributes are replaced or added by name, and one that is None is dropped. The number of boxes may change, if
        all that each has for itself is given anew.
        """
        self._replace(box_items(self._items, self._name, centers, size, colors, rotations, attributes, self._copy))
        return self


class Table(Boxes):
    """A layer from `Scene.add_table`."""

    def __init__(self, link: Link, table: object, name: str, copy: bool, reading: str) -> None:
        super().__init__(link, _columns.table_items(table, name, reading, copy=copy), name, copy)
        self._reading = reading

    def update_table(self, table: object) -> "Self":
        """Replaces all rows by those of another table, read with the same options. The look stays."""
        if isinstance(table, Sized) and len(table) == 0 and self.kind == "boxes":
            # No rows tell a size or a column's type, so the layer keeps its attributes' names alone.
            nothing = dict.fromkeys(self.attributes, np.empty(0))
            return self.update(np.empty((0, 3)), 1, attributes=nothing, colors="ffffff", rotations=(0, 0, 0, 1))
        self._replace(_columns.table_items(table, self._name, self._reading, copy=self._copy))
        return self


class Voxels(_Own):
    """A layer from `Scene.add_voxels`."""

    def __init__(self, link: Link, name: str, array: ArrayLike, attributes: Attributes | None, **grid: Any) -> None:
        self._name = name
        self._grid = grid
        super().__init__(link, self._items_of(array, attributes, **grid), name, True)

    def _items_of(
        self, array: ArrayLike, attributes: Attributes | None, origin: ArrayLike, cell_size: ArrayLike, **reading: Any
    ) -> "Items":
        is_mask = np.asanyarray(array).dtype.kind == "b"
        values = _grid(np.ma.filled(array, False) if is_mask else array, "the array")
        others = [] if attributes is None else _columns.named_columns(attributes)
        for name, other in others:
            if np.shape(other) != np.shape(array)[:3]:
                raise ValueError(f"{name!r} has the shape {np.shape(other)}, and the grid {np.shape(array)[:3]}")
        return _native.voxels(
            self._name,
            values,
            is_mask,
            [(name, _grid(other, repr(name))) for name, other in others],
            _arrays.point(origin, "origin"),
            _arrays.point(np.repeat(cell_size, 3) if np.ndim(cell_size) == 0 else cell_size, "cell_size"),
            _options.reading(reading),
        )

    def update(
        self,
        array: ArrayLike,
        *,
        attributes: Attributes | None = None,
        origin: ArrayLike | None = None,
        cell_size: ArrayLike | None = None,
    ) -> "Self":
        """Replaces the cells and their attributes. The look stays, and only what has changed is sent to the GPU."""
        given = {"origin": origin, "cell_size": cell_size}
        grid = {**self._grid, **{key: value for key, value in given.items() if value is not None}}
        self._replace(self._items_of(array, attributes, **grid))
        self._grid = grid
        return self


def _grid(values: ArrayLike, what: str) -> Array:
    """X × Y × Z × channels. The voxels are made of it at once, so it need not be kept."""
    grid = _arrays.numbers_of(values, what)
    if not 2 <= grid.ndim <= 4 or (grid.ndim == 4 and not 1 <= grid.shape[3] <= 4):
        raise ValueError(f"{what} must be X × Y × Z, or that with up to 4 channels last, not {grid.shape}")
    return _arrays.readable(grid.reshape(grid.shape + (1,) * (4 - grid.ndim)), what)


class Mesh(_Own):
    """A layer from `Scene.add_mesh`."""

    def __init__(self, link: Link, name: str, **given: Any) -> None:
        self._name = name
        self._parts: dict[str, Any] = {"colors": None, "attributes": {}, "face_attributes": {}}
        items, self._parts = self._items_of(given)
        super().__init__(link, items, name, True)

    def _items_of(self, given: dict[str, Any]) -> tuple["Items", dict[str, Any]]:
        parts = dict(self._parts)
        if given["vertices"] is not None:
            parts["vertices"] = _arrays.copied(_arrays.rows_of(given["vertices"], 3, "vertices"), np.float64)
        if given["triangles"] is not None:
            triangles = _arrays.rows_of(given["triangles"], 3, "triangles")
            if not ((triangles >= 0) & (triangles < len(parts["vertices"])) & (triangles % 1 == 0)).all():
                raise ValueError(f"triangles must hold vertex numbers from 0 to {len(parts['vertices']) - 1}")
            parts["triangles"] = _arrays.copied(triangles, np.uint32)
        if given["colors"] is not None:
            parts["colors"] = _arrays.colors_of(given["colors"])
        for key in ("attributes", "face_attributes"):
            columns = _columns.attributes_of(given[key], copy=True)
            parts[key] = {**parts[key], **{name: it and _native.kept_column(name, it) for name, it in columns}}
        lists = ([pair for pair in parts[key].items() if pair[1]] for key in ("attributes", "face_attributes"))
        return _native.mesh(self._name, parts["vertices"], parts["triangles"], parts["colors"], *lists), parts

    def update(
        self,
        vertices: ArrayLike | None = None,
        triangles: ArrayLike | None = None,
        *,
        colors: ArrayLike | None = None,
        attributes: Attributes | None = None,
        face_attributes: Attributes | None = None,
    ) -> "Self":
        """Replaces what is given, as `Scene.add_mesh` takes it. The rest stays, and so does the look."""
        given = {"vertices": vertices, "triangles": triangles, "colors": colors}
        items, parts = self._items_of({**given, "attributes": attributes, "face_attributes": face_attributes})
        self._replace(items)
        self._parts = parts
        return self
