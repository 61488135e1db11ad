"""Each run's headline score against the tokens that it took."""

from collections.abc import Sequence

from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.curves import style_of
from pbp_eval.report.figures.plotting import GREY, Panel, ReportFigure, finish_panel, new_axis, whiskers
from pbp_eval.report.measures import as_shown, axis_label
from pbp_eval.report.scored_run import ScoredRun, grouped, role_label
from pbp_eval.report.tables.scores import rows_in_words
from pbp_eval.report.track_report import in_words, legend_name

TOKENS = "tokens_per_row"
NOTE = "Tokens are those of prompts and replies, by each model's own count. Whiskers are 95% intervals."
NEEDS = "a run of a model that counts its tokens"


def cost_figure(collection: RunCollection, runs: Sequence[ScoredRun]) -> ReportFigure:
    counted = [run for run in runs if run.scores.get(TOKENS)]
    groups = grouped(counted, lambda run: (run.config, run.split, run.main_measure, run.row_ids))
    return ReportFigure(
        "figure_cost", "Score against tokens", NOTE, NEEDS, [_panel(collection, group) for group in groups]
    )


def _panel(collection: RunCollection, runs: Sequence[ScoredRun]) -> Panel:
    first, measure = runs[0], runs[0].main_measure
    axis = new_axis()
    legend = []
    for number, run in enumerate(runs):
        reach = whiskers(measure, [run.estimate(measure)])
        axis.errorbar(run.scores[TOKENS], as_shown(measure, run.scores[measure]), reach, **style_of(number))
        label = f"{legend_name(run)}: {run.scores[TOKENS]:,.0f} tokens"
        legend.append(Line2D([], [], linestyle="", label=label, **style_of(number)))
    floor = max((collection.floor(run, measure) for run in runs), key=lambda run: run.scores[measure])
    height = as_shown(measure, floor.scores[measure])
    legend.append(axis.axhline(height, color=GREY, linestyle="--", linewidth=1, label=role_label("floor", [floor])))
    tokens = [run.scores[TOKENS] for run in runs]
    axis.set(xscale="log", xlim=(min(tokens) / 2, max(tokens) * 2), ylim=(-4, 104))
    axis.set(xlabel="tokens a row", ylabel=axis_label(measure))
    axis.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(tokens) < 10 * min(tokens) else (1,)))
    axis.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    return finish_panel(axis, f"{first.config}, {in_words(first, first.split)}; {rows_in_words(runs)}", legend)
