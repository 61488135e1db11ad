"""The script that `evaluate.load("pbp_metric")` finds. The scoring itself is in the installed `pbp_metric` package."""

import pbp_metric.adapter


class PbpMetric(pbp_metric.adapter.Metric):
    """Preference accuracy, edit distance and execution scores for the PbP benchmark."""
