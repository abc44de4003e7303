"""One picture of a Dask data frame. Each worker draws its own partitions, and the pictures merge by depth."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

try:
    import dask
    import pandas as pd
except ImportError as error:
    raise ImportError("drawing on a cluster needs an extra: pip install 'gigacube[dask]'") from error

from . import _native, _options
from ._arrays import Array
from ._camera import Camera, Size, view_of
from ._picture import Picture
from ._scene import Scene

__all__ = ["render"]

# What a pixel shows under these depends on its nearest item alone.
_COLOR_OPTIONS = {"color_by", "colormap", "range", "classes", "colors", "log", "reverse", "legend_unit", "legend_title"}
_LOOK_OPTIONS = {*_COLOR_OPTIONS, "own_colors", "color", "filter", "clip", "cut", "section", "wireframe"}
_SETTINGS = {"flat", "background", "edges"}
_ANNOTATIONS = {"legend", "legend_place", "title"}
_READING = {"position", "box_size", "rotate_z", "empty", "keep_stand_ins"}

# About so many rows of the whole frame say how to read it.
_SURVEYED_ROWS = 1 << 14
# A column with up to so many values in a partition has a row of each among them.
_FEW_VALUES = 1 << 10
# The library takes no more whole numbers than this for codes.
_MOST_CODES = 24
_MERGED_AT_ONCE = 4

_lock = threading.Lock()
_scenes: dict[tuple[Any, ...], Scene] = {}


@dataclass
class _Survey:
    """What holds for all partitions, and which none could tell from its own rows."""

    device: tuple[Any, ...]
    # The position in the whole frame of each partition's first row, and then the number of rows.
    starts: list[int]
    reading: dict[str, Any]
    # By column, the values that stand for "missing".
    stand_ins: dict[str, list[float]]
    camera: Camera
    # The library's `Look`, as JSON would have it.
    look: dict[str, Any]
    color_column: str | None


def render(
    frame: Any,
    camera: Camera | None = None,
    size: Size | None = None,
    *,
    device: int | str | None = None,
    gpu_memory: int | str | None = None,
    **options: Any,
) -> Picture:
    """Draws a Dask data frame of boxes as `Scene.add_table` would read it. Ids are positions in the whole frame.

    The rows stay with their workers. Only pictures cross the network, and two samples of a bounded size that give all
    partitions one box size and one colour scale. Each pixel has one sample, and there is no ambient occlusion.

    Args:
        camera: By default, one that frames all rows.
        device: As for `Scene`, on each worker. So is `gpu_memory`.
        options: Those of colour, `filter`, `clip`, `cut`, `section` and `wireframe`; `flat`, `background`, `edges`,
            `legend` and `title`; and `position`, `box_size`, `rotate_z`, `empty` and `keep_stand_ins`.
    """
    known = _LOOK_OPTIONS | _SETTINGS | _ANNOTATIONS | _READING
    for name in options.keys() - known:
        raise TypeError(f"{name!r} cannot be used across workers; choose from {', '.join(sorted(known))}")
    if isinstance(classes := options.get("classes"), str) and "quantiles" in classes:
        raise ValueError("across workers, give the boundaries of the classes, as from frame[name].quantile()")
    task = dask.delayed
    # Bound here, so that Dask takes no list or tuple in them for part of the graph.
    given = task(_Given(camera, size, (device, gpu_memory), options), traverse=False)

    parts = frame.to_delayed()
    survey = task(_survey)([task(_sample)(part, len(parts)) for part in parts], given)
    values = [task(_color_values)(part, number, survey) for number, part in enumerate(parts)]
    shades = task(_joined_values)(values)
    look = task(_look)(shades, survey, given)
    pictures = [task(_draw)(part, number, survey, look, given) for number, part in enumerate(parts)]
    while len(pictures) > 1:
        starts = range(0, len(pictures), _MERGED_AT_ONCE)
        pictures = [task(_merge)(pictures[start : start + _MERGED_AT_ONCE]) for start in starts]
    picture: Picture = task(_annotate)(pictures[0], shades, survey, given).compute()
    return picture


class _Given:
    """The caller's arguments."""

    def __init__(self, camera: Camera | None, size: Size | None, device: tuple[Any, ...], options: dict[str, Any]):
        self.camera = camera
        self.size = size
        self.device = device
        self.options = options

    def among(self, names: set[str]) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if name in names}


