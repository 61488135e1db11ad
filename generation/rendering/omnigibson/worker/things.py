"""The things of one recording, each kept as its state says, and read back from the simulator."""

from typing import Any

import numpy as np
from omnigibson.object_states import Cooked, Open, ToggledOn

from .effects import DIRT, STEAM, WATER, Mark, pieces
from .furniture import Furniture, Site
from .geometry import UP, Array, bounds, position_of, put, tensor
from .studio import Studio
from .wire import Fixture, Look, Prop

ROOM_LIGHTS = ("downlight", "room_light", "wall_mounted_light")
INTENSITY = {"light_switch": 3e6, "lamp": 6e5}
GLOW = 8e4  # of a screen or a cooker
TAP_HEIGHT, STAIN = 0.3, 0.2


class Item:
    """An object. It rests at a `site`, or on a `carrier` at an `offset`, or with neither is in the hand."""

    def __init__(self, studio: Studio, name: str, prop: Prop, looks: list[Look]) -> None:
        self.name, self.traits, self._flesh = name, prop["traits"], prop["flesh"]
        self.thing, self.size, self._origin = studio.prop(name, prop)
        self.site: Site | None = None
        self.carrier: Item | None = None
        self.offset, self.base = np.zeros(3), np.zeros(3)
        self.turn: Any = None
        self._liquid = Mark(studio) if any(look["level"] for look in looks) else None
        self._dirt = Mark(studio, "Sphere") if looks[0]["dirty"] else None
        self._steam = Mark(studio, "Sphere") if looks[-1]["cooked"] else None
        self._pieces = pieces(studio, looks[-1]["cut"], self.size) if looks[-1]["cut"] else []
        self._cooked: object = object()

    @property
    def middle(self) -> Array:
        return np.array(self.base + self.size[2] / 2 * UP)

    @property
    def top(self) -> Array:
        return np.array(self.base + self.size[2] * UP)

    def _depth(self, level: float) -> float:
        """Of what it holds. On a plate, that is a heap."""
        return float(level * max(0.8 * self.size[2], 0.03))

    def show(self, before: Look, after: Look, share: float) -> None:
        put(self.thing, self.base + (self.turn.apply(self._origin) if self.turn else self._origin), self.turn)
        self.thing.keep_still()
        look, width = after if share > 0.5 else before, float(self.size[:2].min())
        self.thing.visible = not look["cut"]
        for mark, offset, size in self._pieces:
            mark.show(self.base + offset, size * bool(look["cut"]), self._flesh)
        if self._liquid:
            depth = self._depth(before["level"] + (after["level"] - before["level"]) * share)
            old = np.array((before if before["level"] else after)["liquid"])
            colour = old + (after["liquid"] - old) * share
            self._liquid.show(self.base + 0.008 * UP, (0.7 * width, 0.7 * width, depth), colour, self.turn)
        if self._dirt:
            left = before["dirty"] + (after["dirty"] - before["dirty"]) * share
            self._dirt.show(self.top - 0.006 * UP, np.array([0.6 * width, 0.5 * width, 0.012]) * left, DIRT)
        if self._steam:
            self._steam.show(self.top + 0.03 * UP, np.array([0.012, 0.012, 0.07]) * bool(look["cooked"]), STEAM)
        self._brown(look["cooked"])

    def _brown(self, colour: list[float] | None) -> None:
        """`Cooked` has one look for all, which it applies a step late; the doneness is tinted over that."""
        if Cooked in self.thing.states:
            if self._cooked != colour:
                self.thing.states[Cooked].set_value(bool(colour))
            self._cooked = colour
            for material in self.thing.materials:
                if not material.is_glass:
                    material.diffuse_tint = tensor(1.4 * np.array(colour) if colour else (1, 1, 1))

    def read(self) -> dict[str, Any]:
        shown = sum(bool(mark.height) for mark, _, _ in self._pieces)
        return {
            "level": round(self._liquid.height / self._depth(1), 2) if self._liquid else 0,
            "dirty": bool(self._dirt and self._dirt.height),
            "cut": not self.thing.visible and shown == len(self._pieces),
            "cooked": Cooked in self.thing.states and bool(self.thing.states[Cooked].get_value()),
        }

    def underside(self) -> Array:
        low, high = bounds(self.thing)
        return np.append((low + high)[:2] / 2, low[2])


class Fitting(Furniture):
    """A fixture with its switch and its stain. A model that has no switch of its own still shows what it does."""

    def __init__(self, studio: Studio, name: str, fixture: Fixture, start: Look) -> None:
        super().__init__(studio, name, fixture)
        switchable = "switchable" in self.traits
        self._stream = Mark(studio) if "tap" in self.traits else None
        self._light = studio.light() if switchable and not self._stream else None
        self._stain = Mark(studio) if start["dirty"] else None
        self.stain_site: Site | None = None
        self.basin: Site | None = None
        self._on: bool | None = None

    def show(self, before: Look, after: Look, share: float) -> None:
        self.opening = bool(before["open"]) + (bool(after["open"]) - bool(before["open"])) * share
        self.hold_door()
        if self._stain and self.stain_site:
            left = before["dirty"] + (after["dirty"] - before["dirty"]) * share
            self._stain.show(self.stain_site.now, (STAIN * left, STAIN * left, 0.003), DIRT)
        on = (after if share > 0.5 else before)["on"]
        if on is not None and on != self._on:
            self._switch(on)

    def _switch(self, on: bool) -> None:
        self._on = on
        if ToggledOn in self.thing.states:
            self.thing.states[ToggledOn].set_value(on)
        if self._stream and self.basin:
            self._stream.show(self.basin.point, (0.015, 0.015, TAP_HEIGHT * on), WATER)
        if self._light:
            put(self._light, self._lit_from())
            self._light.visible, self._light.intensity = True, INTENSITY.get(self.kind, GLOW) * on
        if self.kind == "light_switch":
            for thing in self._studio.scene.object_registry("in_rooms", self.room, default_val=[]):
                if thing.category in ROOM_LIGHTS:
                    thing.visible = on
                    self._studio.darkened.append(thing)

    def _lit_from(self) -> Array:
        if self.kind == "light_switch":
            return np.append(self._studio.floor.middle(self.room), 2.2)
        if self.kind == "lamp":
            return np.append(position_of(self.thing)[:2], self.high[2] + 0.08)
        side, middle = self.handle(), (self.low + self.high) / 2
        out = (side - middle) * (1, 1, 0)
        return np.array(side + 0.12 * out / max(float(np.linalg.norm(out)), 1e-6))

    def read(self) -> dict[str, Any]:
        found: dict[str, Any] = {"dirty": bool(self._stain and self._stain.height)}
        if "openable" in self.traits:
            found["open"] = bool(self.thing.states[Open].get_value())
        signs = {bool(self._stream.height)} if self._stream else {bool(self._light.intensity)} if self._light else set()
        if signs and ToggledOn in self.thing.states:
            signs.add(bool(self.thing.states[ToggledOn].get_value()))
        if signs:
            found["on"] = signs.pop() if len(signs) == 1 else "both"
        return found
