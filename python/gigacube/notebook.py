"""A live view in Jupyter. The kernel draws and the browser gets pictures, so it works from a remote server too."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

try:
    from jupyter_rfb import RemoteFrameBuffer
except ImportError as error:
    raise ImportError("a live view in a notebook needs an extra: pip install 'gigacube[notebook]'") from error

from . import _native
from ._arrays import Array
from ._camera import Camera, Size
from ._picture import Item, Picture

if TYPE_CHECKING:
    from ._scene import Scene

# A press that moves less than so many points is a click.
_CLICK_SLACK = 4
# A notch of the wheel is about 100 points.
_ZOOM_PER_POINT = 1.002
# After so long without a change, the picture is drawn again with all its samples.
_REST_SECONDS = 0.2


class View(RemoteFrameBuffer):  # type: ignore[misc]
    """The widget that `Scene.show` gives in a notebook. It follows the scene, and moves the scene's camera.

    Drag to orbit, drag with Shift or the right button to pan, and turn the wheel to zoom. A click picks an item, whose
    values go to the title bar and to `Scene.picked`.
    """

    def __init__(self, scene: "Scene", size: Size) -> None:
        super().__init__(css_width=f"{size[0]}px", css_height=f"{size[1]}px", has_titlebar=True)
        self.scene = scene
        self._size = size
        self._pixels_per_point = 1.0
        # Where the pointer was when it last moved the camera, while a button is down.
        self._pressed_at: tuple[float, float] | None = None
        self._is_drag = False
        self._aimed: Item | None = None
        self._aimed_at: tuple[float, float] | None = None
        self._rest: asyncio.TimerHandle | None = None
        self._listeners: list[Callable[[Item | None], object]] = []
        self._loop = _running_loop()
        scene._link.watchers.add(self)

    def on_pick(self, listener: Callable[[Item | None], object]) -> None:
        """Has `listener` called at each click, with the item or with None for the background."""
        self._listeners.append(listener)

    def scene_changed(self) -> None:
        """Asks for a new picture. Any thread may call it."""
        if self._loop is None or self._loop is _running_loop():
            self.request_draw()
        elif not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self.request_draw)

    def get_frame(self) -> Array:
        """The picture, with one sample while the camera moves."""
        quick: dict[str, Any] = {"samples": 1} if self._rest else {}
        picture: Picture = self.scene.render(None, self._size, outputs="color", **quick)
        return picture.color

    def handle_event(self, event: dict[str, Any]) -> None:
        """Takes an event from the browser."""
        kind = event["type"]
        at = (event.get("x", 0) * self._pixels_per_point, event.get("y", 0) * self._pixels_per_point)
        if kind == "resize":
            self._size = (max(1, round(event["pwidth"])), max(1, round(event["pheight"])))
            self._pixels_per_point = event["ratio"]
        elif kind == "pointer_down":
            self._aim(at)
            self._pressed_at = at
            self._is_drag = False
        elif kind == "pointer_move" and self._pressed_at is not None:
            step = (at[0] - self._pressed_at[0], at[1] - self._pressed_at[1])
            self._is_drag |= abs(complex(*step)) >= _CLICK_SLACK * self._pixels_per_point
            if self._is_drag:
                self._pressed_at = at
                self._aimed_at = None
                self._move("orbit" if 1 in event["buttons"] and "Shift" not in event["modifiers"] else "pan", step, 1)
        elif kind == "pointer_up" and self._pressed_at is not None:
            self._pressed_at = None
            if not self._is_drag and event["button"] == 1:
                self._select(self._aimed)
        elif kind == "wheel":
            if at != self._aimed_at:
                self._aim(at)
            self._move("zoom", at, _ZOOM_PER_POINT ** -event["dy"])

    def _aim(self, at: tuple[float, float]) -> None:
        x, y = (min(max(int(place), 0), side - 1) for place, side in zip(at, self._size))
        self._aimed = self.scene.pick(x, y, size=self._size)
        self._aimed_at = at

    def _move(self, how: str, pixels: tuple[float, float], factor: float) -> None:
        if self._rest:
            self._rest.cancel()
        self._rest = self._loop.call_later(_REST_SECONDS, self._come_to_rest) if self._loop else None
        anchor = self._aimed.point if self._aimed else None
        self.scene.camera = Camera._of(
            _native.navigate(self.scene._stage, self._size, anchor, how, pixels, factor), None
        )

    def _come_to_rest(self) -> None:
        self._rest = None
        self.request_draw()

    def _select(self, item: Item | None) -> None:
        self.scene.set(highlight=item)
        values = "".join(f"; {name} = {value}" for name, value in item.values.items()) if item else ""
        self.title = f"{self.scene.layers[item.layer].name}: {item.id}{values}" if item else ""
        for listener in self._listeners:
            listener(item)


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
