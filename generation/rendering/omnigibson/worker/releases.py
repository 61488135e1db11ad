"""The releases of OmniGibson that the worker knows, and all in which they differ for it.

3.7.2 is known from reading single files of its repository, at commits before and after that release. Later releases
make `Environment` a list of environments, and guard every edit of the USD scene, so they are refused.
"""

from collections.abc import Callable
from typing import Any, NamedTuple


class Release(NamedTuple):
    """What is particular to one release of OmniGibson."""

    isaac: str  # the versions of Isaac Sim that it runs on
    inventory: str  # the version of bddl that best describes its assets
    asset_paths: Callable[[Any], dict[str, str]]  # given its macros, `gm`
    reset_keywords: dict[str, bool]  # with which `Scene.reset` keeps the objects that were added after loading
    takes_tint: Callable[[Any], bool]  # whether a material's `diffuse_tint` may be set


RELEASES = {
    "1.1.1": Release(
        isaac="4.0 or 4.1",
        inventory="3.5.0",
        asset_paths=lambda gm: {"scenes": f"{gm.DATASET_PATH}/scenes", "robots": gm.ASSET_PATH, "key": gm.KEY_PATH},
        reset_keywords={},
        takes_tint=lambda material: not material.is_glass,
    ),
    "3.7.2": Release(
        isaac="4.5",
        inventory="3.6.0",
        asset_paths=lambda gm: {
            "scenes": f"{gm.DATA_PATH}/behavior-1k-assets/scenes",
            "robots": f"{gm.DATA_PATH}/omnigibson-robot-assets",
            "key": f"{gm.DATA_PATH}/omnigibson.key",
        },
        reset_keywords={"hard": False},
        takes_tint=lambda material: True,  # it has no `is_glass`, and its glass ignores a tint
    ),
}
