"""Times each call of the installed Python package, on arrays that are already in memory."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import gigacube as gc

FULL_HD = (1920, 1080)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boxes", type=float, default=100e6, help="default: 100e6. The other inputs follow it")
    parser.add_argument("--cameras", type=int, default=1000, help="default: 1000")
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts (default: 3)")
    parser.add_argument("--json", action="store_true", help="print the seconds as one JSON object")
    arguments = parser.parse_args()
    count = int(arguments.boxes)
    seconds: dict[str, float] = {}

    def measure(name: str, call: Callable[[], Any], after: Callable[[], Any] = lambda: None) -> None:
        for _ in range(arguments.runs):
            start = time.perf_counter()
            result = call()
            seconds[name] = min(seconds.get(name, np.inf), time.perf_counter() - start)
            del result
            after()
        if not arguments.json:
            print(f"{seconds[name]:8.3f} s  {name}", flush=True)

    measure("Scene()", gc.Scene)
    scene = gc.Scene()
    random = np.random.default_rng(0)
    side = round(count ** (1 / 3))
    camera = gc.Camera(np.array([1.6, -0.9, 1.4]) * side, [side / 2] * 3)

    def clear() -> None:
        scene.remove(*scene.layers)

    def drawn(_: object) -> gc.Picture:
        return scene.render(camera, FULL_HD, samples=1)

    centers = random.random((count, 3), np.float32) * side
    measure(
        f"add_boxes of {count:,} float32 centres, and a picture", lambda: drawn(scene.add_boxes(centers, 0.5)), clear
    )
    measure("the same with copy=False", lambda: drawn(scene.add_boxes(centers, 0.5, copy=False)), clear)

    some = centers[: count // 10]
    grade = random.random(len(some), np.float32)
    table = {"x": some[:, 0], "y": some[:, 1], "z": some[:, 2], "grade": grade}
    measure(f"add_table of {len(some):,} rows, and a picture", lambda: drawn(scene.add_table(table, box_size=1)), clear)
    layer = scene.add_boxes(some, attributes={"grade": grade}).color_by("grade")
    measure("update of their centres, and a picture", lambda: drawn(layer.update(some)))
    measure("a new filter, and a picture", lambda: drawn(layer.filter(f"grade > {random.random() / 2}")))
    measure("stats with three cut-offs", lambda: layer.stats("grade", cutoffs=[0.5, 0.7, 0.9]))
    with tempfile.TemporaryDirectory() as folder:
        measure("export to Parquet", lambda: layer.filter(None).export(f"{folder}/boxes.parquet"))
        clear()
        measure("open of that file, and a picture", lambda: drawn(scene.open(f"{folder}/boxes.parquet")), clear)

    cells = random.integers(0, 256, (side,) * 3, np.uint8)
    measure(f"add_voxels of {side}³ bytes, and a picture", lambda: drawn(scene.add_voxels(cells)), clear)
    corners = np.arange(count // 100 * 3).reshape(-1, 3)
    vertices = np.repeat(centers[: len(corners)], 3, axis=0) + random.random((corners.size, 3))
    measure(
        f"add_mesh of {len(corners):,} triangles, and a picture",
        lambda: drawn(scene.add_mesh(vertices, corners)),
        clear,
    )

    scene.open(f"demo:blocks:{count}")
    cameras = scene.turntable(arguments.cameras, size=(640, 480))
    name = f"{len(cameras):,} cameras at 640×480 on blocks:{count}, with colour, depth and ids"
    measure(f"{name}, flat", lambda: scene.render(cameras, flat=True))
    measure(f"{name}, lit, one sample", lambda: scene.render(cameras, samples=1))
    if arguments.json:
        print(json.dumps({"device": scene.device, "seconds": seconds}))


if __name__ == "__main__":
    main()
