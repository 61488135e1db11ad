"""What runs in OmniGibson's environment: Python 3.10, OmniGibson and its dependencies, and nothing of PbP's.

Whatever the worker adds to a scene is a puppet. It has no weight or collisions and is posed for every frame, so that a
recording cannot go astray by physics. The scene's own furniture is probed, opened and switched through the simulator.
"""
