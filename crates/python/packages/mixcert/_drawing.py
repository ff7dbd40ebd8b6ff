"""What has a plot."""

from abc import ABC, abstractmethod

from _mixcert import native
from mixcert._input import Path


class Drawable(ABC):
    @abstractmethod
    def to_svg(self) -> str:
        """The plot that a notebook shows, as SVG text."""

    def plot(self, path: Path) -> None:
        """Writes the plot to an `.svg` file, as the command's `--plot` does."""
        native.write_text(path, "svg", self.to_svg())

    def _repr_svg_(self) -> str | None:
        try:
            return self.to_svg()
        except ValueError:
            # The notebook then shows the text.
            return None
