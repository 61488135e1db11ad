"""Killing a render at a chosen moment, so that no test has to race it."""

import os

SITECUSTOMIZE = """
import os, signal, sys

def die_before_renaming(event, arguments):
    if event == "os.rename" and os.fspath(arguments[1]).endswith({suffix!r}):
        os.kill({victim}, signal.SIGKILL)

sys.addaudithook(die_before_renaming)
"""


def python_path_that_kills(folder, suffix, whole_group=False):
    """A PYTHONPATH under which a process dies when it has written the file `suffix`, but not yet renamed it."""
    folder.mkdir()
    victim = "0" if whole_group else "os.getpid()"
    (folder / "sitecustomize.py").write_text(SITECUSTOMIZE.format(suffix=suffix, victim=victim))
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
