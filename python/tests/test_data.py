"""Data as people have it."""

import gc as collector
import weakref
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import CAMERA, assert_same, flat

import gigacube as gc

BLOCK = (10, 10, 5)


class Tensor:
    def __init__(self, array: Any) -> None:
        self.array = array

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return self.array


def picture_of(scene: gc.Scene, layer: gc.Layer) -> gc.Picture:
    picture = flat(scene)
    scene.remove(layer)
    return picture


def figures(layer: gc.Layer, name: str) -> dict[str, Any]:
    return next(it for it in layer.info()["attributes"] if it["name"] == name)


def test_centers_of_any_type_and_layout_give_one_picture(scene: gc.Scene, model: pd.DataFrame, tmp_path: Path) -> None:
    centers = np.ascontiguousarray(model[["x", "y", "z"]]).round()
    expected = picture_of(scene, scene.add_boxes(centers, BLOCK))
    np.save(tmp_path / "centers.npy", np.asfortranarray(centers))
    wide = np.zeros((2 * len(centers), 7))
    wide[::2, 1::2] = centers
    unaligned = np.zeros(len(centers), [("pad", "u1"), ("center", "f8", 3)])
    unaligned["center"] = centers
    for form in [
        *(centers.astype(dtype) for dtype in ("f2", "f4", ">f8", np.longdouble, "u1", ">i2", "i8", "u8", object)),
        np.asfortranarray(centers),
        wide[::2, 1::2],
        centers[::-1, ::-1].copy()[::-1, ::-1],
        unaligned["center"],
        np.rec.fromarrays(centers.T, names="x,y,z"),
        np.load(tmp_path / "centers.npy", mmap_mode="r"),
        centers.tolist(),
        Tensor(centers),
        pd.DataFrame(centers),
        pl.DataFrame(centers),
    ]:
        for copy in (True, False):
            assert_same(picture_of(scene, scene.add_boxes(form, BLOCK, copy=copy)), expected)


def test_columns_keep_their_values_and_their_gaps(scene: gc.Scene) -> None:
    big = 2**60
    numbers = [
        np.ma.array([big, 7, big + 1], mask=[0, 1, 0]),
        pd.Series([big, None, big + 1], dtype="Int64"),
        pd.Series([big, None, big + 1], dtype="int64[pyarrow]"),
        pl.Series([big, None, big + 1]),
        pa.array([big, None, big + 1]),
        pa.chunked_array([[big], [None, big + 1]]),
        [big, None, big + 1],
        np.array([big, "NaT", big + 1], "datetime64[ns]"),
    ]
    for values in numbers:
        layer = scene.add_boxes(np.eye(3), attributes={"v": values})
        assert figures(layer, "v")["missing"] == 1
        assert layer.filter(f"v > {big}").stats()[0]["count"] == 1, values
    words = ["ore", None, "air"]
    for values in [
        words,
        ["ore", float("nan"), "air"],
        np.ma.array(["ore", "x", "air"], mask=[0, 1, 0]),
        np.array([b"ore", b"", b"air"]),
        pd.Series(words),
        pd.Series(words, dtype=object),
        pd.Categorical(words),
        pl.Series(words),
        pl.Series(words, dtype=pl.Categorical),
        pa.array(words).dictionary_encode(),
    ]:
        layer = scene.add_boxes(np.eye(3), attributes={"v": values})
        assert figures(layer, "v")["missing"] == 1
        assert layer.filter('v == "ore"').stats()[0]["count"] == 1, values


def test_tables_are_read_as_their_file_is(scene: gc.Scene, model: pd.DataFrame, tmp_path: Path) -> None:
    model.loc[model.index[::7], "grade"] = np.nan
    model["is_rich"] = model.grade > 1
    model.to_csv(tmp_path / "pit.csv", index=False)
    (layer,) = scene.open(tmp_path / "pit.csv")
    by_grade = flat(scene)
    by_rock = picture_of(scene, layer.color_by("rock"))
    arrow = pa.table(model)
    layers = [scene.add_table(table) for table in (model, arrow)]
    assert layers[0].info() == layers[1].info()
    scene.remove(*layers)
    for table in [
        model,
        model.astype({"rock": "category", "grade": "Float64"}),
        model.set_index(["x", "y", "z"]),
        pl.from_pandas(model),
        arrow,
        pa.concat_tables([arrow[:50], arrow[50:]]),
        {name: column.to_numpy() for name, column in model.items()},
        model.to_records(index=False),
    ]:
        layer = scene.add_table(table)
        assert_same(flat(scene), by_grade)
        assert_same(picture_of(scene, layer.color_by("rock")), by_rock)


