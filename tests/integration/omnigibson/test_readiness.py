"""Which cards are refused, with a stand-in for torch's account of them."""

import sys
from types import SimpleNamespace

import pytest

from generation.rendering.omnigibson.worker import readiness

CAPABILITIES = {
    "GeForce GTX 1080": (6, 1),
    "Tesla V100": (7, 0),
    "GeForce GTX 1660": (7, 5),
    "GeForce RTX 2070": (7, 5),
    "A100": (8, 0),
    "A10": (8, 6),
    "L40S": (8, 9),
    "H100": (9, 0),
    "B200": (10, 0),
    "GeForce RTX 5090": (12, 0),
}


@pytest.fixture
def check_with_cards(monkeypatch, tmp_path):
    def check(*names):
        cards = [
            SimpleNamespace(name=name, major=CAPABILITIES[name][0], minor=CAPABILITIES[name][1], total_memory=2**33)
            for name in names
        ]
        cuda = SimpleNamespace(
            is_available=lambda: True, device_count=lambda: len(cards), get_device_properties=cards.__getitem__
        )
        torch = SimpleNamespace(__version__="2.6.0", version=SimpleNamespace(cuda="12.4"), cuda=cuda)
        macros = SimpleNamespace(DATASET_PATH=tmp_path, ASSET_PATH=tmp_path, KEY_PATH=tmp_path)
        (tmp_path / "scenes").mkdir()
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "torch", torch)
            patch.setitem(sys.modules, "omnigibson.macros", SimpleNamespace(gm=macros))
            patch.setattr(readiness.metadata, "version", lambda package: "1.1.1")
            patch.setenv("ISAAC_PATH", "isaac")
            return dict(readiness.check_environment())

    return check


@pytest.mark.parametrize("names", [["GeForce RTX 2070"], ["A10"], ["L40S"], ["H100", "L40S"]])
def test_one_card_that_traces_rays_is_enough(check_with_cards, names):
    assert check_with_cards(*names)["gpu"] == "; ".join(f"{name}, 8 GiB" for name in names)


@pytest.mark.parametrize("name", ["GeForce GTX 1080", "Tesla V100", "GeForce GTX 1660", "A100", "H100", "B200"])
def test_a_card_without_ray_tracing_cores_is_refused(check_with_cards, name):
    with pytest.raises(readiness.NotReadyError, match=f"Its {name} has no ray-tracing cores.*Use an RTX card"):
        check_with_cards(name)


def test_a_card_that_is_newer_than_the_simulator_is_refused(check_with_cards):
    with pytest.raises(readiness.NotReadyError, match="RTX 5090 is too new for Isaac Sim 4"):
        check_with_cards("GeForce RTX 5090")
