"""Draws up to billions of boxes and voxels, exactly: arrays in, pictures out.

>>> import gigacube as gc
>>> scene = gc.Scene()
>>> blocks = scene.add_boxes([[5, 5, 2.5], [15, 5, 2.5]], size=(10, 10, 5), attributes={"grade": [0.4, 2.1]})
>>> _ = blocks.color_by("grade").filter("grade > 2")
>>> scene.render(size=(320, 200)).color.shape
(200, 320, 3)
"""

from ._camera import Camera
from ._files import export, info, stats
from ._layers import Boxes, Layer, Mesh, Table, Voxels
from ._native import version as __version__
from ._options import look_options
from ._picture import Item, Picture
from ._scene import Scene
from ._window import Window

__all__ = [
    "Boxes",
    "Camera",
    "Item",
    "Layer",
    "Mesh",
    "Picture",
    "Scene",
    "Table",
    "Voxels",
    "Window",
    "__version__",
    "export",
    "info",
    "look_options",
    "stats",
]
