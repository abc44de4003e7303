"""What the tests share. `tools/test` puts the program on the PATH and the package on Python's."""

import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import gigacube as gc

SIZE = (64, 48)
CAMERA = gc.Camera(eye=(130, -70, 70), target=(40, 30, 10))
CAMERA_FLAGS = ["--eye", "130,-70,70", "--target", "40,30,10", "--size", "64x48"]


@pytest.fixture(scope="session")
def shared_scene() -> gc.Scene:
    return gc.Scene()


@pytest.fixture
def scene(shared_scene: gc.Scene) -> Iterator[gc.Scene]:
    """An empty scene. Its device and pipelines serve all tests."""
    yield shared_scene
    shared_scene.remove(*shared_scene.layers)
    shared_scene.set(**dict.fromkeys(shared_scene.settings)).camera = None


def block_model(shape: tuple[int, int, int] = (8, 6, 4)) -> pd.DataFrame:
    """Blocks of 10 × 10 × 5, with a skewed grade and a rock that changes with depth."""
    z, y, x = np.indices(shape[::-1]).reshape(3, -1)
    grade = np.random.default_rng(1).lognormal(0, 1, len(x)).round(3)
    rock = np.array(["granite", "ore", "waste"])[z * 3 // shape[2]]
    return pd.DataFrame({"x": x * 10.0 + 5, "y": y * 10.0 + 5, "z": z * 5 + 2.5, "grade": grade, "rock": rock})


@pytest.fixture
def model() -> pd.DataFrame:
    return block_model()


def flat(scene: gc.Scene, **options: Any) -> gc.Picture:
    return scene.render(CAMERA, SIZE, flat=True, **options)


def assert_same(picture: gc.Picture, other: gc.Picture) -> None:
    assert len(np.unique(other.ids)) > 1, "the picture to compare with is empty"
    np.testing.assert_array_equal(picture.ids, other.ids)
    np.testing.assert_array_equal(picture.color, other.color)


def pixels_of(path: Path) -> Any:
    return np.asarray(Image.open(path))


def program(*arguments: object) -> str:
    return subprocess.run(["gigacube", *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def run_script(script: str, *, before: tuple[str, ...] = (), **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs Python in a process of its own. The limit is far beyond what it takes, and only catches a hang."""
    source = "import numpy as np\nimport gigacube as gc\n" + textwrap.dedent(script)
    command = [*before, sys.executable, "-c", source]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
