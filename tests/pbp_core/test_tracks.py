import re

import pytest
from support import ROOT

from generation.tracks.tidybot import read_scenarios
from pbp_core.tracks import PAPER, TIDYBOT, TRACKS, track_of, track_of_row
from pbp_core.tracks.base import POINT
from pbp_eval.protocol.settings import SETTINGS
from pbp_eval.tracks import eval_track


@pytest.mark.parametrize("track", TRACKS, ids=lambda track: track.name)
def test_a_track_owns_its_configs_and_has_real_settings_and_floors(track):
    assert all(track_of(config) is track for config in track.splits)
    assert set(track.settings) <= SETTINGS.keys()
    assert {"empty", "guess"} <= eval_track(track).reference_agents.keys()


def test_a_rows_track_is_known_with_and_without_its_level(all_rows):
    scenario = read_scenarios(ROOT / "tests/generation/tracks/scenarios.yml")[0]
    for row, track in (all_rows[0], PAPER), (scenario, TIDYBOT):
        assert track_of_row(row) is track_of_row({"world": row["world"]}) is track
    assert track_of_row({"preference": "iced tea"}) is PAPER


def test_the_shared_report_and_viewer_name_no_track_and_none_of_its_columns():
    words = re.compile(r"household|tidybot|PAPER\b|twin|occasion|pair_success|wishes_met|shot_|\"direct\"|\"ask\"")
    files = [path for folder in ("report", "viewer") for path in (ROOT / "pbp_eval" / folder).rglob("*.*")]
    sources = [path for path in files if path.suffix != ".pyc"]
    assert len(sources) > 30
    assert {path.name: found for path in sources if (found := words.findall(path.read_text()))} == {}


def test_outside_the_tracks_folders_only_a_handful_of_source_files_know_of_a_track():
    others = [track for track in TRACKS if track is not PAPER]
    names = "|".join(track.name for track in others)
    # `occasion` is a field of every observation, and a `world` lists its own `wishes`.
    shared = {*POINT, "occasion", "wishes"}
    columns = {name for track in others for config in track.splits for name in track.columns_of(config)} - shared
    named = rf"(?i:(?<!you are )(?<!\|a )(?:{names}))"  # but not as in "you are a household robot"
    read = rf'row(?:\[|\.get\()"(?:{"|".join(columns)})"'
    words = re.compile(rf'{named}|{read}|\bPAPER\b|tracks\.paper|pair_of|"twin"')
    packages = ("pbp_core", "generation", "pbp_dataset", "pbp_metric", "pbp_eval", "pbp_cli")
    sources = [path.relative_to(ROOT) for package in packages for path in (ROOT / package).rglob("*.py")]
    # Docstrings are the manual's reference, so they may speak of any track.
    code = {path: re.sub(r'(?ms)^ *""".*?"""', "", (ROOT / path).read_text()) for path in sources}
    knowing = {str(path) for path in sources if "tracks" not in path.parts and words.search(code[path])}
    assert knowing == {
        "pbp_core/rows.py",  # the types of all columns
        "generation/custom/validation.py",  # a user's catalogue is for the paper's levels
    }
