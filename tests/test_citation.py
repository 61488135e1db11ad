"""CITATION.cff is valid, and agrees with the package, the changelog, the README and the card."""

import json
import re
import tomllib
from importlib.metadata import distribution

import jsonschema
import pytest
import yaml
from support import ROOT

CITATION = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())


def complaints(citation):
    """This is the check of `cffconvert --validate`, whose own pin of jsonschema conflicts with our extras."""
    file = distribution("cffconvert").locate_file(f"cffconvert/schemas/{citation['cff-version']}/schema.json")
    validator = jsonschema.Draft7Validator(json.loads(file.read_bytes()), format_checker=jsonschema.FormatChecker())
    return [error.message for error in validator.iter_errors(citation)]


def test_it_is_valid():
    assert complaints(CITATION) == []


@pytest.mark.parametrize("mistake", [{"authors": []}, {"date-released": "2026-02-30"}, {"references": [{"year": 1}]}])
def test_a_mistake_is_noticed(mistake):
    assert complaints(CITATION | mistake)


def test_the_package_and_the_changelog_have_its_version_and_date():
    source = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["version"]["path"]
    assert f'\n__version__ = "{CITATION["version"]}"\n' in (ROOT / source).read_text()
    newest = re.search(r"^## (.+)\n\n(.*)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert newest.groups() == (CITATION["version"], f"Released on {CITATION['date-released']}.")


@pytest.mark.parametrize("page", ["README.md", "dataset_card.md"])
def test_the_page_cites_each_reference(page):
    text = " ".join((ROOT / page).read_text(encoding="utf-8").split())
    links = [f"[{reference['title']}]({reference['url']})" for reference in CITATION["references"]]
    assert len(links) == 3
    assert [link for link in links if link not in text] == []
