"""Pictures, sums and files, against the command line's and against geometry."""

import doctest
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from conftest import CAMERA, CAMERA_FLAGS, SIZE, assert_same, flat, pixels_of, program
from PIL import Image

import gigacube as gc


@pytest.fixture
def pit(model: pd.DataFrame, tmp_path: Path) -> Path:
    model.to_csv(tmp_path / "pit.csv", index=False)
    return tmp_path / "pit.csv"


@pytest.mark.parametrize(
    "flags, options",
    [
        (
            "--color-by grade --colormap magma --range 0..3 --filter grade>0.5 --samples 2 --title Pit --axes"
            " --theme light --measure 0,0,20:80,60,20",
            dict(
                color_by="grade",
                colormap="magma",
                range=(0, 3),
                filter="grade>0.5",
                samples=2,
                title="Pit",
                axes=True,
                theme="light",
                measure=((0, 0, 20), (80, 60, 20)),
            ),
        ),
        (
            "--flat --background transparent --cut 40,30,10:1,-1,1 --classes 1,2 --colors ff0000,00ff00,0000ff",
            dict(
                flat=True,
                background="transparent",
                cut=((40, 30, 10), (1, -1, 1)),
                classes=[1, 2],
                colors=["ff0000", (0, 1, 0), (0, 0, 255)],
            ),
        ),
    ],
)
def test_pictures_equal_the_command_lines(scene: gc.Scene, pit: Path, flags: str, options: dict[str, Any]) -> None:
    png, depth, ids = (pit.with_name(name) for name in ("pit.png", "depth.npy", "ids.npy"))
    program("render", pit, "-o", png, "--depth", depth, "--ids", ids, "--size", "320x200", *flags.split())
    scene.open(pit)
    picture = scene.render(size=(320, 200), **options)
    assert (picture.ids >= 0).mean() > 0.05
    for ours, theirs in [(picture.color, pixels_of(png)), (picture.depth, np.load(depth)), (picture.ids, np.load(ids))]:
        np.testing.assert_array_equal(ours, theirs, strict=True)
    picture.save(png)
    np.testing.assert_array_equal(pixels_of(png), picture.color)
    assert picture._repr_png_() == png.read_bytes()


def test_depth_projected_back_through_k_lands_on_the_boxes(scene: gc.Scene, model: pd.DataFrame) -> None:
    centers = model[["x", "y", "z"]].to_numpy()
    scene.add_boxes(centers, (6, 7, 3))
    K = np.array([[70, 0, 25.5], [0, 90, 30.25], [0, 0, 1]])
    forward = np.array([-0.6, 0.7, -0.4]) / np.linalg.norm([-0.6, 0.7, -0.4])
    right = np.cross(forward, [0.3, 0, 1]) / np.linalg.norm(np.cross(forward, [0.3, 0, 1]))
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(forward, right), forward, (120, -60, 60)])
    picture = scene.render(gc.Camera.from_intrinsics(K, pose, SIZE), flat=True)

    v, u = np.nonzero(picture.ids >= 0)
    points = pose[:3, :3] @ (np.linalg.inv(K) @ [u, v, np.ones_like(u)] * picture.depth[v, u]) + pose[:3, 3:]
    outside = (np.abs(points.T - centers[picture.ids[v, u]]) - [3, 3.5, 1.5]).max(axis=1)
    assert len(u) > 500 and np.abs(outside).max() < 2e-3
    for found, given in zip(picture.camera.intrinsics(), (K, pose)):
        np.testing.assert_allclose(found, given, atol=1e-9)
    item = scene.pick(u[99], v[99], picture.camera)
    assert item.id == picture.ids[v[99], u[99]] and item.point == pytest.approx(points[:, 99], abs=1e-3)


def test_cameras_and_picks_stay_in_the_datas_coordinates_under_a_stretch(scene: gc.Scene) -> None:
    scene.add_boxes([0, 0, 10], 2)
    scene.camera = gc.Camera((0, -9, 10.5), (0, 0, 10.5), up=(0, 0, 1))
    plain = scene.render(size=(33, 33), flat=True)
    scene.set(stretch=(1, 1, 3))
    assert (scene.render(size=(33, 33), flat=True).ids >= 0).sum() > 2 * (plain.ids >= 0).sum()
    assert scene.camera.eye == pytest.approx((0, -9, 10.5))
    assert scene.pick(16, 16, plain.camera).point == pytest.approx((0, -1, 10.5), abs=1e-4)
    np.testing.assert_allclose(scene.bounds, [[-1, -1, 9], [1, 1, 11]])


