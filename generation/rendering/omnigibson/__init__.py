"""The OmniGibson back end. A worker, in OmniGibson's own environment, performs each recording and sends its frames.

The worker finds fixtures by room and model id, and hides the doors between rooms. Objects are models of their BEHAVIOR
category, scaled to fit a shelf. Doors, switches and cooking use `Open`, `ToggledOn` and `Cooked`. Amounts, streams,
stains and cut pieces are coloured solids, doneness is a tint, and lamps, screens and cookers get a light. The map view
is BEHAVIOR's traversability map, with the robot's trail.

assets.json, which `tools/derive_assets.py` makes, maps our objects and fixtures to the assets of both releases. Those
of 3.7.2 are taken to be as `bddl` 3.6.0 lists them. In 1.1.1, `Beechwood_0_garden`, `Benevolence_2_int`,
`office_cubicles_left`, `school_gym` and the three `house_` scenes lack some fixtures. The kitchen of
`house_double_floor_lower` lacks its sink and fridge there, which fails about one in twelve household recordings.
"""
