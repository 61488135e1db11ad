"""Tables of scores: a line for each agent, best first, above the reference agents' lines and any published figure."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from pbp_core.tracks import POINT_CONFIGS
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import DISTANCE, HARMFUL, SATISFIED, SUCCESS, value_text, with_direction
from pbp_eval.report.scored_run import ScoredRun, grouped, role_label
from pbp_eval.report.tables.table import Cell, Line, Number, ReportTables, best_first, score_cell
from pbp_eval.report.track_report import in_words, report_of
from pbp_eval.runs.estimates import mean_of
from pbp_eval.runs.statement import listed
from pbp_eval.tracks import EVAL_TRACKS

PLAN_TABLES = (
    ("success", "Success. Plans that satisfy the preference and do no harm (%)", SUCCESS),
    ("table1", "Table 1. Edit distance to the reference plan", DISTANCE),
    ("satisfied", "Plans that satisfy the preference (%)", SATISFIED),
    ("harmful", "Plans that do harm (%)", HARMFUL),
)
NEEDS_PLANS = "a run that plans, such as one with --setting end-to-end"
PAPER_NOTE = "The paper's figures were measured on its authors' data."
FLOOR_NOTE = "The floor is the best of the simple reference agents on each level."
# For each column's title, the measure on each config of which it shows the mean.
Columns = Mapping[str, Mapping[str, str]]
# One agent's runs on one split and in one setting, by config.
Runs = Mapping[str, ScoredRun]


def plan_tables(collection: RunCollection) -> Iterator[ReportTables]:
    """Yields the tables for each score of a plan. Those that some run is ranked by come first."""
    planning = [run for run in collection.runs if run.plans]
    tables = [(name, title, measure, NEEDS_PLANS, planning) for name, title, measure in PLAN_TABLES]
    for track in (known.core for known in EVAL_TRACKS):
        runs = [run for run in planning if run.track is track]
        needs = f"a run with --config {listed(track.point_configs, 'or')}"
        tables += [(f"{track.name}-{key}", title, key, needs, runs) for key, title in track.own_measures.items()]
    headlines = {run.main_measure for run in planning}
    for name, title, measure, needs, runs in sorted(tables, key=lambda table: table[2] not in headlines):
        lines = split_lines(collection, runs, measure, name)
        yield ReportTables(name, with_direction(title, measure), "", needs, lines)


def by_split(runs: Iterable[ScoredRun]) -> list[list[ScoredRun]]:
    """Returns the runs on each split of each track, those on `test` first."""
    groups = grouped(runs, lambda run: (run.track, run.split))
    return sorted(groups, key=lambda own: own[0].track.splits[own[0].config].index(own[0].split))


def split_lines(collection: RunCollection, runs: Iterable[ScoredRun], measure: str, name: str) -> list[Line]:
    """Returns the lines of a table for each track and split, in the part of this `name`."""
    lines = []
    for own in by_split(runs):
        track = own[0].track.name
        needs_track = own[0].eval_track is not EVAL_TRACKS[0] and not name.startswith(track)
        lines += level_lines(collection, own, measure, f"{track * needs_track} {split_ending(own[0])}")
    return lines


def split_ending(run: ScoredRun) -> str:
    """Returns the words that end the name of a table of the run's split. Those of `test` have none."""
    return "" if run.split == "test" else in_words(run, run.split)


def level_lines(collection: RunCollection, runs: Sequence[ScoredRun], measure: str, table: str = "") -> list[Line]:
    """Returns the lines for one track's runs, with a column for each level, after the mean that the track asks for."""
    if not runs:
        return []
    configs = sorted({run.config for run in runs}, key=POINT_CONFIGS.index)
    columns = {config: {config: measure} for config in configs}
    averaged = report_of(runs[0].eval_track).averaged(configs, measure)
    if len(averaged) < 2:
        return compared(collection, runs, columns, table)
    lines = compared(collection, runs, {"mean": dict.fromkeys(averaged, measure)} | columns, table)
    if len(averaged) < len(configs):
        lines[0] = lines[0]._replace(notes=[f"The mean is that of {listed(averaged)}."])
    return lines


def compared(
    collection: RunCollection,
    runs: Sequence[ScoredRun],
    columns: Columns,
    table: str = "",
    own_term: Callable[[ScoredRun], str] | None = None,
) -> list[Line]:
    """Returns a section for each set of agents that can be compared: on the same rows, setting and protocol."""
    sections: list[list[Runs]] = []
    for own in grouped(runs, lambda run: (run.name, run.split, run.setting)):
        fitting = (section for section in sections if all(_are_comparable(own, other) for other in section))
        if (section := next(fitting, None)) is None:
            sections.append(section := [])
        section.append({run.config: run for run in own})

    lines = []
    for section in sections:
        like = {config: run for own in section for config, run in own.items()}
        first = next(iter(like.values()))
        terms = [in_words(first, first.split), *([own_term(first)] if own_term else []), in_words(first, first.setting)]
        if len(first.track.point_configs) == 1:
            terms.insert(0, first.config)
        below = [*reference_lines(collection, like, columns, len(sections) == 1), *_published_lines(section, columns)]
        rivals = [(list(own.values()), score_cells(own, columns)) for own in section]
        lines += section_lines(rivals, below, terms, table)
    return lines


