"""Running an agent over a split, and keeping its answers."""
