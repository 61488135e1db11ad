"""What all figures share. A figure is made of panels that each fit a phone, or a column of a paper."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox
from PIL import Image

from pbp_eval.report.measures import as_shown
from pbp_eval.report.naming import code_point, slug, wrapped
from pbp_eval.runs.estimates import Estimate

# Told apart with any colour vision.
ORANGE = "#d55e00"
YELLOW = "#f0c75e"
BLUE = "#56b4e9"
GREEN = "#0b7a5b"
GREY = "#555555"

SMALLEST_FONT = 8.5  # points
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # an agent's name may hold dollar signs
    "font.family": "STIXGeneral",  # like the Times of most papers, with Greek and maths, and quick to embed
    "font.size": 9.5,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
# A column of a two-column paper is 3 to 3.5 inches wide.
COLUMN_INCHES = 3.15
MARGIN_INCHES = 0.04
LEGEND_MARK_INCHES = 0.5
LINE_INCHES = 0.16
LETTERS_PER_LINE = 58
PAGE_PIXELS_PER_INCH = 96
DPI = 2 * PAGE_PIXELS_PER_INCH
MOST_COLUMNS = 3
GAP_PIXELS = 40


@dataclass(frozen=True)
class Panel:
    """One finished plot with its legend. The PNG shows the title, and the PDF leaves it to a paper's caption.

    The title's first phrase, up to a semicolon, names the PDF.
    """

    title: str
    png: bytes
    pdf: bytes

    @property
    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.png))

    @property
    def page_width(self) -> int:
        return self.image.width * PAGE_PIXELS_PER_INCH // DPI


@dataclass(frozen=True)
class ReportFigure:
    """A figure of the report. `name` is its anchor in the page, and begins its files' names.

    Without panels it is left out, and the page says what it `needs`.
    """

    name: str
    title: str
    note: str
    needs: str
    panels: Sequence[Panel]

    def __bool__(self) -> bool:
        return bool(self.panels)

    @property
    def files(self) -> dict[str, Panel]:
        """Each panel, by the stem of its PDF."""
        files: dict[str, Panel] = {}
        for panel in self.panels:
            stem = slug(f"{self.name} {panel.title.partition(';')[0]}")
            numbered = (f"{stem}-{number}" for number in count(2))
            files[next(name for name in chain([stem], numbered) if name not in files)] = panel
        return files

    def as_one_png(self) -> bytes:
        """The panels in rows."""
        images = [panel.image for panel in self.panels]
        columns = min(MOST_COLUMNS, len(images))
        rows = [images[start : start + columns] for start in range(0, len(images), columns)]
        column_width = max(image.width for image in images) + GAP_PIXELS
        heights = [max(image.height for image in row) + GAP_PIXELS for row in rows]
        sheet = Image.new("RGB", (columns * column_width, sum(heights)), "white")
        for number, row in enumerate(rows):
            for column, image in enumerate(row):
                sheet.paste(image, (column * column_width, sum(heights[:number])))
        file = io.BytesIO()
        sheet.save(file, format="png", dpi=(DPI, DPI))
        return file.getvalue()


def new_axis(height_inches: float = 2.0) -> Any:
    """The plotting area has this height. The title and the legend are added around it, and so never cover it."""
    figure = Figure((COLUMN_INCHES, height_inches), dpi=DPI)
    FigureCanvasAgg(figure)
    return figure.add_axes((0, 0, 1, 1))


def finish_panel(axis: Any, title: str, legend: Sequence[Any], legend_columns: int = 1) -> Panel:
    """Narrows the plot until it fits a column with its labels. `legend` has the artists whose labels it shows."""
    figure = axis.figure
    with_labels = axis.get_tightbbox().transformed(figure.transFigure.inverted())
    margin = MARGIN_INCHES / COLUMN_INCHES
    left, right = margin - with_labels.x0, 2 - margin - with_labels.x1
    axis.set_position((left, 0, right - left, 1))
    labels = [fitted(artist.get_label(), COLUMN_INCHES / legend_columns - LEGEND_MARK_INCHES) for artist in legend]
    place = {"loc": "upper left", "bbox_to_anchor": (0, with_labels.y0), "bbox_transform": figure.transFigure}
    bottom = axis.legend(legend, labels, ncols=legend_columns, **place).get_window_extent().y0 / DPI
    top = with_labels.y1 * figure.get_figheight() + MARGIN_INCHES
    pdf = _saved(figure, bottom, top, format="pdf", metadata={"CreationDate": None})
    heading = fitted(title, COLUMN_INCHES - 2 * MARGIN_INCHES, "bold")
    shown = figure.text(margin, top / figure.get_figheight(), heading, weight="bold", va="bottom")
    return Panel(title, _saved(figure, bottom, shown.get_window_extent().y1 / DPI + MARGIN_INCHES, format="png"), pdf)


def _saved(figure: Figure, bottom: float, top: float, **options: Any) -> bytes:
    """Returns the file of what lies between two heights, in inches."""
    file = io.BytesIO()
    figure.savefig(file, dpi=DPI, bbox_inches=Bbox([[0, bottom], [COLUMN_INCHES, top]]), **options)
    return file.getvalue()


def fitted(text: str, inches: float, weight: str = "normal") -> str:
    """Returns the text in lines of this width at most. A letter that the font lacks is given by its number."""
    style = FontProperties(weight=weight)
    font = get_font(findfont(style))
    text = "".join(letter if font.get_char_index(ord(letter)) else code_point(letter) for letter in text)
    for letters in range(LETTERS_PER_LINE, 0, -3):
        lines = wrapped(text, letters)
        points = [text_to_path.get_text_width_height_descent(line, style, False)[0] for line in lines.splitlines()]
        if max(points) <= 72 * inches:
            break
    return lines


def whiskers(measure: str, estimates: Sequence[Estimate]) -> list[list[float]]:
    """How far the intervals reach below the means, and how far above."""
    below = [as_shown(measure, estimate.mean - estimate.low) for estimate in estimates]
    above = [as_shown(measure, estimate.high - estimate.mean) for estimate in estimates]
    return [below, above]
