"""A made-up house for the double: a real scene's inventory, as boxes in a row of rooms, with real map files."""

import cv2
import numpy as np
from real import inventory

DEPTH, PITCH, DOORWAY = 3.4, 1.3, (0.6, 1.5)
FLAT = {
    "bed": 0.5,
    "ottoman": 0.4,
    "stool": 0.4,
    "sofa": 0.45,
    "armchair": 0.45,
    "straight_chair": 0.45,
    "coffee_table": 0.4,
    "stove": 0.9,
}
SMALL = ("switch", "window", "lamp", "_tv", "light")
BOXED = ("fridge", "cabinet", "oven", "microwave", "washer", "locker", "chest")
SHOWN = (
    *SMALL,
    *BOXED,
    *FLAT,
    "shelf",
    "bookcase",
    "sink",
    "table",
    "counter",
    "desk",
    "bench",
    "stand",
    "burner",
    "bar",
)


def boxes(category):
    """Each link's boxes, as low and high corners. It stands with its back to y = 0."""

    def board(top, left=-0.45, right=0.45, back=0.0, front=0.55):
        return [(left, back, top - 0.03), (right, front, top)]

    if any(word in category for word in SMALL):
        return {"base": [[(-0.1, 0, 1.0), (0.1, 0.05, 1.2)]], **({"door": []} if "window" in category else {})}
    if "sink" in category:
        return {"base": [board(0.9, right=-0.2), board(0.9, left=0.2), board(0.75, -0.2, 0.2), board(0.03)]}
    if "cabinet" in category:
        return {"base": [board(0.9), [(-0.45, 0, 0), (0.45, 0.03, 0.9)]], "drawer": [board(0.5, -0.4, 0.4, 0.05)]}
    if any(word in category for word in BOXED):
        return {"base": [board(height) for height in (0.3, 0.75, 1.2, 1.6)], "door": [board(0.95, back=0.45)]}
    if "shelf" in category or "bookcase" in category:
        return {"base": [board(height, front=0.35) for height in (0.1, 0.55, 1.0, 1.45)]}
    return {"base": [board(FLAT.get(category, 0.75), -0.6, 0.6, front=0.7), board(0.03, -0.1, 0.1)]}


def lay_out(scene, folder):
    """Writes the maps, and gives each object's category, model, room, position and boxes."""
    things, lengths = [], []
    for row, (room, counts) in enumerate(sorted(inventory("combined_room_object_list")["scenes"][scene].items())):
        entries = [entry.rsplit("-", 1) for entry, count in sorted(counts.items()) for _ in range(min(count, 2))]
        pieces = [(category, model) for category, model in entries if any(word in category for word in SHOWN)]
        lengths.append(PITCH * (len(pieces) // 2 + 3))
        for number, (category, model) in enumerate(pieces):
            place = PITCH * (2 + number // 2), DEPTH * row + (DEPTH - 0.05 if number % 2 else 0.05), 0
            flip = np.array([1, -1 if number % 2 else 1, 1])
            links = {name: [np.sort(box * flip, axis=0) for box in found] for name, found in boxes(category).items()}
            things.append((category, model, room, np.array(place), links))
        corner = np.array([0, DEPTH * row, 0])
        slab = {"base": [np.array([(0, 0, -0.3), (lengths[-1], DEPTH, 0)])]}
        things += [("floors", model, room, corner, slab) for category, model in entries if category == "floors"][:2]
        things.append(
            ("door", "plain", room, corner, {"base": [np.array([(DOORWAY[0], -0.05, 0), (DOORWAY[1], 0.05, 2)])]})
        )

    extent = np.array([max(lengths), DEPTH * len(lengths), 0])
    side, shift = int(extent.max() + 2) * 100, -extent / 2

    def paint(image, low, high, value):
        corners = (tuple(int(n) for n in (np.array(corner[:2]) + shift[:2]) * 100 + side / 2) for corner in (low, high))
        cv2.rectangle(image, *corners, value, -1)

    bare, instances = np.zeros((side, side), np.uint8), np.zeros((side, side), np.uint8)
    paint(bare, (DOORWAY[0], 0.1), (DOORWAY[1], extent[1] - 0.1), 255)
    for row, length in enumerate(lengths):
        paint(bare, (0.05, DEPTH * row + 0.07), (length - 0.05, DEPTH * (row + 1) - 0.07), 255)
        paint(instances, (0, DEPTH * row), (length, DEPTH * (row + 1)), row + 1)
    furnished = bare.copy()
    for category, _, _, place, links in things:
        for low, high in links["base"] if category != "floors" else ():
            paint(furnished, low + place, high + place, 0)
    (folder / "layout").mkdir(parents=True, exist_ok=True)
    # All rooms are of one type, which is what the real map's own names cannot tell apart.
    maps = {"trav": furnished, "trav_no_obj": bare, "insseg": instances, "semseg": instances.clip(0, 1)}
    for name, image in maps.items():
        cv2.imwrite(str(folder / "layout" / f"floor_{name}_0.png"), image)
    return [(category, model, room, place + shift, links) for category, model, room, place, links in things]
