import re

import pytest
from support import ROOT

from generation.tracks.tidybot import read_scenarios
from pbp_core.tracks import PAPER, TIDYBOT, TRACKS, track_of, track_of_row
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
