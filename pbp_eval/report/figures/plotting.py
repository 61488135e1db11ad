"""What all figures share. A figure is made of panels that each fit a phone, and that each explain themselves."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from pbp_eval.report.measures import as_shown
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.runs.estimates import Estimate

# Told apart with any colour vision.
ORANGE = "#d55e00"
YELLOW = "#f0c75e"
BLUE = "#56b4e9"
GREEN = "#0b7a5b"
GREY = "#555555"

SMALLEST_FONT = 8  # points
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # an agent's name may hold dollar signs
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
LINE_INCHES = 0.145
LETTERS_PER_LINE = 46
PAGE_PIXELS_PER_INCH = 96
DPI = 2 * PAGE_PIXELS_PER_INCH
MOST_COLUMNS = 3
GAP_PIXELS = 40


@dataclass(frozen=True)
class Panel:
    """One finished plot, with its title and legend."""

    title: str
    png: bytes

    @property
    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.png))

    @property
    def page_width(self) -> int:
        return self.image.width * PAGE_PIXELS_PER_INCH // DPI


@dataclass(frozen=True)
class ReportFigure:
    """A figure of the report. `name` is its anchor in the page, and its file's stem."""

    name: str
    title: str
    note: str
    panels: Sequence[Panel]

    def as_one_png(self) -> bytes:
        """The panels in rows, under the title and the note."""
        images = [panel.image for panel in self.panels]
        columns = min(MOST_COLUMNS, len(images))
        rows = [[_caption(self.title, self.note, columns).image]]
        rows += [images[start : start + columns] for start in range(0, len(images), columns)]
        column_width = max(image.width for image in images) + GAP_PIXELS
        heights = [max(image.height for image in row) + GAP_PIXELS for row in rows]
        sheet = Image.new("RGB", (max(columns * column_width, rows[0][0].width), sum(heights)), "white")
        for number, row in enumerate(rows):
            for column, image in enumerate(row):
                sheet.paste(image, (column * column_width, sum(heights[:number])))
        file = io.BytesIO()
        sheet.save(file, format="png", dpi=(DPI, DPI))
        return file.getvalue()


def new_axis(width_inches: float, height_inches: float) -> Any:
    """The plotting area has this size. Titles, labels and the legend are added around it, and so never cover it."""
    return Figure((width_inches, height_inches)).add_axes((0, 0, 1, 1))


def finish_panel(axis: Any, title: str, legend: Sequence[Any], legend_columns: int = 1) -> Panel:
    """`legend` has the artists whose labels it shows."""
    # The title starts where the labels of the y axis do, since these may take half of the panel.
    with_labels = axis.get_tightbbox().transformed(axis.transAxes.inverted())
    axis.set_title(wrapped(title, LETTERS_PER_LINE - 8), loc="left", x=with_labels.x0)
    below_axis_label = (with_labels.x0, with_labels.y0)
    labels = [wrapped(artist.get_label()) for artist in legend]
    axis.legend(legend, labels, loc="upper left", bbox_to_anchor=below_axis_label, ncols=legend_columns)
    return _panel_of(axis.figure, title)


def _caption(title: str, note: str, columns: int) -> Panel:
    figure = Figure((1, 1))
    figure.text(0, 0.08, wrapped(title, (LETTERS_PER_LINE - 8) * columns), va="bottom", weight="bold", size=10)
    figure.text(0, 0, wrapped(note, (LETTERS_PER_LINE + 8) * columns), va="top")
    return _panel_of(figure, title)


def _panel_of(figure: Figure, title: str) -> Panel:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=DPI, bbox_inches="tight", pad_inches=0.04)
    return Panel(title, file.getvalue())


def wrapped(text: str, width: int = LETTERS_PER_LINE) -> str:
    """All of `text`, in lines that end at a space or slash. Only a word that is longer than a line is broken."""
    lines = [""]
    for piece in re.findall(rf"[^ /]{{0,{width}}}[ /]?", text):
        if lines[-1] and len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines if line)


def role_label(role: str, references: Sequence[ScoredRun]) -> str:
    """Returns a legend's entry such as `floor (hedge or guess)`, since the best floor may differ from run to run."""
    return f"{role} ({' or '.join(dict.fromkeys(run.agent for run in references))})"


def whiskers(measure: str, estimates: Sequence[Estimate]) -> list[list[float]]:
    """How far the intervals reach below the means, and how far above."""
    below = [as_shown(measure, estimate.mean - estimate.low) for estimate in estimates]
    above = [as_shown(measure, estimate.high - estimate.mean) for estimate in estimates]
    return [below, above]
