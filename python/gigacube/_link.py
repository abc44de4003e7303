"""What a scene shares with its layers. No layer holds its scene, so the GPU is freed as soon as all are dropped."""

import sys
import warnings
import weakref
from typing import Protocol

from . import _native


class Watcher(Protocol):
    """Something that shows a scene."""

    def scene_changed(self) -> None: ...


class Link:
    """The extension's side of a scene, and those who are told when it changes."""

    def __init__(self, device: str | None, gpu_memory: str | None) -> None:
        self.stage, self.device = _native.new_stage(device, gpu_memory)
        self.watchers: weakref.WeakSet[Watcher] = weakref.WeakSet()

    def changed(self) -> None:
        """Passes on what the library has to warn of, and tells the watchers."""
        warn(*_native.take_notes(self.stage))
        for watcher in list(self.watchers):
            watcher.scene_changed()


def warn(*notes: str) -> None:
    """Each warning points to the user's own line."""
    level = 1
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level += 1
        frame = frame.f_back
    for note in notes:
        warnings.warn(note, stacklevel=level)