def test_a_list_of_cameras_gives_what_each_gives_alone(scene: gc.Scene, model: pd.DataFrame, tmp_path: Path) -> None:
    scene.add_table(model)
    cameras = scene.turntable(4, CAMERA, SIZE) + scene.turntable(1, CAMERA, (30, 50))
    pictures = scene.render(cameras, flat=True)
    assert not np.array_equal(pictures[0].ids, pictures[1].ids)
    for camera, picture, streamed in zip(cameras, pictures, scene.frames(cameras, flat=True), strict=True):
        assert_same(picture, scene.render(camera, flat=True))
        assert_same(streamed, picture)

    scene.film(tmp_path / "turn-%02d.png", cameras[:2], flat=True)
    np.testing.assert_array_equal(pixels_of(tmp_path / "turn-01.png"), pictures[1].color)
    scene.film(tmp_path / "sweep.gif", CAMERA, SIZE, sweep=3, flat=True)
    assert Image.open(tmp_path / "sweep.gif").n_frames == 3
    (tmp_path / "cameras.json").write_text(json.dumps([{"eye": CAMERA.eye, "target": CAMERA.target, "size": SIZE}]))
    assert_same(scene.render(scene.read_cameras(tmp_path / "cameras.json"), flat=True)[0], pictures[0])


def test_layers_are_numbered_as_the_scene_lists_them(scene: gc.Scene) -> None:
    first, second, third = (scene.add_boxes([x, 30, 10], 15, name=f"at {x}") for x in (10, 40, 70))
    assert np.unique(flat(scene).layers).tolist() == [-1, 0, 1, 2]
    scene.remove(first)
    second.visible = False
    assert (scene.layers, third.index, np.unique(flat(scene).layers).tolist()) == ([second, third], 1, [-1, 1])
    assert "1: <gigacube.Boxes 'at 70': 1 box>" in repr(scene)
    with pytest.raises(ValueError, match="removed"):
        first.filter(None)
    scene.remove(second)
    assert np.unique(flat(scene).layers).tolist() == [-1, 0]


def test_a_filter_replaces_the_last_and_none_clears_it(scene: gc.Scene, model: pd.DataFrame) -> None:
    layer = scene.add_table(model).color_by("grade", "plasma", range=(0, 2))
    whole = flat(scene)
    layer.filter("grade > 2").filter("grade < 1")
    assert model.grade[np.unique(flat(scene).ids)[1:]].max() < 1
    with pytest.raises(ValueError, match="gold"):
        layer.filter("gold > 1")
    assert layer.stats()[0]["count"] == (model.grade < 1).sum()
    flat(scene, filter="grade > 5", color_by="rock")
    layer.filter(None)
    assert_same(flat(scene), whole)


def test_each_typed_call_sets_its_option_and_none_takes_it_back(scene: gc.Scene, model: pd.DataFrame) -> None:
    layer = scene.add_table(model).derive("twice = 2 * grade").color_by("twice")
    plain = layer.look
    for name, arguments, expected in [
        ("clip", [(0, 0, -np.inf), (1, 2, 3)], {"clip": "0,0,-inf,1,2,3"}),
        ("cut", [(1, 2, 3), (0, 0, 1)], {"cut": "1,2,3:0,0,1"}),
        ("section", [(1, 2, 3), (0, 1, 0), 4], {"section": "1,2,3:0,1,0:4"}),
        ("opacity", [0.5, {0: 0, 2: 1}], {"opacity": "0.5", "opacity_map": "0:0,2:1"}),
        ("absorption", [2, [(0, 0), (2, 1)]], {"absorption": "2", "opacity_map": "0:0,2:1"}),
        ("ghost", [0.25], {"ghost": "0.25"}),
    ]:
        assert getattr(layer, name)(*arguments).look == {**plain, **expected}
        assert getattr(layer, name)(None).look == plain
    assert len(layer.cut((0, 0, 0), (1, 0, 0)).cut((0, 0, 0), (0, 1, 0)).look["cut"]) == 2
    assert layer.color_by("rock", colors={"ore": (255, 0, 0)}).look["colors"] == "ore:ff0000"
    assert layer.set(**layer.look).color_by(None).look.keys() == {"derive", "cut"}


def test_sums_and_exports_equal_the_command_lines(scene: gc.Scene, pit: Path, model: pd.DataFrame) -> None:
    flags = ["--filter", "z < 15", "--of", "grade", "--cutoffs", "0.5,2", "--by", "rock", "--density", "2.7", "--json"]
    expected = json.loads(program("stats", pit, *flags))["rows"]
    layer = scene.open(pit)[0].filter("z < 15")
    assert layer.stats("grade", cutoffs=[0.5, 2], by="rock", density=2.7) == expected
    assert gc.stats(pit, "grade", cutoffs=[0.5, 2], by="rock", density=2.7, filter="z < 15") == expected
    assert gc.info(pit) == layer.info() == json.loads(program("info", pit, "--json"))
    assert (
        layer.export(pit.with_name("low.parquet")) == gc.export(pit, pit.with_name("low.csv"), filter="z < 15") == 144
    )
    assert pd.read_parquet(pit.with_name("low.parquet")).grade.tolist() == model.grade[model.z < 15].tolist()


