"""Where a picture is taken from."""

import json
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import numbers_of, point

Size = tuple[int, int]

_VIEWS = ("top", "front", "side", "iso", "section")


def size_of(size: Any) -> Size:
    """A width and a height in pixels."""
    sides = [operator.index(side) for side in size] if np.ndim(size) == 1 else []
    if len(sides) != 2 or not all(0 < side < 1 << 31 for side in sides):
        raise ValueError(f"a size is a width and a height of at least one pixel, not {size!r}")
    return sides[0], sides[1]


class Camera:
    """A point of view, in the data's own coordinates, with Z up. What is left out is chosen to show the scene.

    Args:
        eye: Where the camera is.
        target: The point that it looks at.
        fov: The vertical field of view in degrees. The default is 60.
        ortho: In its place, a parallel projection that shows so many units from bottom to top. With True,
            as many as it takes.
        view: In place of an eye, a standard direction: "top", "front", "side", "iso" or "section".
        up: What is up in the picture, for a camera that has an eye and a target.

    Attributes:
        size: The picture that the camera was made for, if any.
    """

    size: Size | None
    # The library's `Viewpoint`, as JSON would have it.
    _viewpoint: dict[str, dict[str, Any]]
    # Whether it took a picture whose axes had different scales.
    _is_stretched = False

    def __init__(
        self,
        eye: ArrayLike | None = None,
        target: ArrayLike | None = None,
        *,
        fov: float | None = None,
        ortho: float | bool | None = None,
        view: str | None = None,
        up: ArrayLike | None = None,
    ) -> None:
        if fov is not None and ortho is not None:
            raise ValueError("give fov or ortho, not both")
        if eye is not None and view is not None:
            raise ValueError("give eye or view, not both")
        if view is not None and view not in _VIEWS:
            raise ValueError(f"there is no view {view!r}; choose from {', '.join(_VIEWS)}")
        if fov is not None and not 0 < fov < 180:
            raise ValueError(f"fov must be between 0 and 180 degrees, not {fov}")
        if ortho is not None and not 0 < ortho < np.inf:
            raise ValueError(f"ortho must be a height above zero, not {ortho}")
        points = {"eye": eye, "target": target, "up": up}
        parts: dict[str, Any] = {name: point(at, name) for name, at in points.items() if at is not None}
        if ortho is True:
            parts["parallel"] = True
        elif ortho is not None:
            parts["lens"] = {"orthographic": {"height": float(ortho)}}
        elif fov is not None or up is not None:
            parts["lens"] = {"perspective": {"fov": float(fov or _native.default_fov)}}
        if up is not None and (eye is None or target is None or ortho is True):
            raise ValueError("up needs an eye and a target, and with ortho its height")
        self._viewpoint = {"framed": {**parts, "view": view}} if up is None else {"placed": parts}
        self.size = None

    @classmethod
    def from_intrinsics(cls, K: ArrayLike, camera_to_world: ArrayLike, size: Size) -> "Camera":
        """The camera of a calibration, as OpenCV has it: x right, y down, z forward, and pixel centres at integers.

        Args:
            K: The 3×3 matrix of focal lengths and the principal point, in pixels.
            camera_to_world: The pose, as a 4×4 or 3×4 matrix.
            size: The width and the height that `K` is for. They are also those of the picture, by default.
        """
        matrix = numbers_of(K, "K")
        pose = numbers_of(camera_to_world, "camera_to_world")
        if matrix.shape != (3, 3) or pose.shape not in ((4, 4), (3, 4)):
            raise ValueError(f"K must be 3×3 and camera_to_world 4×4 or 3×4, not {matrix.shape} and {pose.shape}")
        columns = pose if len(pose) == 4 else np.vstack([pose, [0, 0, 0, 1]])
        size = size_of(size)
        return cls._of(_native.from_intrinsics(matrix.T.ravel().tolist(), columns.T.ravel().tolist(), size), size)

    @classmethod
    def _of(cls, viewpoint: str, size: Size | None, *, is_stretched: bool = False) -> "Camera":
        camera = cls.__new__(cls)
        camera._is_stretched = is_stretched
        camera._viewpoint = json.loads(viewpoint)
        camera.size = size
        return camera

    @property
    def _json(self) -> str:
        return json.dumps(self._viewpoint)

    def _part(self, name: str) -> Any:
        (parts,) = self._viewpoint.values()
        value = parts.get(name)
        return tuple(value) if isinstance(value, list) else value

    @property
    def eye(self) -> tuple[float, float, float] | None:
        """Where the camera is, unless that is left to the scene."""
        return self._part("eye")  # type: ignore[no-any-return]

    @property
    def target(self) -> tuple[float, float, float] | None:
        """The point that it looks at, unless that is left to the scene."""
        return self._part("target")  # type: ignore[no-any-return]

    def intrinsics(self, size: Size | None = None) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """`K` and `camera_to_world`, as `from_intrinsics` takes them, of a perspective camera with an eye and a target.

        `picture.camera.intrinsics()` gives those of any picture that is not stretched.
        """
        if self._is_stretched:
            raise ValueError("no rigid camera takes a picture whose axes are stretched, or are in different units")
        if (size := size or self.size) is None:
            raise ValueError("give the size of the picture")
        matrix, pose = _native.intrinsics(self._json, size_of(size))
        return np.array(matrix).T, np.array(pose).T

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Camera) and (self._viewpoint, self.size) == (other._viewpoint, other.size)

    def __hash__(self) -> int:
        return hash((self.eye, self.target, self.size))

    def __repr__(self) -> str:
        lens = self._part("lens") or {}
        parts = {
            "eye": self.eye and tuple(round(value, 6) for value in self.eye),
            "target": self.target and tuple(round(value, 6) for value in self.target),
            "view": self._part("view"),
            "fov": lens.get("perspective", {}).get("fov"),
            "ortho": lens.get("orthographic", {}).get("height") or self._part("parallel"),
            "size": self.size,
        }
        return f"Camera({', '.join(f'{name}={value!r}' for name, value in parts.items() if value is not None)})"


def view_of(camera: Camera | None, size: Size | None) -> tuple[str | None, Size | None]:
    """A camera and a size as the extension takes them. What is None is left to the scene."""
    if camera is not None and not isinstance(camera, Camera):
        raise TypeError(f"a camera must be a gigacube.Camera, not {type(camera).__name__}")
    own = None if camera is None else camera.size
    return None if camera is None else camera._json, own if size is None else size_of(size)
