"""The symbolic world: things and their kinds, scenes, the grammar of steps, and what each step needs and does."""