@contextmanager
def _empty_scene(device: tuple[Any, ...]) -> Iterator[Scene]:
    """A process opens its GPU once, and its threads take turns, so that only one partition at a time must fit."""
    with _lock:
        if device not in _scenes:
            _scenes[device] = Scene(device=device[0], gpu_memory=device[1])
        scene = _scenes[device]
        try:
            yield scene
        finally:
            scene.remove(*scene.layers)


def _is_numeric(column: Any) -> bool:
    return bool(column.dtype.kind in "iuf")


def _telling_rows(column: Any) -> list[int]:
    """The rows of a column's extremes, and the first of each of its values if they are few."""
    column = column.reset_index(drop=True)
    rows = []
    if _is_numeric(column):
        column = column[np.isfinite(column.to_numpy(np.float64, na_value=np.nan))]
        rows = [column.idxmin(), column.idxmax()] if len(column) else []
        if column.iloc[: 4 * _FEW_VALUES].nunique() > _FEW_VALUES:
            return rows
    return rows + list(column.drop_duplicates().index[:_FEW_VALUES])


def _sample(part: Any, parts: int) -> tuple[int, Any]:
    """A partition's length, and its share of the rows: a run in which neighbours are likely, and some from all over."""
    half = max(64, _SURVEYED_ROWS // parts // 2)
    rows = {*range(min(half, len(part))), *range(0, len(part), len(part) // half | 1)}
    for _, column in part.items():
        rows.update(_telling_rows(column))
    return len(part), part.iloc[sorted(rows)]


def _survey(samples: list[tuple[int, Any]], given: _Given) -> _Survey:
    starts = np.cumsum([0] + [length for length, _ in samples]).tolist()
    rows = pd.concat([sample for _, sample in samples])
    reading = given.among(_READING)
    with _empty_scene(given.device) as scene:
        layer = scene.add_table(rows, **reading)
        info = layer.info()
        if "stretch" in info or info["kind"] != "boxes":
            raise ValueError("across workers, the positions must be lengths, and not degrees or the numbers of cells")
        if "size_columns" not in info and reading.get("box_size") is None:
            if "box_size" not in info or (_native.are_points(layer._items) and len(rows) < starts[-1]):
                raise ValueError("the rows lie on no even grid, so no worker can tell their size: give box_size")
            reading["box_size"] = info["box_size"]
        reading.update(rotate_z=info.get("rotation_z"), keep_stand_ins=True)
        if given.options.get("section") is not None and (bounds := scene.bounds) is not None:
            # The sample may miss where the plane meets the rows, so the camera frames all of its way through them.
            scene.add_boxes(bounds.mean(axis=0), bounds[1] - bounds[0])
            scene.set(section=given.options["section"])
        view = view_of(given.camera, given.size)
        camera = Camera._of(*_native.frames(scene._stage, _options.edit(given.among(_SETTINGS)), [view])[0][0])
        look = json.loads(_native.shown_look(scene._stage, layer.set(**given.among(_LOOK_OPTIONS))._place))

    stand_ins = {}
    for figures in info["attributes"]:
        if figures.get("min") is not None and figures["name"] in rows and _is_numeric(column := rows[figures["name"]]):
            ends = pd.Series([figures["min"], figures["max"]]).astype(column.dtype)
            if len(apart := column[~column.between(*ends)].dropna().unique()):
                stand_ins[figures["name"]] = apart.tolist()
    columns = {**dict(zip("xyz", info.get("position_columns", ()))), **{str(name).lower(): name for name in rows}}
    name = look["color"] and look["color"]["attribute"]
    color_column = name and (name if name in rows else columns[name.lower()])
    return _Survey(given.device, starts, reading, stand_ins, camera, look, color_column)


def _column(part: Any, name: str, survey: _Survey) -> Any:
    column = part[name]
    if name not in survey.stand_ins:
        return column
    return (column if column.dtype.kind == "f" else column.convert_dtypes()).mask(column.isin(survey.stand_ins[name]))


def _color_values(part: Any, number: int, survey: _Survey) -> tuple[Any, Any] | None:
    """The values at the rows that one scene would take its range from, and those that tell of the others."""
    if survey.color_column is None:
        return None
    column = _column(part, survey.color_column, survey)
    if not _is_numeric(column):
        return column.drop_duplicates(), column.iloc[:0]
    stride = survey.starts[-1] // _native.range_samples | 1
    return column.iloc[-survey.starts[number] % stride :: stride], column.iloc[_telling_rows(column)]


def _joined_values(values: list[tuple[Any, Any] | None]) -> Any:
    """A short column that has the colour scale of the whole."""
    if values[0] is None:
        return None
    sample, telling = (pd.concat(pieces, ignore_index=True) for pieces in zip(*values))
    if not len(telling):
        return sample
    if sample.nunique() <= _MOST_CODES:
        # They may be codes, each of which gets a colour, however rare it is.
        return pd.concat([sample, telling[~telling.isin(sample)].drop_duplicates()])
    # In place of the sample's own extremes, so that its quantiles stay as they are.
    sample.iloc[_telling_rows(sample)[:2]] = [telling.min(), telling.max()]
    return sample


def _add_shades(scene: Scene, shades: Any, survey: _Survey, given: _Given) -> Any:
    name = survey.look["color"]["attribute"]
    layer = scene.add_boxes(np.zeros((len(shades), 3), np.float32), attributes={name: shades}, name="table")
    return layer.set(**{**given.among(_COLOR_OPTIONS), "color_by": name})


def _look(shades: Any, survey: _Survey, given: _Given) -> str:
    if shades is None:
        return json.dumps(survey.look)
    with _empty_scene(survey.device) as scene:
        # The library spells out the scale of layers that share one.
        twins = [_add_shades(scene, shades, survey, given) for _ in range(2)]
        color = json.loads(_native.shown_look(scene._stage, twins[0]._place))["color"]
    return json.dumps({**survey.look, "color": color})


def _draw(part: Any, number: int, survey: _Survey, look: str, given: _Given) -> dict[str, Array]:
    with _empty_scene(survey.device) as scene:
        if len(part):
            part = part.assign(**{name: _column(part, name, survey) for name in survey.stand_ins})
            _native.put_look(scene._stage, scene.add_table(part, copy=False, **survey.reading)._place, look)
        picture = scene.render(
            survey.camera, samples=1, ambient_occlusion=False, legend=False, **given.among(_SETTINGS)
        )
    picture.ids[picture.ids >= 0] += survey.starts[number]
    return {"color": picture.color, "depth": picture.depth, "ids": picture.ids}


def _merge(pictures: list[dict[str, Array]]) -> dict[str, Array]:
    """Where depths tie, the earlier partition wins, as the lower id does in one scene."""
    merged = {name: array.copy() for name, array in pictures[0].items()}
    for picture in pictures[1:]:
        is_nearer = picture["depth"] < merged["depth"]
        for name, array in merged.items():
            array[is_nearer] = picture[name][is_nearer]
    return merged


def _annotate(arrays: dict[str, Array], shades: Any, survey: _Survey, given: _Given) -> Picture:
    color = arrays["color"].copy()
    with _empty_scene(survey.device) as scene:
        if shades is not None:
            _add_shades(scene, shades, survey, given)
        edit = _options.edit(given.among(_SETTINGS | _ANNOTATIONS))
        _native.annotate(scene._stage, edit, view_of(survey.camera, None), color)
    return Picture(survey.camera, {**arrays, "color": color}, has_one_layer=True)