def _are_comparable(runs: Sequence[ScoredRun], others: Runs) -> bool:
    experiments = {(run.split, run.setting, run.protocol) for run in (*runs, *others.values())}
    return len(experiments) == 1 and all(run.row_ids == others.get(run.config, run).row_ids for run in runs)


def score_cells(runs: Runs, columns: Columns) -> dict[str, Cell]:
    """A cell is empty unless the agent has all the scores of which it is the mean."""
    cells: dict[str, Cell] = dict.fromkeys(columns, "")
    for title, measures in columns.items():
        if _has_all(runs, measures):
            estimate = mean_of([runs[config].estimate(measure) for config, measure in measures.items()])
            cells[title] = score_cell(next(iter(measures.values())), estimate)
    return cells


def _has_all(runs: Runs, measures: Mapping[str, str]) -> bool:
    return all(config in runs and measure in runs[config].scores for config, measure in measures.items())


def section_lines(
    rivals: Sequence[tuple[Sequence[ScoredRun], Mapping[str, Cell]]],
    references: Iterable[Line],
    terms: Sequence[str],
    table: str = "",
) -> list[Line]:
    """Returns a line for each agent's runs and cells, and then the references.

    The protocol and the rows are added to the `terms`. So is the modality, unless it tells the agents apart.
    """
    runs = [run for own, _ in rivals for run in own]
    modalities = [_modality(own) for own, _ in rivals]
    is_shared = len(set(modalities)) == 1
    terms = [*terms, f"{runs[0].protocol} protocol", *modalities[:is_shared], rows_in_words(runs)]
    lines = [
        # A rank stands before the name.
        Line({"rank": "", "agent": own[0].name if is_shared else f"{own[0].name} ({modality})", **cells})
        for (own, cells), modality in zip(rivals, modalities, strict=True)
    ]
    return [line._replace(terms=terms, table=table) for line in (*best_first(lines), *references)]


def _modality(runs: Sequence[ScoredRun]) -> str:
    return f"{listed(run.modality for run in runs)} input".replace("not stated", "unstated")


def rows_in_words(runs: Iterable[ScoredRun]) -> str:
    """Says which rows of one build these runs answered. They answered the same on any one config."""
    of_config = {run.config: run for run in runs}
    counts = {config: len(run.rows) for config, run in of_config.items()}
    answered, available = sum(counts.values()), sum(run.split_size for run in of_config.values())
    if answered == available:
        return f"all {answered:,} rows"
    if len(counts) == 1:
        return f"{answered:,} of {available:,} rows"
    if len(set(counts.values())) == 1:
        return f"a sample of {answered // len(counts):,} rows of each level"
    return f"a sample of {listed(f'{count:,} {config}' for config, count in counts.items())} rows"


class _Reference(NamedTuple):
    """A role, and what finds the reference agent's run that plays it beside a run and for a measure, if any does."""

    role: str
    beside: Callable[[ScoredRun, str], Sequence[ScoredRun]]


def reference_lines(collection: RunCollection, like: Runs, columns: Columns, each_floor: bool = False) -> list[Line]:
    """Returns the lines of the floor, or of `each_floor`, of the agents in between, and of the ceiling."""

    def named(role: str, agent: str) -> _Reference:
        return _Reference(role, lambda run, _: collection.reference_runs(agent, [run]))

    tracks = list(dict.fromkeys(run.eval_track for run in like.values()))
    best_floor = _Reference("floor", lambda run, measure: [collection.floor(run, measure)])
    references = [
        *([named("floor", agent) for agent in tracks[0].floors] if each_floor else [best_floor]),
        *(named("reference", agent) for track in tracks for agent in track.intermediates),
        _Reference("ceiling", lambda run, _: collection.ceilings([run])),
    ]
    lines, roles = [], []
    for reference in references:
        cells, used = {}, []
        for title, measures in columns.items():
            if _has_all(like, measures):
                found = [(run, key) for config, key in measures.items() for run in reference.beside(like[config], key)]
                if len(found) == len(measures):
                    cells[title] = Number(value_text(found[0][1], fmean(run.scores[key] for run, key in found)))
                    used += [run for run, _ in found]
        if cells:
            name = "floor" if reference is best_floor else role_label(reference.role, used)
            lines.append(Line({"agent": name, **cells}, is_reference=True))
            if reference is not best_floor:
                roles.append(f"{used[0].agent} {report_of(used[0].eval_track).roles[used[0].agent]}")
    notes = [FLOOR_NOTE] * (not each_floor) + [f"Of the reference agents, {'; '.join(roles)}."] * bool(roles)
    return [line._replace(notes=notes) for line in lines]


def _published_lines(section: Sequence[Runs], columns: Columns) -> list[Line]:
    cells_of_model: dict[str, dict[str, Cell]] = {}
    for runs in section:
        for title, measures in columns.items():
            if _has_all(runs, measures):
                own, measure = [runs[config] for config in measures], next(iter(measures.values()))
                if published := report_of(own[0].eval_track).published(own, measure):
                    model, value = published
                    cells_of_model.setdefault(model, {})[title] = Number(value_text(measure, value))
    return [
        Line({"agent": f"{model} in the paper", **cells}, is_reference=True, notes=[PAPER_NOTE])
        for model, cells in cells_of_model.items()
    ]