def test_changing_or_freeing_an_array_changes_nothing(scene: gc.Scene, model: pd.DataFrame) -> None:
    centers = np.array(model[["x", "y", "z"]])
    grade = np.array(model["grade"])
    read_only = grade.view()
    read_only.flags.writeable = False
    layers = [scene.add_boxes(centers, BLOCK, attributes={"grade": read_only}), scene.add_table(model)]
    before = scene.render(size=(64, 48), flat=True, color_by="grade", filter="grade > 1")
    sums = [layer.stats("grade") for layer in layers]
    centers[:] = np.nan
    grade[:] = 0
    model.loc[:, ["x", "grade"]] = 1e6
    del centers, grade, read_only
    assert_same(scene.render(size=(64, 48), flat=True, color_by="grade", filter="grade > 1"), before)
    assert [layer.stats("grade") for layer in layers] == sums


@pytest.mark.parametrize("is_frozen, copy, is_shared", [(True, True, True), (False, False, True), (False, True, False)])
def test_only_what_could_change_is_copied(scene: gc.Scene, is_frozen: bool, copy: bool, is_shared: bool) -> None:
    centers = np.ones((5, 3), np.float32)
    centers.flags.writeable = not is_frozen
    watch = weakref.ref(centers)
    layer = scene.add_boxes(centers, copy=copy)
    del centers
    assert (watch() is not None) == is_shared
    scene.remove(layer)
    del layer
    collector.collect()
    assert scene.layers == []
    assert watch() is None


def test_masked_centers_are_not_drawn_and_the_rest_keep_their_ids(scene: gc.Scene) -> None:
    centers = np.ma.array([[20, 30, 10], [40, 30, 10], [60, 30, 10]], mask=[[0] * 3, [0, 1, 0], [0] * 3])
    scene.add_boxes(centers, 15)
    assert np.unique(flat(scene).ids).tolist() == [-1, 0, 2]


def test_sizes_colors_and_rotations_reach_their_boxes(scene: gc.Scene) -> None:
    turn = np.array([[1, -1, 0], [1, 1, 0], [0, 0, 2**0.5]]) / 2**0.5
    quaternion = (0, 0, np.sin(np.pi / 8), np.cos(np.pi / 8))
    for rotations in ([np.eye(3), turn], [(0, 0, 0, 1), quaternion]):
        layer = scene.add_boxes(
            [[-9, 0, 0], [0, 0, 0]], [[2, 2, 2], [8, 1, 4]], rotations=rotations, colors=np.eye(3)[:2]
        )
        picture = scene.render(gc.Camera((0, 0, 10), (0, 0, 0), ortho=21), (21, 21), flat=True)
        assert [picture.ids[10, 1], picture.ids[8, 12], picture.ids[12, 12]] == [0, 1, -1]
        assert [picture.color[10, 1].tolist(), picture.color[8, 12].tolist()] == [[255, 0, 0], [0, 255, 0]]
        assert picture.depth[8, 12] == pytest.approx(8, abs=1e-3)
        scene.remove(layer)


def test_voxels_are_read_as_their_file_is(scene: gc.Scene, tmp_path: Path) -> None:
    cells = np.random.default_rng(2).integers(0, 200, (8, 6, 4)) * (np.indices((8, 6, 4)).sum(0) % 3 > 0)
    np.save(tmp_path / "grid.npy", cells)
    expected = picture_of(scene, scene.open(tmp_path / "grid.npy", box_size="10,10,5")[0])
    for form in [cells, np.asfortranarray(cells.astype(">u2")), cells[::-1].copy()[::-1], np.ma.masked_equal(cells, 0)]:
        assert_same(picture_of(scene, scene.add_voxels(form, cell_size=BLOCK)), expected)
    layer = scene.add_voxels(cells > 0, origin=(1, 2, 3), cell_size=0.5, attributes={"v": cells})
    assert (layer.attributes, layer.count) == (["v"], np.count_nonzero(cells))
    assert scene.bounds.tolist() == [[1, 2, 3], [5, 5, 5]]
    assert layer.update(cells > 100, attributes={"v": cells}).count == np.count_nonzero(cells > 100)
    assert scene.add_voxels(cells, empty=None).count == cells.size


