import re

from support import ROOT, pbp

import pbp_core


def test_the_command_prints_the_version_that_heads_the_changelog():
    newest = re.search(r"^## (.+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    result = pbp("--version")
    assert (result.exit_code, result.stdout, pbp_core.__version__) == (0, f"pbp {newest}\n", newest)
