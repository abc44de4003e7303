"""The calls that set a look, which a layer has for itself and a scene for all of its layers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ._arrays import point as _point
from ._options import Change, changes

if TYPE_CHECKING:
    from typing_extensions import Self


class Looks(ABC):
    """Each call gives back what it was called on, so that calls can be chained. One that fails changes nothing."""

    @abstractmethod
    def _change(self, changes: list[Change]) -> None: ...

    def _with(self, options: Mapping[str, Any], *, adds: bool = False) -> "Self":
        self._change(changes(options, adds=adds))
        return self

    def color_by(
        self,
        attribute: str | None,
        colormap: str | None = None,
        *,
        range: tuple[float, float] | None = None,
        classes: Sequence[float] | None = None,
        colors: Sequence[Any] | Mapping[str, Any] | None = None,
        log: bool = False,
        **options: Any,
    ) -> "Self":
        """Colours by an attribute, or with None gives each item its own colour.

        Args:
            colormap: "viridis", "plasma", "inferno", "magma", "cividis", "turbo", "coolwarm" or "gray".
            range: The values at the ends of the map. By default, the range without outliers.
            classes: Boundaries, with one colour for each interval. A value on one belongs to the upper interval.
            colors: Those of the classes or of a map, or a dict of those of categories.
            log: Whether the scale is logarithmic.
            options: Other look options, such as `reverse`, `legend_unit` or `opacity_map`.
        """
        given = {"colormap": colormap, "range": range, "classes": classes, "colors": colors, "log": log or None}
        return self._with(
            {"color_by": attribute, **{key: it for key, it in given.items() if it is not None}, **options}
        )

    def filter(self, expression: str | Iterable[str] | None) -> "Self":
        """Shows only what passes, as in `'au > 2 and rock == "ore"'`. It replaces earlier filters. None clears."""
        parts = [expression] if isinstance(expression, str) else list(() if expression is None else expression)
        if not all(isinstance(part, str) for part in parts):
            raise TypeError("a filter is text, as in 'grade > 2'. To filter by a mask, make that an attribute")
        return self._with({"filter": parts})

    def derive(self, formula: str) -> "Self":
        """Adds an attribute, as in `"cueq = cu + 0.6 * au"`."""
        return self._with({"derive": formula}, adds=True)

    def clip(self, low: ArrayLike | None, high: ArrayLike | None = None) -> "Self":
        """Shows only what has its centre between two corners, which may be infinite. None shows all."""
        return self._with({"clip": None if low is None else [low, high]})

    def cut(self, point: ArrayLike | None, normal: ArrayLike | None = None) -> "Self":
        """Adds a cut, which removes the space that `normal` points into from `point`. None clears all cuts."""
        plane = None if point is None else [_point(point, "point"), _point(normal, "normal")]
        return self._with({"cut": plane}, adds=True)

    def section(self, point: ArrayLike | None, normal: ArrayLike | None = None, thickness: float = 0) -> "Self":
        """Keeps only a slab about a plane, or by default the plane alone. None clears it."""
        if point is None:
            return self._with({"section": None})
        plane = [_point(point, "point"), _point(normal, "normal")]
        return self._with({"section": [*plane, thickness] if thickness else plane})

    def opacity(self, opacity: float | None, map: Mapping[Any, float] | None = None) -> "Self":
        """Has each item show so much of its colour, times `map`'s weight for the value that colours it."""
        return self._with({"opacity": opacity, "opacity_map": map})

    def absorption(self, density: float | None, map: Mapping[Any, float] | None = None) -> "Self":
        """In place of an opacity: an item that a ray crosses for a length L has 1 - exp(-density·L)."""
        return self._with({"absorption": density, "opacity_map": map})

    def ghost(self, opacity: float | None) -> "Self":
        """Draws what the filters hide in grey, with this opacity."""
        return self._with({"ghost": opacity})
