"""Checking a built dataset against the benchmark's rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from generation.recipe import Recipe
from generation.rules import HOUSEHOLD_RULES, RULES, Rule
from generation.rules.build import Build
from pbp_dataset.reader import DatasetReader


@dataclass(frozen=True)
class Verdict:
    """The result of checking one rule. `note` is what the check measured, if anything."""

    rule: Rule
    violations: list[str]
    note: str


def as_build(dataset: DatasetReader) -> Build:
    manifest = dataset.manifest
    arguments: dict[str, Any] = manifest.recipe
    recipe = Recipe(**arguments)
    full_size = recipe.full_size and not manifest.custom
    fingerprints, former = manifest.fingerprints, manifest.former_fingerprints
    return Build(dataset.catalogue, recipe, fingerprints, dataset.rows, manifest.revision, full_size, former)


def verify(build: Build) -> Iterator[Verdict]:
    for rule in RULES + HOUSEHOLD_RULES if build.splits_of("household") else RULES:
        violations: list[str] = []
        try:
            violations.extend(rule.check(build))
        except LookupError as error:
            violations.append(f"a row names {error}, which the build does not have")
        yield Verdict(rule, violations, build.notes.get(rule.number, ""))
