import matplotlib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import pbp

from pbp_dataset.reader import DatasetReader
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures import plotting
from pbp_eval.report.naming import wrapped
from pbp_eval.report.writing import report_parts

MODEL = "an-owner-with-a-long-name/A-Model-With-A-Long-Name-360M-Instruct"
AGENT = """
class Agent:
    def __init__(self, model, temperature: float): ...
    def plan(self, observation):
        observation.simulator()
"""


@given(st.lists(st.text("ab=-", min_size=1, max_size=12), min_size=1), st.sampled_from(" /"))
def test_wrapping_loses_nothing_and_breaks_no_word_that_fits(words, separator):
    lines = wrapped(separator.join(words), 12).splitlines()
    assert [word for line in lines for word in line.replace("/", " ").split()] == words
    assert max(len(line.rstrip("/")) for line in lines) <= 12


def test_a_letter_that_the_font_lacks_is_given_by_its_number():
    with matplotlib.rc_context(plotting.STYLE):
        assert plotting.fitted("τ≥é 通🚀", 3) == "τ≥é [U+901A][U+1F680]"


@pytest.mark.slow
def test_equal_curves_all_show_under_whole_names_and_no_legend_covers_data(small, tmp_path, monkeypatch):
    (tmp_path / "a.py").write_text(AGENT)
    monkeypatch.chdir(tmp_path)
    for temperature in 0, 1:
        for split in "test", "shot_1":
            job = ["--config", "action", "--split", split, "--setting", "end-to-end", "--limit", 2, "--data", small]
            options = ["--model", MODEL, "--set", f"temperature={temperature}", "--out", f"runs/{split}{temperature}"]
            assert pbp("run", "a.py:Agent", *job, *options).exit_code == 0
    axes, titles = [], {"pdf": [], "png": []}

    def saved(figure, bottom, top, format, **options):
        axes.extend(figure.axes if format == "pdf" else [])
        titles[format] += [text.get_text() for text in figure.texts] + [figure.axes[0].get_title()]
        box = figure.get_tightbbox()
        assert 0 <= box.x0 < box.x1 <= plotting.COLUMN_INCHES
        assert bottom - 0.01 <= box.y0 < box.y1 <= top

    monkeypatch.setattr(plotting, "_saved", saved)
    report_parts(RunCollection([tmp_path / "runs"], DatasetReader.open(small)))

    assert len(axes) == 4
    assert (any(titles["pdf"]), titles["png"][0]) == (False, "action; 2 of 135 rows")
    for axis in axes:
        legend = axis.get_legend()
        assert not legend.get_window_extent().overlaps(axis.bbox)
        words = "".join("".join(text.get_text().split()) for text in (*legend.texts, *axis.texts))
        for needed in f"{MODEL}temperature=0.0(legal)", f"{MODEL}temperature=1.0(legal)", "floor(", "ceiling":
            assert needed in words
    first, second = (curve.lines[0] for curve in axes[-1].containers)
    assert list(first.get_ydata()) == list(second.get_ydata())
    marker_pixels = first.get_markersize() * axes[-1].figure.dpi / 72
    left, right = (axes[-1].transData.transform(line.get_xydata()[0])[0] for line in (first, second))
    assert right - left >= marker_pixels
