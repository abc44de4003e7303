"""The notebook's live view: by its events, and in a browser."""

import io
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from conftest import CAMERA, SIZE, flat
from PIL import Image

import gigacube as gc


def test_the_view_picks_orbits_pans_and_zooms(scene: gc.Scene, model: pd.DataFrame) -> None:
    scene.add_table(model)
    scene.set(flat=True).camera = CAMERA
    view = scene.show(notebook=True)
    picks: list[gc.Item | None] = []
    view.on_pick(picks.append)

    def send(kind: str, x: float, y: float, *modifiers: str, **more: Any) -> None:
        view.handle_event({"type": kind, "x": x, "y": y, "button": 1, "buttons": (1,), "modifiers": modifiers, **more})

    def drag(to: tuple[float, float], *modifiers: str) -> None:
        send("pointer_down", 16, 12, *modifiers)
        send("pointer_move", *to, *modifiers)
        send("pointer_up", *to, *modifiers)

    send("resize", 0, 0, pwidth=SIZE[0], pheight=SIZE[1], ratio=2)
    before = flat(scene)
    np.testing.assert_array_equal(view.get_frame(), before.color)
    drag((16, 12))
    assert picks[0].id == scene.picked.id == before.ids[24, 32] >= 0
    assert f"grade = {model.grade[picks[0].id]:g}" in view.title

    def distance() -> float:
        return float(np.linalg.norm(np.subtract(scene.camera.eye, picks[0].point)))

    start = distance()
    drag((22, 12))
    assert len(picks) == 1 and scene.camera.eye != CAMERA.eye and distance() == pytest.approx(start)
    send("wheel", 16, 12, dy=-200)
    assert distance() < 0.8 * start
    under = scene.pick(32, 24, size=SIZE).id
    drag((21, 15), "Shift")
    assert scene.pick(42, 30, size=SIZE).id == under


def until(holds: Callable[[], Any]) -> Any:
    """The limit is far beyond what it takes, and only catches a hang."""
    deadline = time.monotonic() + 180
    while not (result := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


@pytest.mark.slow
def test_a_browser_shows_a_picture_and_orbits_and_picks_in_the_view(tmp_path: Path) -> None:
    from playwright.sync_api import sync_playwright

    cells = [
        "import gigacube as gc\nscene = gc.Scene().set(flat=True)\n"
        "scene.add_boxes([[0, 0, 0], [0, 3, 0]], 2, colors=[[1, 0, 0], [0, 1, 0]], attributes={'au': [1.5, 2.5]})\n"
        "scene.camera = gc.Camera((0, -6, 0), (0, 0, 0))\nscene.render(size=(77, 33))",
        "scene.show(size=(300, 200))",
    ]
    code = [{"cell_type": "code", "source": it, "metadata": {}, "outputs": [], "execution_count": None} for it in cells]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    book = {"cells": code, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    (tmp_path / "view.ipynb").write_text(json.dumps(book))
    token = secrets.token_hex()
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
    ]
    command += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    own = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("RUNTIME", "CONFIG", "DATA")}
    server = subprocess.Popen(command, cwd=tmp_path, env={**os.environ, **own, "JUPYTER_TOKEN": token})
    try:
        started = until(lambda: [it for it in (tmp_path / "RUNTIME").glob("jpserver-*.json") if it.stat().st_size])
        url = json.loads(started[0].read_text())["url"]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            page = browser.new_page(viewport={"width": 1000, "height": 800})
            page.set_default_timeout(180_000)
            page.goto(f"{url}lab/tree/view.ipynb?token={token}")
            page.get_by_text("| Idle").wait_for()
            page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
            assert page.locator(".jp-RenderedImage img").evaluate("image => image.naturalWidth") == 77
            view = page.locator(".renderview-view")

            def count(channel: int) -> int:
                pixels = np.asarray(Image.open(io.BytesIO(view.screenshot())))[..., :3].astype(int)
                return int((2 * pixels[..., channel] - pixels.sum(axis=2) > 200).sum())

            until(lambda: count(0) > 1000)
            assert count(1) == 0, "the red box hides the green one"
            box = view.bounding_box()
            x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
            page.mouse.move(x, y)
            page.mouse.down()
            page.mouse.move(x + 80, y, steps=4)
            page.mouse.up()
            until(lambda: count(1) > 1000)
            page.mouse.click(x, y)
            page.get_by_text("au = 1.5").wait_for()
            page.screenshot(path=tmp_path / "notebook.png")
    finally:
        server.terminate()
        server.wait()
