"""Pictures of a partitioned frame, against those of one scene."""

import os
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from conftest import CAMERA, SIZE, assert_same, block_model, flat
from distributed import Client, LocalCluster

import gigacube as gc
import gigacube.dask


def dies_once(part: pd.DataFrame, marker: Path, partition_info: dict[str, Any]) -> pd.DataFrame:
    if partition_info["number"] == 3 and not marker.exists():
        marker.touch()
        os._exit(1)
    return part


def test_three_processes_give_one_scenes_picture_though_one_dies(
    scene: gc.Scene, model: pd.DataFrame, tmp_path: Path
) -> None:
    options = {"color_by": "grade", "filter": "grade > 0.7"}
    scene.add_table(model)
    frame = dd.from_pandas(model, npartitions=6)
    frame = frame.map_partitions(dies_once, tmp_path / "died", meta=frame._meta)
    cluster = LocalCluster(n_workers=3, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster):
        picture = gigacube.dask.render(frame, CAMERA, size=SIZE, flat=True, **options)
    assert (tmp_path / "died").exists()
    assert_same(picture, flat(scene, **options))
    np.testing.assert_allclose(picture.depth, flat(scene, **options).depth, rtol=1e-5)


def test_partitions_share_their_categories_their_gaps_and_a_legend(scene: gc.Scene, model: pd.DataFrame) -> None:
    model.loc[model.index[::5], "grade"] = -99
    model["zone"] = model.index // 48
    scene.add_table(model)
    # Each partition is one bench, with one rock or none, and no height to tell.
    frame = dd.from_pandas(model, npartitions=4)
    for options in [
        {"color_by": "rock", "filter": 'rock != "ore"'},
        {"color_by": "rock", "colors": {"ore": "ff0000"}},
        {"color_by": "zone"},
        {},
    ]:
        assert_same(gigacube.dask.render(frame, CAMERA, SIZE, flat=True, **options), flat(scene, **options))
    lit = scene.render(CAMERA, (320, 200), samples=1, ambient_occlusion=False)
    assert np.abs(gigacube.dask.render(frame, CAMERA, (320, 200)).color - lit.color.astype(int)).mean() < 0.1
    assert gigacube.dask.render(frame[frame.z > 10], size=SIZE, flat=True).ids.max() > 48
    with pytest.raises(TypeError, match="across workers"):
        gigacube.dask.render(frame, opacity=0.5)


@pytest.mark.slow
def test_a_frame_larger_than_its_samples_has_one_scenes_size_and_scale(scene: gc.Scene) -> None:
    model = block_model((60, 50, 45)).drop(columns="rock")
    scene.add_table(model)
    picture = gigacube.dask.render(dd.from_pandas(model, npartitions=5), size=SIZE, flat=True)
    assert_same(picture, scene.render(picture.camera, flat=True))


def test_a_section_is_faced_and_a_partition_with_no_rock_is_filtered(scene: gc.Scene, model: pd.DataFrame) -> None:
    model["rock"] = model.rock.where(model.z > 5)
    options = {"section": ((42, 0, 0), (1, 0, 0)), "filter": 'rock != "waste" and rock == "granite"', "flat": True}
    picture = gigacube.dask.render(dd.from_pandas(model, npartitions=4), gc.Camera(view="section"), SIZE, **options)
    scene.add_table(model)
    assert_same(picture, scene.render(picture.camera, **options))