def test_mesh_at_map_coordinates_has_its_depth_and_its_faces_values(scene: gc.Scene) -> None:
    middle = np.array([547_000.25, 7_000_000.5, 300])
    square = middle + [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
    mesh = scene.add_mesh(
        square, [[0, 1, 2], [0, 2, 3]], colors="ff8000", face_attributes={"side": pl.Series(["a", "b"])}
    )
    camera = gc.Camera(middle + [0, 0, 5], middle, ortho=4)
    picture = scene.render(camera, (8, 8), flat=True)
    assert (picture.ids >= 0).sum() == 16 and picture.color[3, 3].tolist() == [255, 128, 0]
    mesh.update(square + [0, 0, 1]).filter('side == "a"')
    depth = scene.render(camera, (8, 8), flat=True).depth
    assert depth[5, 5] == pytest.approx(4, abs=1e-3) and depth[2, 2] == np.inf


def test_update_replaces_only_what_it_is_given(scene: gc.Scene, model: pd.DataFrame) -> None:
    centers = model[["x", "y", "z"]].to_numpy()
    moved = centers + [12, 0, 3]
    fresh = scene.add_boxes(moved, BLOCK, attributes=model[["grade"]]).color_by("grade").filter("grade > 1")
    expected = picture_of(scene, fresh)
    layer = scene.add_boxes(centers, BLOCK, attributes=model[["grade"]]).color_by("grade").filter("grade > 1")
    layer.update(centers=moved)
    with pytest.raises(ValueError, match="5 items but 192 values"):
        layer.update(centers[:5])
    assert_same(flat(scene), expected)
    assert layer.update(centers[:5], attributes={"grade": np.arange(5)}).count == 5
    assert layer.update(np.zeros((0, 3)), attributes={"grade": []}).count == 0


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda it: it.add_boxes(np.zeros((3, 9))), ValueError, "transpose"),
        (lambda it: it.add_boxes(np.zeros((2, 3), complex)), TypeError, "real numbers"),
        (lambda it: it.add_boxes(np.eye(3), size=-1), ValueError, "negative"),
        (lambda it: it.add_boxes(np.eye(3), colors=[300, 0, 0]), ValueError, "0 to 255"),
        (lambda it: it.add_boxes(np.eye(3), rotations=2 * np.eye(3)), ValueError, "scales"),
        (lambda it: it.add_boxes(np.eye(3), attributes={"a": [1, 2]}), ValueError, "3 items but 2"),
        (lambda it: it.add_table({"a": ["p"], "b": ["q"]}), ValueError, "position"),
        (lambda it: it.add_table({"x": [1], "y": [1, 2], "z": [1]}), ValueError, "has 1 rows"),
        (lambda it: it.add_table([1, 2]), TypeError, "no named columns"),
        (lambda it: it.add_voxels(np.ones(5)), ValueError, "X × Y × Z"),
        (lambda it: it.add_mesh(np.eye(3), [[0, 1, -1]]), ValueError, "from 0 to 2"),
        (lambda it: it.open("missing.csv"), FileNotFoundError, "missing.csv"),
        (lambda it: it.open("pit.csv", boxsize=2), TypeError, "box_size"),
        (lambda it: it.open("demo:blocks:1k", box_size=2), ValueError, "apply to files"),
        (lambda it: it.render(CAMERA, (0, 5)), ValueError, "one pixel"),
        (lambda it: it.render(CAMERA, flatt=True), TypeError, "choose from .*flat"),
        (lambda it: it.render(CAMERA, samples="many"), ValueError, "samples"),
        (lambda it: it.render(gc.Camera((1, 1, 1), (1, 1, 1))), ValueError, "both at"),
        (lambda it: gc.Scene(device="no such device"), RuntimeError, "no usable"),
    ],
)
def test_bad_input_is_an_ordinary_exception(scene: gc.Scene, call: Any, error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        call(scene)
    assert scene.layers == []


@pytest.mark.parametrize("nothing", [None, np.nan])
def test_a_column_with_no_values_has_no_category(scene: gc.Scene, model: pd.DataFrame, nothing: object) -> None:
    layer = scene.add_table(model)
    for kept, count in [('rock == "ore"', 0), ("rock=ore", 0), ("rock!=ore", len(model))]:
        layer.update_table(model).filter(kept).update_table(model.assign(rock=nothing))
        assert layer.stats()[0]["count"] == count


def test_a_table_may_be_empty_for_a_while(scene: gc.Scene, model: pd.DataFrame) -> None:
    layer = scene.add_table(model).color_by("rock").filter('rock != "ore" and grade > 1')
    before = flat(scene)
    assert layer.update_table(model.iloc[:0]).count == 0
    layer.update_table(model)
    assert_same(flat(scene), before)


def test_odd_columns_do_not_refuse_their_table(scene: gc.Scene, model: pd.DataFrame) -> None:
    frame = pl.from_pandas(model).with_columns(note=None, key=pl.lit(7, pl.Int128))
    assert scene.add_table(frame).stats()[0]["attributes"]["key"]["max"] == 7
    with pytest.warns(UserWarning, match="'tags'"):
        assert scene.add_table(model.assign(tags=[[1]] * len(model))).attributes == ["grade", "rock"]


@pytest.mark.parametrize("size", [10 / 3, np.full((2, 3), 10 / 3)])
def test_sums_have_every_digit_of_the_sizes(scene: gc.Scene, size: Any) -> None:
    boxes = scene.add_boxes([(0, 0, 0), (5, 0, 0)], size)
    assert boxes.stats()[0]["volume"] == pytest.approx(2000 / 27, rel=1e-14)


def test_a_grid_says_which_cells_it_took_for_missing(scene: gc.Scene) -> None:
    grid = np.random.default_rng(0).integers(1, 9, (8, 8, 8), np.uint16)
    grid[:2] = 999
    with pytest.warns(UserWarning, match="999.*keep_stand_ins"):
        assert scene.add_voxels(grid).count == 384


def test_an_export_keeps_alpha(scene: gc.Scene, tmp_path: Path) -> None:
    scene.add_boxes([(0, 0, 0)], colors="ff000040").export(tmp_path / "glass.csv")
    assert pd.read_csv(tmp_path / "glass.csv").alpha.tolist() == [0x40]
