import pytest

from pbp_core.support.errors import UserError
from pbp_core.support.user_yaml import read_yaml


def read(text, folder):
    (folder / "my.yaml").write_text(text)
    return read_yaml(folder / "my.yaml")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("---\n---\nTo: [on, '', 2, ~]\n---\n", {"to": ["on", "2", "~"]}),
        ("a: &same x\nb: &same y", {"a": "x", "b": "y"}),
        ("a: !!python/name:os.getcwd x\nb: !!int 3", {"a": "x", "b": "3"}),
        ("[" * 8 + "x" + "]" * 8, [[[[[[[["x"]]]]]]]]),
    ],
)
def test_what_is_read(text, value, tmp_path):
    assert read(text, tmp_path) == value


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a: 1\n---\n\nb: 2", "line 2: a second document"),
        ("a: 1\nb: {{x}: 1}", "line 2: a key must be text"),
        ("a: *nowhere", "line 1: aliases are not read"),
        ("[" * 9 + "]" * 9, "nested over 8 deep"),
        pytest.param("[" * 100_000, "line 1: .*nest", id="deeper than the stack"),
        pytest.param("a: 1\nb: " + "x" * 2001, "line 2: a text is over 2000", id="long"),
        ("---\n# nothing\n---\n", "it is empty"),
    ],
)
def test_what_is_refused(text, said, tmp_path):
    with pytest.raises(UserError, match=said):
        read(text, tmp_path)
