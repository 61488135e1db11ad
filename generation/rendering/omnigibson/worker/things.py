"""The things of one recording, each shown as its state says, and read back from the simulator.

`show` takes the states before and after a step, and how far the change has got, from 0 to 1. What
OmniGibson's states cannot express, such as amounts, streams, stains and pieces, is shown by a `Solid`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from omnigibson.object_states import Cooked, Open, ToggledOn

from .furniture import Furniture, RestingPlace
from .geometry import UP, Array, at_height, blend, position_of, put, rotated, to_array, to_tensor
from .scene import LoadedScene
from .wire import FixtureSpec, PropSpec, ThingState

LIGHT_INTENSITIES = {"light_switch": 3e6, "lamp": 6e5}
GLOW_INTENSITY = 8e4  # of a screen or a cooker
ROOM_LIGHT_HEIGHT = 2.2
TAP_HEIGHT = 0.3
STAIN_WIDTH = 0.2
STEAM_SIZE = (0.012, 0.012, 0.07)
NO_TINT = (1, 1, 1)
WATER_COLOUR = (0.12, 0.5, 0.91)
DIRT_COLOUR = (0.2, 0.12, 0.05)
STEAM_COLOUR = (1.0, 1.0, 1.0)
THINNEST_SOLID = 1e-3
THINNEST_PIECE = 0.006
PIECE_GAP = 0.012


class PieceLayout(NamedTuple):
    """How an object lies once it is cut."""

    shape: str
    counts: tuple[int, int]  # how many pieces lie along x and along y
    shares: tuple[float, float, float]  # a piece's size, as shares of the whole's


PIECE_LAYOUTS = {
    "halves": PieceLayout("Sphere", (2, 1), (0.5, 1, 0.6)),
    "quarters": PieceLayout("Sphere", (2, 2), (0.5, 0.5, 0.5)),
    "slices": PieceLayout("Cube", (5, 1), (0.12, 1, 0.7)),
    "cubes": PieceLayout("Cube", (3, 3), (0.25, 0.25, 0.25)),
}


class Solid:
    """A plain coloured shape that stands for a liquid, a stream, a stain or a piece. It starts hidden."""

    def __init__(self, scene: LoadedScene, shape: str = "Cylinder") -> None:
        self._body = scene.borrow_shape(shape)
        self._mesh = self._body.root_link.visual_meshes["visuals"]
        self.hide()

    def show(
        self, base: Array, size: Sequence[float] | Array, colour: Sequence[float] | Array, rotation: Any = None
    ) -> None:
        """`base` is the middle of its underside. A solid that has shrunk to nothing is hidden."""
        if min(size) < THINNEST_SOLID:
            self.hide()
            return
        self._body.visible = True
        # Scaling the body instead of its mesh would make the physics engine rebuild it.
        self._mesh.scale = to_tensor(size)
        self._mesh.color = to_tensor(colour)
        put(self._body, base + rotated(size[2] / 2 * UP, rotation), rotation)

    def hide(self) -> None:
        self._body.visible = False

    @property
    def is_shown(self) -> bool:
        return bool(self._body.visible)

    @property
    def height(self) -> float:
        return float(to_array(self._mesh.scale)[2]) if self.is_shown else 0.0


class CutPiece(NamedTuple):
    """One piece of a cut object."""

    solid: Solid
    offset: Array  # from the whole's base
    size: Array


def cut_pieces(scene: LoadedScene, cut: str, whole_size: Array) -> list[CutPiece]:
    layout = PIECE_LAYOUTS[cut]
    size = np.maximum(whole_size * layout.shares, THINNEST_PIECE)
    spacing = size[:2] + PIECE_GAP
    middle_cell = (np.array(layout.counts) - 1) / 2
    offsets = [at_height((cell - middle_cell) * spacing, 0) for cell in np.ndindex(layout.counts)]
    return [CutPiece(Solid(scene, layout.shape), offset, size) for offset in offsets]


def _nearer_state(before: ThingState, after: ThingState, progress: float) -> ThingState:
    """For what changes at once, half-way through the step."""
    return after if progress > 0.5 else before


def _dirt_left(before: ThingState, after: ThingState, progress: float) -> float:
    return blend(float(before["dirty"]), float(after["dirty"]), progress)


def _is_shown(solid: Solid | None) -> bool:
    return solid is not None and solid.is_shown


class SimulatedObject:
    """A portable object in the simulator, with its liquid, dirt, steam and pieces.

    It lies at a `resting_place`, or on a `carrier` such as a plate. With neither, it is in the hand.
    """

    def __init__(self, scene: LoadedScene, name: str, spec: PropSpec, history: list[ThingState]) -> None:
        """`history` is every state that it will have, which tells the solids that it needs."""
        self._release = scene.release
        self.name = name
        self.traits = spec["traits"]
        self._flesh_colour = spec["flesh"]
        self.body, self.size, self._origin_offset = scene.borrow_prop(name, spec)
        self.resting_place: RestingPlace | None = None
        self.carrier: SimulatedObject | None = None
        self.offset_on_carrier = np.zeros(3)
        self.base: Array = np.zeros(3)  # the middle of its underside
        self.rotation: Any = None

        first, last = history[0], history[-1]
        self._liquid = Solid(scene) if any(state["fullness"] for state in history) else None
        self._dirt = Solid(scene, "Sphere") if first["dirty"] else None
        self._steam = Solid(scene, "Sphere") if last["cooked"] else None
        self._pieces = cut_pieces(scene, last["cut"], self.size) if last["cut"] else []
        self._set_cooked: bool | None = None  # what the simulator was last told

    @property
    def length(self) -> float:
        return float(self.size[0])

    @property
    def width(self) -> float:
        """Its narrower side."""
        return float(self.size[:2].min())

    @property
    def height(self) -> float:
        return float(self.size[2])

    @property
    def middle(self) -> Array:
        return self.base + self.height / 2 * UP

    @property
    def top(self) -> Array:
        return self.base + self.height * UP

    @property
    def _full_depth(self) -> float:
        """Of what it holds. On a plate, that is a heap."""
        return max(0.8 * self.height, 0.03)

    def show(self, before: ThingState, after: ThingState, progress: float) -> None:
        put(self.body, self.base + rotated(self._origin_offset, self.rotation), self.rotation)
        self.body.keep_still()
        state = _nearer_state(before, after, progress)
        self._show_pieces(is_cut=bool(state["cut"]))
        self._show_liquid(before, after, progress)
        if self._dirt:
            full_size = np.array([0.6 * self.width, 0.5 * self.width, 0.012])
            self._dirt.show(self.top - 0.006 * UP, full_size * _dirt_left(before, after, progress), DIRT_COLOUR)
        self._show_steam(is_cooked=bool(state["cooked"]))
        self._show_doneness(state["cooked"])

    def _show_pieces(self, is_cut: bool) -> None:
        self.body.visible = not is_cut
        for piece in self._pieces:
            if is_cut:
                piece.solid.show(self.base + piece.offset, piece.size, self._flesh_colour)
            else:
                piece.solid.hide()

    def _show_liquid(self, before: ThingState, after: ThingState, progress: float) -> None:
        if not self._liquid:
            return
        depth = blend(before["fullness"], after["fullness"], progress) * self._full_depth
        first_colour = before["liquid"] if before["fullness"] else after["liquid"]
        colour = [blend(old, new, progress) for old, new in zip(first_colour, after["liquid"], strict=True)]
        diameter = 0.7 * self.width
        self._liquid.show(self.base + 0.008 * UP, (diameter, diameter, depth), colour, self.rotation)

    def _show_steam(self, is_cooked: bool) -> None:
        if not self._steam:
            return
        if is_cooked:
            self._steam.show(self.top + 0.03 * UP, STEAM_SIZE, STEAM_COLOUR)
        else:
            self._steam.hide()

    def _show_doneness(self, colour: list[float] | None) -> None:
        """`Cooked` has one look for all, which it applies a step late; the doneness is tinted over that."""
        if Cooked not in self.body.states:
            return
        is_cooked = colour is not None
        if is_cooked != self._set_cooked:
            self.body.states[Cooked].set_value(is_cooked)
            self._set_cooked = is_cooked
        tint = 1.4 * np.array(colour) if is_cooked else NO_TINT
        for material in self.body.materials:
            if self._release.takes_tint(material):
                material.diffuse_tint = to_tensor(tint)

    def measure(self) -> dict[str, Any]:
        """Its state as the simulator has it, under the keys of `ThingState`."""
        return {
            "fullness": round(self._liquid.height / self._full_depth, 2) if self._liquid else 0,
            "dirty": _is_shown(self._dirt),
            "cut": not self.body.visible and all(piece.solid.is_shown for piece in self._pieces),
            "cooked": Cooked in self.body.states and bool(self.body.states[Cooked].get_value()),
        }


class SimulatedFixture(Furniture):
    """A fixture in the simulator, with its switch and its stain.

    A running tap gets a stream and any other device a light, so it shows even if its model has no switch.
    """

    def __init__(self, scene: LoadedScene, name: str, spec: FixtureSpec, start: ThingState) -> None:
        super().__init__(scene, name, spec)
        has_tap = "tap" in self.traits
        self._stream = Solid(scene) if has_tap else None
        self._light = scene.borrow_light() if "switchable" in self.traits and not has_tap else None
        self._stain = Solid(scene) if start["dirty"] else None
        self.stain_place: RestingPlace | None = None
        self.basin: RestingPlace | None = None
        self._on: bool | None = None

    def show(self, before: ThingState, after: ThingState, progress: float) -> None:
        opening_before = 1.0 if before["open"] else 0.0
        opening_after = 1.0 if after["open"] else 0.0
        self.hold_door(blend(opening_before, opening_after, progress))
        if self._stain and self.stain_place:
            width = STAIN_WIDTH * _dirt_left(before, after, progress)
            self._stain.show(self.stain_place.current_point, (width, width, 0.003), DIRT_COLOUR)
        on = _nearer_state(before, after, progress)["on"]
        if on is not None and on != self._on:
            self._switch(on)

    def _switch(self, on: bool) -> None:
        self._on = on
        if ToggledOn in self.body.states:
            self.body.states[ToggledOn].set_value(on)
        if self._stream and self.basin:
            if on:
                self._stream.show(self.basin.point, (0.015, 0.015, TAP_HEIGHT), WATER_COLOUR)
            else:
                self._stream.hide()
        if self._light:
            put(self._light, self._light_position())
            self._light.visible = True
            self._light.intensity = LIGHT_INTENSITIES.get(self.kind, GLOW_INTENSITY) if on else 0.0
        if self.kind == "light_switch":
            self._scene.switch_room_lights(self.room, on)

    def _light_position(self) -> Array:
        if self.kind == "light_switch":
            return at_height(self._scene.floor.middle(self.room), ROOM_LIGHT_HEIGHT)
        if self.kind == "lamp":
            return at_height(position_of(self.body), self.high[2] + 0.08)
        front = self.handle()
        middle = (self.low + self.high) / 2
        outwards = at_height(front - middle, 0)
        return front + 0.12 * outwards / max(float(np.linalg.norm(outwards)), 1e-6)

    def measure(self) -> dict[str, Any]:
        """Its state as the simulator has it, under the keys of `ThingState`."""
        measured: dict[str, Any] = {"dirty": _is_shown(self._stain)}
        if "openable" in self.traits:
            measured["open"] = bool(self.body.states[Open].get_value())
        if self._stream:
            measured["on"] = self._agree_with_switch(self._stream.is_shown)
        elif self._light:
            measured["on"] = self._agree_with_switch(bool(self._light.intensity))
        return measured

    def _agree_with_switch(self, looks_on: bool) -> bool | str:
        """`looks_on`, or "both" if the model's own switch says otherwise."""
        if ToggledOn in self.body.states and bool(self.body.states[ToggledOn].get_value()) != looks_on:
            return "both"
        return looks_on
