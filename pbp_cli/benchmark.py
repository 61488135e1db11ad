"""The command that gives the PbP score."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from pbp_cli.run import Agent, Backend, Data, DryRun, Interactive, Model, Options, Repeats, print_cost, print_warnings
from pbp_core.support.media import EMBEDDED


def benchmark(
    agent: Agent,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Gets four runs and score.json. It is resumed if unfinished.")
    ],
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="A seeded sample of each config's rows.")
    ] = None,
    model: Model = None,
    options: Options = None,
    backend: Backend = EMBEDDED,
    data: Data = "pbp",
    interactive: Interactive = False,
    repeats: Repeats = 1,
    dry_run: DryRun = False,
) -> None:
    """Run an agent on each config that counts for the PbP score, and give that score.

    The model is loaded once, and the options are those of `pbp run`. `household` runs first, since its prompts are the
    longest. An agent that takes a simulator in only some parts gets no score, because protocols are never pooled. Nor
    does one that cannot do all four parts.
    """
    from pbp_eval.runs.benchmark import MEASURE_OF_PART, SCORE_FILE, Benchmark

    whole = Benchmark(agent, out, model, options or [], data, backend)
    runs = whole.runs(limit, interactive, repeats)
    if dry_run:
        print_cost((runner, spec, whole.out / spec.config) for runner, spec in runs)
        return
    results = {}
    for config, result in whole.run(runs):
        results[config] = result
        typer.echo(f"{len(results)}/{len(MEASURE_OF_PART)} {config}")
        print_warnings(f"{config}: {warning}" for warning in result.warnings)
    if results:
        typer.echo(f"{_as_text(whole.save_score(results))}\nSaved in {out / SCORE_FILE}")


def _as_text(score: Mapping[str, Any]) -> str:
    """The first line is the one that gets quoted, so it has all that qualifies the score."""
    terms = [score["protocol"], score["modality"]]
    if score["limited"]:
        terms.append(f"limited (--limit {score['limit']})")
    if score["repeats"] > 1:
        terms.append(f"mean of {score['repeats']} repeats")
    if not score["default_build"]:
        terms.append("not on the default build")
    lines = [f"PbP score {_in_percent(score['pbp_score'], *score['pbp_score_ci95'])}; {', '.join(terms)}"]
    for config, part in score["parts"].items():
        value = _in_percent(part["score"], *part["score_ci95"])
        lines.append(f"  {config:<11}{part['measure']:<14}{value:<30}{part['count']} of {part['split_size']} rows")
    return "\n".join([*lines, f"For a paper: {score['statement']}"])


def _in_percent(mean: float, low: float, high: float) -> str:
    return f"{100 * mean:.1f} (95%: {100 * low:.1f} to {100 * high:.1f})"
