"""Threads, signals, forks, exits and windows."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from conftest import CAMERA, assert_same, flat, run_script

import gigacube as gc


def test_threads_take_turns(scene: gc.Scene, model: pd.DataFrame) -> None:
    layer = scene.add_table(model)
    filters = [f"grade > {number / 4}" for number in range(8)]
    expected = [flat(scene, filter=text) for text in filters]

    def draw(text: str) -> gc.Picture:
        layer.update(model[["x", "y", "z"]])
        return flat(scene, filter=text)

    with ThreadPoolExecutor(4) as pool:
        for picture, other in zip(pool.map(draw, filters), expected):
            assert_same(picture, other)


def test_ctrl_c_stops_a_long_call_and_the_scene_goes_on(scene: gc.Scene, model: pd.DataFrame) -> None:
    scene.add_table(model)
    expected = flat(scene)
    # A job in the background starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Each would take minutes. The timer's thread can run only if the call has released the GIL.
    for cameras, samples in [(CAMERA, 4096), ([CAMERA, gc.Camera(view="top")] * 500, 8)]:
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            scene.render(cameras, (400, 300), samples=samples, outputs="color")
        assert_same(flat(scene), expected)


def test_a_fork_is_told_what_to_do_and_an_exit_in_mid_picture_is_clean() -> None:
    ran = run_script("""
        import os, sys, threading, time

        def in_child(call):
            if (child := os.fork()) == 0:
                try:
                    call()
                    print("drawn")
                except RuntimeError as error:
                    print("refused" if "spawn" in str(error) else error)
                sys.exit()
            assert os.waitpid(child, 0)[1] == 0

        in_child(lambda: gc.Scene().render(size=(8, 8), flat=True))
        scene = gc.Scene()
        scene.add_boxes(np.eye(3))
        in_child(scene.render)
        in_child(gc.Scene)
        threading.Thread(target=lambda: scene.render(size=(400, 300), samples=4096), daemon=True).start()
        time.sleep(0.3)
        sys.exit(7)
    """)
    assert (ran.returncode, ran.stdout.split()) == (7, ["drawn", "refused", "refused"]), ran.stderr


def test_without_a_driver_the_error_says_what_to_install() -> None:
    missing = {**os.environ, "VK_ICD_FILENAMES": "/missing.json", "VK_DRIVER_FILES": "/missing.json"}
    ran = run_script("assert gc.info('demo:blocks:1k')['count'] > 0; gc.Scene()", env=missing)
    assert "RuntimeError" in ran.stderr and "help: install" in ran.stderr


def test_without_a_display_show_says_so(scene: gc.Scene, monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    scene.add_boxes(np.eye(3))
    for block in (True, False):
        with pytest.raises(RuntimeError, match="no display"):
            scene.show(block=block)


def test_a_window_follows_a_loop_and_the_scene_follows_the_window() -> None:
    script = """
        import subprocess, time
        from PIL import ImageGrab

        def until(holds):
            while not holds():
                time.sleep(0.1)

        def where(color):
            return np.argwhere((np.asarray(ImageGrab.grab())[..., :3] == color).all(axis=2))

        scene = gc.Scene().set(flat=True)
        boxes = scene.add_boxes(np.eye(3), colors="ff0000")
        with scene.show(block=False, size=(320, 240)) as window:
            until(lambda: len(where([255, 0, 0])) > 1000)
            boxes.update([[0.5, 0.5, 0.5]], size=1.5, colors="00ff00")
            until(lambda: len(where([0, 255, 0])) > 1000 and not len(where([255, 0, 0])))
            y, x = where([0, 255, 0]).mean(axis=0).astype(int)
            subprocess.run(["xdotool", "mousemove", str(x), str(y), "sleep", "0.2", "click", "1"], check=True)
            until(lambda: scene.picked)
        print(window.is_open, scene.picked.values["x"], boxes.count)
        print(scene.show(block=False).is_open)
    """
    environment = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
    ran = run_script(script, before=("xvfb-run", "-a", "-s", "-screen 0 800x400x24", "timeout", "100"), env=environment)
    assert (ran.returncode, ran.stdout.split()) == (0, ["False", "0.5", "1", "True"]), ran.stderr
