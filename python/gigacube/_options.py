"""From keyword arguments to the library's own options, whose tables say which there are."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import colors_of, is_number

Path = str | os.PathLike[str]
# An option's name, whether what it was set to goes first, and its new values as text.
Change = tuple[str, bool, list[str]]


class _LookOption(NamedTuple):
    name: str
    value_name: str | None
    help: str
    repeats: bool


_LOOK = {row[0].replace("-", "_"): _LookOption(*row) for row in _native.look_options()}
READING: frozenset[str] = frozenset(json.loads(_native.read_options()))


def look_options() -> dict[str, str]:
    """Every keyword that `Layer.set` takes, with the form of its value and what it does."""
    return {key: f"{option.value_name or 'True'}: {option.help}" for key, option in _LOOK.items()}


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | Mapping)


def _text(value: Any, form: str) -> str:
    """A value as it would be typed for an option whose value has this `form`, such as `LO..HI`."""
    if isinstance(value, str):
        return value
    if is_number(value):
        return str(value)
    if isinstance(value, Mapping):
        keys = [re.sub(r"[\\,]", r"\\\g<0>", str(key)) if form == "COLORS" else key for key in value]
        return ",".join(f"{key}:{_text(part, form)}" for key, part in zip(keys, value.values()))
    if not _is_list(value):
        raise TypeError(f"a {type(value).__name__} cannot be written as {form}")
    parts = list(value)
    is_nested = any(map(_is_list, parts))
    if form in ("RRGGBB", "COLORS") and all(map(is_number, parts)):
        return bytes(colors_of(parts)[0]).hex()
    if form.startswith("V:W") and is_nested:
        return _text(dict(parts), form)
    separator = ".." if form == "LO..HI" else ":" if ":" in form and is_nested else ","
    return separator.join(_text(part, form) for part in parts)


def _is_several(value: Any) -> bool:
    """Whether `value` lists the values of an option that repeats. One cut is itself a list, of two lists of numbers."""
    return _is_list(value) and all(isinstance(part, str) or (_is_list(part) and _is_list(part[0])) for part in value)


def changes(options: Mapping[str, Any], *, adds: bool = False) -> list[Change]:
    """Look options in the order in which they build on each other. One that repeats is replaced, unless this `adds`."""
    for key in options.keys() - _LOOK.keys():
        raise TypeError(f"there is no look option {key!r}; choose from {', '.join(_LOOK)}")
    made: list[Change] = []
    for key, option in _LOOK.items():
        if key not in options:
            continue
        value = options[key]
        if option.value_name is None:
            made.append((option.name, not value, [""] if value else []))
        elif value is None:
            made.append((option.name, True, []))
        else:
            # A list of colours is one value, since its order tells which class each is for.
            values = value if option.repeats and option.value_name != "COLORS" and _is_several(value) else [value]
            made.append((option.name, option.repeats and not adds, [_text(it, option.value_name) for it in values]))
    return made


def _json(value: object) -> str:
    def plain(other: Any) -> object:
        if isinstance(other, np.ndarray | np.generic):
            return other.tolist()
        raise TypeError(f"a {type(other).__name__} is not the value of any option")

    return json.dumps(value, default=plain, allow_nan=False)


def edit(options: Mapping[str, Any]) -> tuple[str, list[Change]]:
    """The settings of the session among `options`, as JSON, and the changes to the looks of all layers."""
    settings = {key: value for key, value in options.items() if key not in _LOOK}
    for key in settings.keys() & {"eye", "target", "fov", "ortho", "view"}:
        raise TypeError(f"{key} belongs to the camera: give gigacube.Camera({key}=...)")
    for key in ("sun", "stretch"):
        if isinstance(settings.get(key), str):
            settings[key] = [float(number) for number in settings[key].split(",")]
    if (theme := settings.pop("theme", "")) not in ("", None, "dark", "light"):
        raise ValueError(f"theme must be 'dark' or 'light', not {theme!r}")
    if theme != "":
        settings.setdefault("background", "ffffff" if theme == "light" else None)
    if "measure" in settings:
        settings["measurements"] = settings.pop("measure")
    if (lines := settings.get("measurements")) is not None:
        settings["measurements"] = [_text(line, "X,Y,Z:X,Y,Z") for line in (lines if _is_several(lines) else [lines])]
    if _is_list(settings.get("background")):
        settings["background"] = _text(settings["background"], "RRGGBB")
    if (highlight := settings.get("highlight")) is not None:
        pair = highlight[:2] if _is_list(highlight) else (0, highlight)
        settings["highlight"] = dict(zip(("layer", "item"), pair, strict=True))
    return _json(settings), changes({key: value for key, value in options.items() if key in _LOOK})


def reading(options: Mapping[str, Any]) -> str:
    """Reading options, as JSON."""
    for key in options.keys() - READING:
        raise TypeError(f"there is no reading option {key!r}; choose from {', '.join(sorted(READING))}")
    given = {key: value for key, value in options.items() if value is not None}
    if "position" in given:
        given["position"] = _names(given["position"])
    if not isinstance(size := given.get("box_size", ""), str):
        are_names = _is_list(size) and all(isinstance(part, str) for part in size)
        given["box_size"] = {"columns": list(size)} if are_names else {"fixed": np.broadcast_to(size, 3)}
    if "array" in given:
        given["array"] = str(given["array"])
    if given.get("empty") != given.get("empty"):
        # JSON has no NaN, which is how a grid keeps its zeros.
        given["empty"] = "nan"
    return _json(given)


def _names(names: Any) -> list[str]:
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else [str(name) for name in names]


def paths(inputs: Path | Iterable[Path]) -> list[str]:
    """One path or several, as text."""
    return [os.fspath(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
