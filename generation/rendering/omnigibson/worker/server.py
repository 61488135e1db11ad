"""The worker's loop. One process serves one scene, which it loads once."""

import os
import socket
import sys
import traceback

from .readiness import NotReadyError, check_environment
from .releases import RELEASES, Release
from .wire import RecordingError, Wire


def serve(socket_descriptor: int) -> None:
    wire = Wire(socket.socket(fileno=socket_descriptor))
    facts = {}
    problem = None
    try:
        for name, fact in check_environment():
            facts[name] = fact
    except NotReadyError as error:
        problem = str(error)
    wire.send({"type": "hello", "facts": facts, "problem": problem})
    try:
        if not problem:
            _serve_episodes(wire, RELEASES[facts["omnigibson"]])
    except (EOFError, ConnectionError):
        pass  # PbP has no more episodes
    finally:
        if omnigibson := sys.modules.get("omnigibson"):
            omnigibson.cleanup()  # its temporary folder holds decrypted models
    os._exit(0)  # Isaac's own shutdown can hang


def _serve_episodes(wire: Wire, release: Release) -> None:
    # These import OmniGibson, so they must wait until it is known to be there.
    from .primitives import Primitives
    from .scene import LoadedScene

    scene = None
    while True:
        episode, _ = wire.receive()
        try:
            scene = scene or LoadedScene(episode["scene"], episode["size"], release)
            Primitives(scene, episode, wire).perform()
        except RecordingError as error:
            wire.send({"type": "failed", "cause": str(error), "fatal": False})
        except Exception as error:  # the simulator's state is now unknown
            traceback.print_exc()
            wire.send({"type": "failed", "cause": f"{type(error).__name__}: {error}", "fatal": True})
            return
        else:
            wire.send({"type": "done"})
