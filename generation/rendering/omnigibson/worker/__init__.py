"""What runs in OmniGibson's environment: Python 3.10, OmniGibson and its dependencies, and nothing of PbP's.

Start at `server`. It loads a scene once (`scene`). For each recording, `arrangement` puts the things in their places
and measures them, `primitives` performs the steps, and `recorder` sends the frames.

A *body* is one of the simulator's objects. A *visual* is a body that the worker has added to the scene. It has no
weight or collisions and is posed for every frame, so that a recording cannot go astray by physics. The scene's own
furniture is probed, opened and switched through the simulator. Lengths are in metres, and angles in radians.
"""
