"""Checking a built dataset against the benchmark's rules."""

from collections.abc import Iterator
from dataclasses import dataclass

from generation.recipe import Recipe
from generation.rules import Build, Rule
from generation.tracks import GENERATORS
from pbp_dataset.reader import DatasetReader


@dataclass(frozen=True)
class Verdict:
    """The result of checking one rule. `note` is what the check measured, if anything."""

    rule: Rule
    violations: list[str]
    note: str


def as_build(dataset: DatasetReader, build_type: type[Build] = Build) -> Build:
    manifest = dataset.manifest
    recipe = Recipe.from_dict(manifest.recipe)
    full_size = recipe.full_size and not manifest.custom
    fingerprints, former = manifest.fingerprints, manifest.former_fingerprints
    return build_type(dataset.catalogue, recipe, fingerprints, dataset.rows, manifest.revision, full_size, former)


def verify(dataset: DatasetReader) -> Iterator[Verdict]:
    """Yields a verdict on each rule of each track that the dataset has."""
    for generator in GENERATORS:
        build = as_build(dataset, generator.build_type)
        for rule in generator.rules if any(map(build.splits_of, generator.core.splits)) else ():
            violations: list[str] = []
            try:
                violations.extend(rule.check(build))
            except LookupError as error:
                violations.append(f"a row names {error}, which the build does not have")
            yield Verdict(rule, violations, build.notes.get(rule.number, ""))
