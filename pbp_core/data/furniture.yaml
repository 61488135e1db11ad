# Kinds of furniture. docs/catalogue.md explains the traits.
#   behavior: the BEHAVIOR categories that count as this kind
#   room:     the room that the kind plainly implies, as a bed implies a bedroom
#   capacity: how many objects may start on it
furniture:
  table:
    behavior: [breakfast_table, conference_table, pedestal_table, console_table, lab_table]
    traits: [on, spots, storage, worktop]
    room: dining_room
    capacity: 5
  countertop:
    behavior: [countertop, bar, commercial_kitchen_table, checkout_counter]
    traits: [on, storage, worktop]
    room: kitchen
    capacity: 5
  desk:
    behavior: [desk, reception_desk]
    traits: [on, storage, worktop]
    room: office
    capacity: 5
  coffee_table:
    behavior: [coffee_table]
    traits: [on, storage, worktop]
    room: living_room
    capacity: 5
  shelf:
    behavior: [bookcase, shelf, grocery_shelf, commercial_kitchen_shelf]
    traits: [on, levels, storage]
    capacity: 2
  cabinet:
    behavior: [bottom_cabinet, bottom_cabinet_no_top, metal_bottom_cabinet]
    traits: [in, openable, storage]
    room: kitchen
  nightstand:
    behavior: [nightstand]
    traits: [on, storage]
    room: bedroom
    capacity: 2
  chest:
    behavior: [cedar_chest]
    traits: [in, openable, storage]
  locker:
    behavior: [locker]
    traits: [in, openable, storage]
  bed:
    behavior: [bed]
    traits: [on, storage]
    room: bedroom
    capacity: 5
  sofa:
    behavior: [sofa]
    traits: [on, storage]
    room: living_room
    capacity: 5
  bench:
    behavior: [bench]
    traits: [on, storage]
    capacity: 5
  ottoman:
    behavior: [ottoman]
    traits: [on, storage]
    capacity: 2
  armchair:
    behavior: [armchair]
    traits: [on, storage]
    room: living_room
    capacity: 2
  chair:
    behavior: [straight_chair]
    traits: [on, storage]
    capacity: 2
  sink:
    behavior: [furniture_sink, pedestal_sink, drop_in_sink, tabletop_sink, wall_mounted_sink, commercial_kitchen_sink,
               multi_station_furniture_sink, multi_station_tabletop_sink, multi_station_wall_mounted_sink]
    traits: [on, in, switchable, tap]
    room: kitchen
    capacity: 2
  fridge:
    behavior: [fridge]
    traits: [in, levels, openable]
    room: kitchen
  stove:
    behavior: [stove, burner, flat_top_grill]
    traits: [on, switchable, heat]
    room: kitchen
  oven:
    behavior: [oven]
    traits: [in, openable, switchable, heat]
    room: kitchen
  microwave:
    behavior: [microwave]
    traits: [in, openable, switchable, heat]
    room: kitchen
  dishwasher:
    behavior: [dishwasher]
    traits: [in, openable]
    room: kitchen
  washer:
    behavior: [washer]
    traits: [in, openable]
  floor:
    behavior: [floors]
    traits: [on]
    capacity: 5
  window:
    behavior: [openable_window]
    traits: [openable]
  light_switch:
    behavior: [electric_switch]
    traits: [switchable]
    room: living_room
  lamp:
    behavior: [floor_lamp, table_lamp]
    traits: [switchable]
    room: living_room
  tv:
    behavior: [standing_tv, wall_mounted_tv]
    traits: [switchable, remote_controlled]
    room: living_room

  # Scenery: no recording uses these.
  trash_can:
    behavior: [trash_can, public_trash_can]
  toilet:
    behavior: [toilet]
  bathtub:
    behavior: [bathtub]
  plant:
    behavior: [pot_plant]
  picture:
    behavior: [picture, painting]
  mirror:
    behavior: [mirror]
  rug:
    behavior: [carpet]
  fixed_window:
    behavior: [fixed_window]
