"""A recording's steps as the robot's motion. This needs no GL."""
