import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import pbp

from pbp_dataset.reader import DatasetReader
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures import plotting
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
    lines = plotting.wrapped(separator.join(words), 12).splitlines()
    assert [word for line in lines for word in line.replace("/", " ").split()] == words
    assert max(len(line.rstrip("/")) for line in lines) <= 12


@pytest.mark.slow
def test_equal_curves_all_show_under_whole_names_and_no_legend_covers_data(small, tmp_path, monkeypatch):
    (tmp_path / "a.py").write_text(AGENT)
    monkeypatch.chdir(tmp_path)
    for temperature in 0, 1:
        for split in "test", "shot_1":
            job = ["--config", "action", "--split", split, "--setting", "end-to-end", "--limit", 2, "--data", small]
            options = ["--model", MODEL, "--set", f"temperature={temperature}", "--out", f"runs/{split}{temperature}"]
            assert pbp("run", "a.py:Agent", *job, *options).exit_code == 0
    axes, save = [], plotting._panel_of
    monkeypatch.setattr(plotting, "_panel_of", lambda figure, title: axes.extend(figure.axes) or save(figure, title))
    report_parts(RunCollection([tmp_path / "runs"], DatasetReader.open(small)))

    assert len(axes) == 4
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
