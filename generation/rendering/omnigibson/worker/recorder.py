"""Moving the robot, and sending a frame for each moment of it."""

from dataclasses import replace
from math import cos, sin
from typing import Any

import numpy as np

from .arrangement import Arrangement
from .configuration import MAP_CELL
from .fetch import RESTING_ARM, FetchPose, arm_for, set_pose
from .geometry import UP, Array, at_height, camera_rotation, floor_distance, put
from .wire import EpisodeSpec, RecordingError, Wire

# In metres or radians a second.
DRIVING_SPEED = 0.6
TURNING_SPEED = 1.2
JOINT_SPEED = 1.1
TORSO_SLOWNESS = 6  # a metre of the torso's lift takes as long as this many radians
CAMERA_HEIGHT = 2.0
CAMERA_TARGET = np.array([0.3, 0, 0.8])  # in the robot's frame
WAITING_DISTANCE = 0.16


class Recorder:
    """The robot's motions in one recording, each sent to PbP frame by frame.

    Things are shown as `shown_states` says. A motion with `change=True` takes them gradually to `next_states`.
    """

    def __init__(self, arrangement: Arrangement, episode: EpisodeSpec, wire: Wire) -> None:
        self._arrangement = arrangement
        self._scene = arrangement.scene
        self._floor = arrangement.floor
        self._wire = wire
        self._fps = episode["fps"]
        self._cameras = episode["cameras"]
        self._camera_place: Array | None = None

        first_room = next(iter(episode["rooms"].values()))
        base = np.append(self._floor.middle(first_room), 0)
        self.pose = FetchPose(base, gaze=_point_ahead(base))
        self.step_index = 0
        self.frames_sent = 0
        self.shown_states = episode["start"]
        self.next_states = episode["start"]

        floor_map = self._floor.as_map()
        message = {"type": "floor_map", "rows": len(floor_map), "cell_size": MAP_CELL}
        wire.send(message, {"floor_map": floor_map.tobytes()})

    def pose_everything(self, progress: float = 0.0) -> None:
        set_pose(self._scene.robot, self.pose)
        self._arrangement.show(self.pose, self.shown_states, self.next_states, progress)
        self._scene.step()

    def move(self, seconds: float, change: bool = False, **pose_changes: Any) -> None:
        """Record `seconds`, during which the named fields of the pose go evenly to their new values."""
        start = self.pose
        end = replace(start, **pose_changes)
        frame_count = max(1, round(seconds * self._fps))
        for frame in range(1, frame_count + 1):
            progress = frame / frame_count
            self.pose = start.towards(end, progress)
            if "third" in self._cameras:
                self._aim_third_person_camera()
            self.pose_everything(progress if change else 0.0)
            self._send_frame()
        if change:
            self.shown_states = self.next_states

    def _send_frame(self) -> None:
        pictures = self._scene.pictures(self._cameras) if self._cameras else {}
        self._wire.send({"type": "frame", "step": self.step_index, "pose": self.pose.base.tolist()}, pictures)
        self.frames_sent += 1

    def _aim_third_person_camera(self) -> None:
        self._camera_place = self._floor.camera_place(self.pose, self._camera_place)
        eye = at_height(self._camera_place, CAMERA_HEIGHT)
        put(self._scene.cameras["third"], eye, camera_rotation(eye, self.pose.to_world(CAMERA_TARGET)))

    def face(self, point: Array) -> None:
        heading = self.pose.heading_to(point)
        seconds = max(0.4, self._seconds_to_turn(heading))
        self.move(seconds, base=np.append(self.pose.place, heading), gaze=point)

    def _seconds_to_turn(self, heading: float) -> float:
        return abs(heading - self.pose.heading) / TURNING_SPEED

    def drive(self, place: Array) -> None:
        if floor_distance(place, self.pose.place) < MAP_CELL / 2:
            return
        self.retract()
        for corner in self._floor.path(self.pose.place, place):
            heading = self.pose.heading_to(corner)
            turned = np.append(self.pose.place, heading)
            self.move(self._seconds_to_turn(heading), base=turned, gaze=_point_ahead(turned))
            arrived = np.append(corner, heading)
            self.move(floor_distance(corner, self.pose.place) / DRIVING_SPEED, base=arrived, gaze=_point_ahead(arrived))

    def approach(self, room: str, point: Array) -> None:
        """Stand within reach of `point`, facing it."""
        place = self._floor.place_to_reach(room, point, here=self.pose.place)
        if place is None:
            raise RecordingError(f"no free floor in {room} is within reach of {point.round(2).tolist()}")
        self.drive(place)
        self.face(point)

    def reach(self, point: Array, pitch: float, least_seconds: float = 0.0, change: bool = False) -> None:
        self._move_arm(arm_for(self.pose, point, pitch), least_seconds, change)

    def retract(self) -> None:
        if not np.allclose(self.pose.arm, RESTING_ARM):
            self._move_arm(RESTING_ARM)

    def _move_arm(self, arm: Array, least_seconds: float = 0.0, change: bool = False) -> None:
        torso_travel, *joint_travels = abs(arm - self.pose.arm)
        longest_travel = float(max(torso_travel * TORSO_SLOWNESS, *joint_travels))
        self.move(max(least_seconds, longest_travel / JOINT_SPEED), change, arm=arm)

    def waiting_point(self, point: Array, pitch: float) -> Array:
        """Where the hand waits before it goes in to `point`."""
        towards_robot = (self.pose.place - point[:2]) / floor_distance(self.pose.place, point)
        backwards = at_height(towards_robot * cos(pitch), 0) + UP * sin(pitch)
        return point + WAITING_DISTANCE * backwards


def _point_ahead(base: Array) -> Array:
    """What the robot looks at as it drives."""
    x, y, heading = base
    return np.array([x + 2 * cos(heading), y + 2 * sin(heading), 0.7])
