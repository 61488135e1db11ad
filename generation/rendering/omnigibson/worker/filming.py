"""Moving the robot, and sending a frame for each moment of it."""

from collections.abc import Callable
from dataclasses import replace
from math import cos, radians, sin
from typing import Any

import numpy as np

from .configuration import CELL
from .fetch import REST, Pose, arm_for, set_pose
from .geometry import UP, Array, apart, looking, put
from .stage import Stage
from .wire import Job, RecordingError, Wire

DRIVING, TURNING, JOINTS = 0.6, 1.2, 1.1  # metres or radians a second
TORSO = 6  # its metres count as this many radians
CAMERA_HEIGHT = 2.0
FROM_ABOVE, FROM_THE_FRONT = radians(55), radians(10)


class Filming:
    """`state` is how things are shown; a motion with `change` takes them to `next`."""

    def __init__(self, stage: Stage, job: Job, wire: Wire) -> None:
        self.stage, self.floor, self._job, self._wire = stage, stage.floor, job, wire
        base = np.append(self.floor.middle(next(iter(job["rooms"].values()))), 0)
        self.pose = Pose(base, _ahead(base))
        self.step, self.frames, self.state, self.next = 0, 0, job["start"], job["start"]
        self._viewpoint: Array | None = None
        plan = self.floor.bare.astype(np.uint8) + self.floor.free
        wire.send({"type": "plan", "cells": len(plan), "cell": CELL}, {"plan": plan.tobytes()})

    def arrange(self, share: float = 0.0) -> None:
        set_pose(self.stage.studio.robot, self.pose)
        self.stage.show(self.pose, self.state, self.next, share)
        self.stage.studio.step()

    def move(
        self, seconds: float, change: bool = False, each: Callable[[float], None] | None = None, **to: Any
    ) -> None:
        start, end, count = self.pose, replace(self.pose, **to), max(1, round(seconds * self._job["fps"]))
        for frame in range(1, count + 1):
            self.pose = start.towards(end, frame / count)
            if each:
                each(frame / count)
            if "third" in self._job["cameras"]:
                self._aim()
            self.arrange(frame / count if change else 0.0)
            pictures = self.stage.studio.pictures(self._job["cameras"]) if self._job["cameras"] else {}
            self._wire.send({"type": "frame", "step": self.step, "pose": self.pose.base.tolist()}, pictures)
            self.frames += 1
        if change:
            self.state = self.next

    def _aim(self) -> None:
        self._viewpoint = self.floor.viewpoint(self.pose.base, self._viewpoint)
        eye = np.append(self._viewpoint, CAMERA_HEIGHT)
        put(self.stage.studio.cameras["third"], eye, looking(eye, self.pose.to_world(np.array([0.3, 0, 0.8]))))

    def face(self, point: Array) -> None:
        heading = self.pose.heading_to(point)
        seconds = max(0.4, abs(heading - self.pose.base[2]) / TURNING)
        self.move(seconds, base=np.append(self.pose.base[:2], heading), gaze=point)

    def drive(self, place: Array) -> None:
        if apart(place, self.pose.base) < CELL / 2:
            return
        self.retract()
        for corner in self.floor.path(self.pose.base, place):
            base = np.append(self.pose.base[:2], self.pose.heading_to(corner))
            self.move(abs(base[2] - self.pose.base[2]) / TURNING, base=base, gaze=_ahead(base))
            base = np.append(corner, base[2])
            self.move(apart(corner, self.pose.base) / DRIVING, base=base, gaze=_ahead(base))

    def approach(self, room: str, point: Array) -> None:
        """Stand within reach of `point`, facing it."""
        place = self.floor.stand(room, point, self.pose.base)
        if place is None:
            raise RecordingError(f"no free floor in {room} is within reach of {point.round(2).tolist()}")
        self.drive(place)
        self.face(point)

    def reach(self, point: Array, pitch: float, seconds: float = 0.0, **more: Any) -> None:
        self._bend(arm_for(self.pose, point, pitch), seconds, **more)

    def retract(self) -> None:
        if not np.allclose(self.pose.arm, REST):
            self._bend(REST, 0.0)

    def _bend(self, arm: Array, seconds: float, **more: Any) -> None:
        swing = abs(arm - self.pose.arm) * (TORSO, *[1] * (len(arm) - 1))
        self.move(max(seconds, float(swing.max()) / JOINTS), arm=arm, **more)

    def short_of(self, point: Array, pitch: float) -> Array:
        """Where the hand waits before it goes in."""
        back = (self.pose.base[:2] - point[:2]) / apart(self.pose.base, point)
        return np.array(point + 0.16 * (np.append(back * cos(pitch), 0) + UP * sin(pitch)))


def _ahead(base: Array) -> Array:
    return np.array([base[0] + 2 * cos(base[2]), base[1] + 2 * sin(base[2]), 0.7])