def test_a_saved_session_gives_its_picture_here_and_in_the_program(scene: gc.Scene, pit: Path) -> None:
    layers = scene.open(pit)
    scene.color_by("rock").filter("grade > 1").set(flat=True, size=SIZE, background=(1, 1, 1)).camera = CAMERA
    expected = scene.render()
    scene.save(pit.with_name("pit.gigacube"))
    scene.remove(*layers)
    scene.set(flat=None, background=None).open(pit.with_name("pit.gigacube"))
    assert_same(scene.render(), expected)
    program("render", pit.with_name("pit.gigacube"), "-o", pit.with_name("pit.png"), *CAMERA_FLAGS)
    np.testing.assert_array_equal(pixels_of(pit.with_name("pit.png")), expected.color)


def test_what_a_layer_no_longer_has_is_a_warning(scene: gc.Scene) -> None:
    layer = scene.add_boxes(np.eye(3), attributes={"grade": [1, 2, 3]}).filter("grade > 1")
    with pytest.warns(UserWarning, match="no effect") as caught:
        layer.update(attributes={"grade": None})
    assert caught[0].filename == __file__


def test_the_packages_own_example_runs() -> None:
    failed, tried = doctest.testmod(gc)
    assert tried > 0 and failed == 0


def test_files_are_named_and_guarded_as_by_the_program(scene: gc.Scene, pit: Path) -> None:
    (layer,) = scene.open(pit)
    scene.film(pit.with_name("50%-%02d.png"), scene.turntable(2, size=(8, 8)), flat=True)
    assert sorted(path.name for path in pit.parent.glob("*.png")) == ["50%-00.png", "50%-01.png"]
    with pytest.raises(ValueError, match="also the input"):
        layer.filter("grade > 2").export(pit)

    pit.with_name("rich.csv").write_text("x,y,z,grade\n0,0,0,5\n1,0,0,1\n")
    both = [pit, pit.with_name("rich.csv")]
    assert gc.stats(both, "grade", cutoffs=2, layer="rich.csv")[0]["count"] == 1
    with pytest.raises(ValueError, match="choose a layer"):
        gc.stats(both)


def test_each_box_may_have_a_colour_in_hex(scene: gc.Scene) -> None:
    scene.add_boxes([[0, 0, 0], [1, 0, 0], [2, 0, 0]], colors=pd.Series(["#00ff00", "FF0000", "#00ff00"]))
    picture = scene.render(gc.Camera((1, 0, 9), (1, 0, 0), ortho=1), (3, 1), flat=True)
    assert picture.color.tolist() == [[[0, 255, 0], [255, 0, 0], [0, 255, 0]]]


def test_a_list_of_hex_colours_gives_each_class_its_own(scene: gc.Scene, model: pd.DataFrame) -> None:
    scene.add_table(model).color_by("grade", classes=[1, 2], colors=["0000ff", "00ff00", "ff0000"])
    picture = flat(scene)
    classes = np.digitize(model.grade.to_numpy()[picture.ids[picture.ids >= 0]], [1, 2])
    np.testing.assert_array_equal(picture.color[picture.ids >= 0], 255 * np.eye(3)[::-1][classes])


def test_options_keep_their_alpha_their_commas_and_every_filter(scene: gc.Scene, model: pd.DataFrame) -> None:
    layer = scene.add_table(model.replace("ore", "ore, oxide")).color_by("rock", colors={"ore, oxide": "ff0000"})
    assert (flat(scene).color == (255, 0, 0)).all(axis=2).any()
    assert flat(scene, background=(0, 0, 0, 0)).color[0, 0].tolist() == [0, 0, 0, 0]
    layer.filter(f"{axis} < 10" for axis in "xy")
    assert layer.stats()[0]["count"] == 4


def test_a_session_never_takes_the_place_of_data(scene: gc.Scene, pit: Path) -> None:
    before = pit.read_bytes()
    scene.open(pit)
    with pytest.raises(ValueError, match=r"must end in \.gigacube"):
        scene.save(pit)
    assert pit.read_bytes() == before


def test_clearing_an_option_leaves_a_scan_a_cloud(scene: gc.Scene) -> None:
    radius = np.linalg.norm(np.indices((24,) * 3) - 12, axis=0)
    layer = scene.add_voxels((250 * np.exp(-((radius / 5) ** 2)) + radius % 3 + 1).astype(np.uint8))
    cloud = scene.render(size=SIZE, samples=1)
    assert (scene.render(size=SIZE, samples=1, opacity=1).ids != cloud.ids).any()
    layer.filter("value > 5").filter(None)
    assert_same(scene.render(size=SIZE, samples=1), cloud)


def test_a_stretched_picture_has_no_intrinsics(scene: gc.Scene, model: pd.DataFrame) -> None:
    scene.add_table(model)
    with pytest.raises(ValueError, match="stretched"):
        flat(scene, stretch=(1, 1, 3)).camera.intrinsics()


def test_sums_warn_of_cuts_and_refuse_a_filter_that_has_lapsed(scene: gc.Scene, model: pd.DataFrame) -> None:
    layer = scene.add_table(model).cut((40, 0, 0), (1, 0, 0)).filter("grade > 1")
    with pytest.warns(UserWarning, match="count whole"):
        layer.stats()
    with pytest.warns(UserWarning):
        layer.update_table(model.drop(columns="grade"))
    with pytest.raises(ValueError, match="has no effect"):
        layer.stats()
