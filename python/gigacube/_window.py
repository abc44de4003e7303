"""The viewer's window."""

from typing import TYPE_CHECKING

from . import _native

if TYPE_CHECKING:
    from ._native import Viewer


class Window:
    """The viewer, as `Scene.show` opens it. It follows the scene, and what is set in it is set on the scene.

    Used in a `with` statement, it closes at the end.
    """

    def __init__(self, viewer: "Viewer") -> None:
        self._viewer = viewer

    @property
    def is_open(self) -> bool:
        """Whether it is still open."""
        return _native.is_open(self._viewer)

    def wait(self) -> None:
        """Waits until it is closed. Raises the error that ended it, if one did. Ctrl-C closes it."""
        try:
            _native.run_on_this_thread(self._viewer)
            _native.wait(self._viewer)
        except KeyboardInterrupt:
            self.close()
            raise

    def close(self) -> None:
        """Closes it."""
        _native.close(self._viewer)
        _native.wait(self._viewer)

    def __enter__(self) -> "Window":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<gigacube.Window, {'open' if self.is_open else 'closed'}>"
