"""What can lower or muddle a run's score, other than the agent's judgement."""

from collections.abc import Mapping, Sequence
from typing import Any

from pbp_eval.models.base import REASONING_TOKENS, Incident
from pbp_eval.protocol.examiner import Prediction
from pbp_eval.runs.record import RunRecord
from pbp_metric.parsing.replies import MAX_CHARACTERS, is_too_long

IDS_SHOWN = 3
# What happened to the reply, and the remedy.
_EXPLANATIONS: dict[str, tuple[str, str]] = {
    Incident.CUT_OFF: (
        "was cut off at the token limit, and unfinished reasoning earns nothing",
        f"Raise the limit in a new --out: a model that thinks may need --set reply_tokens={REASONING_TOKENS}",
    ),
    Incident.ONLY_REASONING: (
        "came only as `reasoning_content`, which is never an answer",
        "Raise --set reply_tokens, or set the server's reasoning parser so that the answer comes as `content`",
    ),
    Incident.FILTERED: (
        "was refused by a content filter, and counts as empty",
        "Relax the filter, or report these rows with the score",
    ),
    Incident.SHORTENED: (
        "came from only the most relevant recordings, since the model cannot hold them all",
        "Report that with the score, or use fewer frames or a model with a longer context",
    ),
    Incident.TOO_LONG: (
        f"was over {MAX_CHARACTERS:,} characters long, and counts as empty",
        "See whether the model loops",
    ),
}


def incidents_of(predictions: Sequence[Prediction]) -> dict[str, list[str]]:
    """For each kind of incident that occurred, the ids of its rows."""
    ids = {
        incident.value: [prediction["id"] for prediction in predictions if _occurred(incident, prediction)]
        for incident in Incident
    }
    return {incident: found for incident, found in ids.items() if found}


def _occurred(incident: Incident, prediction: Prediction) -> bool:
    if incident is Incident.TOO_LONG:
        return any(map(is_too_long, prediction["reply"].values()))
    return any(of_stage.get(incident) for of_stage in prediction.get("usage", {}).values())


def summaries_of(scores: Mapping[str, Any]) -> list[str]:
    """Returns a clause for each kind of incident that a run's scores count."""
    found = [(scores[incident], what) for incident, (what, _) in _EXPLANATIONS.items() if scores.get(incident)]
    return [f"in {count} of {scores['count']} rows a reply {what}" for count, what in found]


def warnings_of(run: RunRecord, row_count: int) -> list[str]:
    """Returns what the user of a finished run should know before trusting its scores."""
    warnings = []
    for incident, ids in run.incidents.items():
        what, remedy = _EXPLANATIONS[incident]
        named = ", ".join(ids[:IDS_SHOWN])
        if len(ids) > IDS_SHOWN:
            named += " and others, listed in run.json"
        warnings.append(f"In {len(ids)} of {row_count} rows a reply {what} ({named}). {remedy}.")
    if len(run.served_models) > 1:
        warnings.append(f"The server answered with several models: {', '.join(run.served_models)}.")
    if run.edited or any(len(versions) > 1 for versions in [run.agent_sources, *run.agent_modules.values()]):
        warnings.append("The agent was edited during this run. For one version's scores, use a new --out.")
    return warnings
