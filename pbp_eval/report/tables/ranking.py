"""The table that the report opens with: the agents, best first."""

from collections.abc import Sequence
from math import isclose

from pbp_eval.report.collection import CEILING, RunCollection, floor_of
from pbp_eval.report.measures import SUCCESS, estimate_text, value_text
from pbp_eval.report.ranking import LeaderboardEntry, rankings
from pbp_eval.report.tables.table import Table

HEADER = (
    *("ranked by", "rank", "agent", "score (95%)", "floor", "ceiling", "protocol", "modality", "rows"),
    *("lead over next (95%)", "really ahead of"),
)
NOTE = (
    "Scores are in percent, and higher is better. An agent is really ahead of another rank, or of the floor, if the "
    "95% interval of its lead on the rows that both answered lies above 0. The floor plans perfectly but looks at no "
    "demonstration, and the ceiling reads them all correctly. Each protocol is ranked apart."
)
PBP_NOTE = "The PbP score is the mean of success on action, option and sequence, and of pair_success on household."


def ranking(collection: RunCollection) -> Table:
    ranked = rankings(collection.runs)
    lines = [_line(collection, entries, index) for entries in ranked.values() for index in range(len(entries))]
    note = f"{PBP_NOTE} {NOTE}" if any(key.is_pbp_score for key in ranked) else NOTE
    return Table("ranking", "Ranking", note, HEADER, lines, grouped_by=["ranked by"])


def reference_entry(collection: RunCollection, agent: str, like: LeaderboardEntry) -> LeaderboardEntry | None:
    """`None` if a track lacks that reference agent."""
    runs = collection.reference_runs(agent, like.runs)
    return LeaderboardEntry(like.key, runs) if len(runs) == len(like.runs) else None


def rows_text(entry: LeaderboardEntry) -> str:
    answered = sum(len(run.rows) for run in entry.runs)
    available = sum(run.split_size for run in entry.runs)
    return f"{answered:,}" if answered == available else f"limited: {answered:,} of {available:,}"


def _rank(entry: LeaderboardEntry, entries: Sequence[LeaderboardEntry]) -> int:
    """Equal scores share a rank."""
    score = entry.estimate.mean
    better = [other for other in entries if other.estimate.mean > score and not isclose(other.estimate.mean, score)]
    return len(better) + 1


def _line(collection: RunCollection, entries: Sequence[LeaderboardEntry], index: int) -> list[str]:
    entry = entries[index]
    floor = reference_entry(collection, floor_of(entry.runs[0].track), entry)
    ceiling = reference_entry(collection, CEILING, entry)
    below = entries[index + 1 :]
    leads = [entry.lead_over(other) for other in below]
    ranks_below = [_rank(other, entries) for other in below]
    in_doubt = {rank for rank, lead in zip(ranks_below, leads, strict=True) if lead.low <= 0}
    beaten = [str(rank) for rank in sorted(set(ranks_below) - in_doubt)]
    if floor and entry.lead_over(floor).low > 0:
        beaten.append("floor")
    return [
        f"{entry.key.title} ({entry.key.protocol})",
        str(_rank(entry, entries)),
        entry.name,
        estimate_text(SUCCESS, entry.estimate),
        *(value_text(SUCCESS, bound.estimate.mean) if bound else "" for bound in (floor, ceiling)),
        entry.key.protocol,
        entry.modality,
        rows_text(entry),
        estimate_text(SUCCESS, leads[0]) if leads else "",
        ", ".join(beaten) or "none",
    ]
