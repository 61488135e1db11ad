# Kinds of furniture. Their traits decide what the actions can do with them:
#   on, in:             things can be placed so
#   levels, spots:      it has a top, middle and bottom; or a centre, edge and corner
#   storage, worktop:   it may serve a room preference; food and props may start on it
#   openable, switchable, remote_controlled, heat, tap: what it does
# The other fields are:
#   behavior: the BEHAVIOR categories that count as this kind
#   room:     the room that the kind plainly implies, as a bed implies a bedroom
#   capacity: how many objects may start on it
#   size:     the least and greatest width, depth and top that BEHAVIOR's size is held to, in cm
#   shape:    its model; see generation/rendering/assets/shapes.py
furniture:
  table:
    behavior: [breakfast_table, conference_table, pedestal_table, console_table, lab_table]
    traits: [on, spots, storage, worktop]
    room: dining_room
    capacity: 5
    size: [[128, 155], [70, 90], [72, 76]]
    shape: |
      slab wood -w/2 w/2 0 d h-4 h
      slab wood w/2-10 w/2-4 4 10 0 h-4 mirror repeat=2,0,d-14,0
      slab wood -w/2+6 w/2-6 6 d-6 h-11 h-4
      area on top -w/2 w/2 1 53 h
      spot centre 0 d/2 h
      spot edge 0 9 h
      spot corner w/2-9 9 h
  countertop:
    behavior: [countertop, bar, commercial_kitchen_table, checkout_counter]
    traits: [on, storage, worktop]
    room: kitchen
    capacity: 5
    size: [[128, 140], [66, 66], [88, 88]]
    shape: |
      slab stone -w/2 w/2 0 d h-4 h
      slab paint -w/2+1 w/2-1 3 d 9 h-4
      slab #3a3a3a -w/2+2 w/2-2 8 d 0 9
      slab paint -w/2+3 -w/6-1 1.5 3 12 h-22 repeat=3,w/3-1,0,0
      slab paint -w/2+3 -w/6-1 1.5 3 h-20 h-6 repeat=3,w/3-1,0,0
      slab silver -w/3-6 -w/3+8 0 1.5 h-14 h-12 repeat=3,w/3-1,0,0
      slab stone -w/2 w/2 d-2 d h h+10
      area on top -w/2 w/2 1 53 h
  desk:
    behavior: [desk, reception_desk]
    traits: [on, storage, worktop]
    room: office
    capacity: 5
    size: [[128, 150], [66, 80], [73, 76]]
    shape: |
      slab wood -w/2 w/2 0 d h-3 h
      slab #45484e -w/2+2 -w/2+6 3 d-3 0 h-3
      slab paint w/2-42 w/2-2 3 d-3 0 h-3
      slab wood w/2-40 w/2-4 1.5 3 5 24 repeat=3,0,0,21
      slab silver w/2-28 w/2-16 0 1.5 17 19 repeat=3,0,0,21
      slab #24262a -26 26 d-6 d-3 h+12 h+44
      slab #39506e -24 24 d-6.3 d-6 h+14 h+42
      slab #24262a -4 4 d-4 d-1 h h+14
      area on top -w/2 w/2 1 53 h
  coffee_table:
    behavior: [coffee_table]
    traits: [on, storage, worktop]
    room: living_room
    capacity: 5
    size: [[128, 140], [54, 70], [38, 45]]
    shape: |
      slab wood -w/2 w/2 0 d h-4 h
      slab wood -w/2+8 w/2-8 6 d-6 11 13
      rod #333333 w/2-8 7 h-4 w/2-5 4 0 2 1.3 mirror
      rod #333333 w/2-8 d-7 h-4 w/2-5 d-4 0 2 1.3 mirror
      area on top -w/2 w/2 1 53 h
  shelf:
    behavior: [bookcase, shelf, grocery_shelf, commercial_kitchen_shelf]
    traits: [on, levels, storage]
    capacity: 2
    size: [[108, 112], [40, 40], [160, 165]]
    shape: |
      slab wood w/2-2.5 w/2 0 d 0 h mirror
      slab wood -w/2+2.5 w/2-2.5 d-1.5 d 0 h
      slab wood -w/2+2.5 w/2-2.5 0 d-1.5 0 14
      slab wood -w/2+2.5 w/2-2.5 0 d-1.5 59.5 62 repeat=2,0,0,48
      slab wood -w/2+2.5 w/2-2.5 0 d-1.5 h-2.5 h
      area on front -w/2+3 w/2-3 1 27 62 middle
      area on front -w/2+3 w/2-3 1 27 110 top
      area on front -w/2+3 w/2-3 1 27 14 bottom
  cabinet:
    behavior: [bottom_cabinet, bottom_cabinet_no_top, metal_bottom_cabinet]
    traits: [in, openable, storage]
    room: kitchen
    size: [[60, 62], [58, 58], [88, 88]]
    shape: |
      slab wood w/2-2 w/2 2 d 0 h-3 mirror
      slab wood -w/2+2 w/2-2 d-2 d 0 h-3
      slab wood -w/2+2 w/2-2 2 d-2 0 24
      slab wood -w/2 w/2 0 d h-3 h
      slab wood -w/2 w/2 0 2 8 h-4 door
      slab paint -w/2+7 w/2-11 -0.5 0 16 h-12 door
      rod silver w/2-5 -4 h-32 w/2-5 -4 h-16 0.9 door
      rod silver w/2-5 0 h-30 w/2-5 -4 h-30 0.6 door repeat=2,0,0,12
      hinge -w/2 0 0 side
      handle w/2-5 -4 h-24
      area in front -w/2+3 w/2-3 3 53 24
  nightstand:
    behavior: [nightstand]
    traits: [on, storage]
    room: bedroom
    capacity: 2
    size: [[52, 60], [52, 54], [48, 58]]
    shape: |
      slab wood -w/2+1 w/2-1 2 d 10 h-2
      slab wood -w/2 w/2 0 d h-2 h
      slab paint -w/2+4 w/2-4 1 2 13 h/2+2 repeat=2,0,0,h/2-8
      ball gold 0 0 h/4+8 3 3 3 repeat=2,0,0,h/2-8
      slab wood w/2-6 w/2-2 3 7 0 10 mirror repeat=2,0,d-9,0
      area on top -w/2 w/2 1 52 h
  chest:
    behavior: [cedar_chest]
    traits: [in, openable, storage]
    size: [[84, 90], [58, 58], [44, 44]]
    shape: |
      slab #8a5528 w/2-3 w/2 0 d 0 h mirror
      slab #8a5528 -w/2+3 w/2-3 0 3 0 h repeat=2,0,d-3,0
      slab #b98a55 -w/2+3 w/2-3 3 d-3 0 26
      slab #2e2e2e w/2-18 w/2-13 -0.5 0 0 h mirror
      slab #9a6230 -w/2 w/2 0 d-5 h h+4 door
      slab #2e2e2e w/2-18 w/2-13 -0.5 d-5 h h+4.4 mirror door
      slab gold -4 4 -3 0 h-1 h+3 door
      hinge 0 d-5 h lid
      handle 0 -3 h+2
      area in top -30 24 4 54 26
  locker:
    behavior: [locker]
    traits: [in, openable, storage]
    size: [[60, 60], [55, 55], [175, 190]]
    shape: |
      slab #4f7396 w/2-2 w/2 2 d 0 h mirror
      slab #4f7396 -w/2+2 w/2-2 d-2 d 0 h
      slab #4f7396 -w/2+2 w/2-2 2 d-2 0 8 repeat=2,0,0,h-8
      slab #9fb4c9 -w/2+2 w/2-2 2 d-2 78 80 repeat=2,0,0,60
      slab #6189b0 -w/2 w/2 0 2 6 h-2 door
      slab #1f2f40 -16 16 -0.3 0 h-36 h-34 door repeat=5,0,0,5
      slab #1f2f40 -16 16 -0.3 0 18 20 door repeat=4,0,0,5
      slab white -6 6 -0.3 0 h-52 h-45 door
      slab silver w/2-6 w/2-4 -5 0 94 106 door
      hinge -w/2 0 0 side
      handle w/2-5 -4 100
      area in front -w/2+3 w/2-3 3 53 80
  bed:
    behavior: [bed]
    traits: [on, storage]
    room: bedroom
    capacity: 5
    size: [[195, 215], [95, 150], [50, 54]]
    shape: |
      slab wood -w/2 w/2 1 d 8 30
      slab #f5f3ee -w/2+5 w/2-4 2 d-1 30 h-2
      slab fabric -w/2+52 w/2-3 0 d 26 h
      slab #ffffff -w/2+46 -w/2+58 -0.3 d 28 h+0.3
      slab wood -w/2 -w/2+5 0 d 0 100
      slab wood w/2-3 w/2 0 d 0 h-4
      ball #ffffff -w/2+25 d/2 h+2 36 d*0.66 16
      area on top -w/2+60 w/2-6 2 54 h
  sofa:
    behavior: [sofa]
    traits: [on, storage]
    room: living_room
    capacity: 5
    size: [[168, 205], [84, 95], [80, 86]]
    shape: |
      slab fabric -w/2+16 w/2-16 3 d 8 30
      slab fabric -w/2+17 -0.7 0 d-24 30 43 mirror
      slab fabric -w/2+16 w/2-16 d-14 d 30 h-6
      box fabric w/4-8 d-19 h-21 w/2-18 12 42 -8 0 0 mirror
      slab fabric w/2-16 w/2 2 d 8 52 mirror
      rod fabric w/2-8 2 51 w/2-8 d 51 8 mirror
      slab #3b2a1a w/2-12 w/2-5 6 12 0 8 mirror repeat=2,0,d-16,0
      area on top -w/2+19 w/2-19 1 53 43
  bench:
    behavior: [bench]
    traits: [on, storage]
    capacity: 5
    size: [[130, 155], [40, 46], [44, 46]]
    shape: |
      slab wood -w/2 w/2 0 d/3-1 h-4 h repeat=3,0,d/3,0
      slab #33363b w/2-18 w/2-13 2 7 0 h-4 mirror repeat=2,0,d-10,0
      slab #33363b w/2-18 w/2-13 2 d-3 h-8 h-4 mirror
      slab #33363b -w/2+14 w/2-14 d/2-2 d/2+2 14 17
      area on top -w/2 w/2 4 30 h
  ottoman:
    behavior: [ottoman]
    traits: [on, storage]
    capacity: 2
    size: [[56, 70], [56, 64], [36, 42]]
    shape: |
      slab fabric -w/2+2 w/2-2 2 d-2 7 h-9
      slab fabric -w/2 w/2 0 d h-8 h
      ball #33302c -w/4 d/4 h 3 3 0.5 mirror repeat=2,0,d/2,0
      rod wood w/2-7 7 7 w/2-6 6 0 2.4 1.6 mirror repeat=2,0,d-14,0
      area on top -w/2 w/2 2 54 h
  armchair:
    behavior: [armchair]
    traits: [on, storage]
    room: living_room
    capacity: 2
    size: [[90, 96], [80, 88], [86, 98]]
    shape: |
      slab fabric -w/2+13 w/2-13 3 d 14 30
      slab fabric -w/2+14 w/2-14 0 d-20 30 43
      box fabric 0 d-11 h/2+15 w-22 16 h-30 -6 0 0
      slab fabric w/2-13 w/2 2 d-4 14 51 mirror
      rod fabric w/2-6.5 2 50 w/2-6.5 d-4 50 6.5 mirror
      rod wood w/2-8 8 14 w/2-6 6 0 2.6 1.6 mirror repeat=2,0,d-16,0
      area on top -28 24 1 53 43
  chair:
    behavior: [straight_chair]
    traits: [on, storage]
    capacity: 2
    size: [[52, 54], [57, 58], [86, 95]]
    shape: |
      slab wood -w/2 w/2 0 d 42 45
      slab wood w/2-5 w/2-1 1 5 0 42 mirror
      slab wood w/2-5 w/2-1 d-4 d 0 h mirror
      slab wood -w/2+5 w/2-5 d-3 d-1 h-9 h-1 repeat=2,0,0,-17
      area on top -w/2 w/2 0 52 45
  sink:
    behavior: [furniture_sink, pedestal_sink, drop_in_sink, tabletop_sink, wall_mounted_sink, commercial_kitchen_sink,
               multi_station_furniture_sink, multi_station_tabletop_sink, multi_station_wall_mounted_sink]
    traits: [on, in, switchable, tap]
    room: kitchen
    capacity: 2
    size: [[124, 135], [62, 62], [86, 86]]
    shape: |
      slab paint -w/2 w/2 2 d 0 h-15
      slab #b9c0c7 -w/2+9 -w/2+67 4 58 h-15 h-13
      slab #e9ecef -w/2 -w/2+9 0 d h-15 h
      slab #e9ecef -w/2+9 -w/2+67 0 4 h-15 h repeat=2,0,58,0
      slab #e9ecef -w/2+67 w/2 0 d h-15 h
      cyl #44484d -w/2+38 31 h-13 7 7 0.4
      slab paint -w/2+3 -1 0.8 2 8 h-18 mirror
      slab silver 4 6 -0.6 0.8 h-36 h-24 mirror
      tube #c4cad1 -w/2+4 31 h 1.8 -w/2+4 31 h+31 1.4 -w/2+9 31 h+36 1.3 -w/2+18 31 h+36 1.3 -w/2+21 31 h+31 1.3
      cyl #c4cad1 -w/2+4.5 12 h+3 4.4 4.4 6
      ball #d62828 -w/2+4.5 12 h+6.4 4.6 4.6 2.4 off
      ball #2b9bf0 -w/2+4.5 12 h+6.4 4.6 4.6 2.4 on glow
      rod #6cc0f5c0 -w/2+21 31 h+30 -w/2+21 31 h-13 0.9 1.2 on glow
      slab #9fd6f74d -w/2+9 -w/2+67 4 58 h-13 h-11 on glow
      switch -w/2+4.5 12 h+7 top
      spout -w/2+21 31 h
      area in top -w/2+10 -w/2+61 6 56 h-13
      area on top -w/2+69 w/2-1 3 55 h
  fridge:
    behavior: [fridge]
    traits: [in, levels, openable]
    room: kitchen
    size: [[62, 64], [62, 66], [168, 195]]
    shape: |
      slab #eef1f4 w/2-3 w/2 5 d 0 h mirror
      slab #eef1f4 -w/2+3 w/2-3 56 d 0 h
      slab #eef1f4 -w/2+3 w/2-3 5 56 0 20
      slab #eef1f4 -w/2+3 w/2-3 5 56 h-5 h
      slab #bfe0ee -w/2+3 w/2-3 6 56 66.5 68 repeat=2,0,0,48
      slab #f7fcff -w/2+3 w/2-3 55.5 56 20 h-5 glow
      slab #d5dbe1 -w/2 w/2 0 5 6 h door
      slab #4b5158 -w/2 w/2 -0.2 0 h*0.68 h*0.68+1.2 door
      slab #24262a -20 -2 -0.4 0 h*0.68-32 h*0.68-8 door
      slab #5fc3f5 -17 -5 -0.6 0 h*0.68-14 h*0.68-10 door
      slab #e8483c -14 -8 -0.5 0 h-30 h-24 door
      slab #fff3bf -2 10 -0.3 0 h-36 h-20 door
      rod #5c636b w/2-5 -4 72 w/2-5 -4 108 1.2 door repeat=2,0,0,h*0.68-64
      rod #5c636b w/2-5 0 75 w/2-5 -4 75 0.8 door repeat=2,0,0,30
      hinge -w/2 0 0 side
      handle w/2-5 -4 95
      area in front -w/2+4 w/2-4 5.5 55.5 68 middle
      area in front -w/2+4 w/2-4 5.5 55.5 116 top
      area in front -w/2+4 w/2-4 5.5 55.5 20 bottom
  stove:
    behavior: [stove, burner, flat_top_grill]
    traits: [on, switchable, heat]
    room: kitchen
    size: [[62, 75], [60, 64], [88, 88]]
    shape: |
      slab #c9ced4 -w/2 w/2 2 d 0 h-2
      slab #1c1d20 -w/2 w/2 1 d h-2 h
      slab #c9ced4 -w/2 w/2 d-4 d h h+12
      slab #aab0b6 -w/2+3 w/2-3 1 2 8 34 repeat=2,0,0,29
      ring #70757c 15 17 h 7.5 0.6 mirror repeat=2,0,27,0
      cyl #3c3f44 15 17 h 8 8 0.8 mirror repeat=2,0,27,0
      cyl #24262a -21 0.5 h-10 5 5 3 90 0 0 repeat=4,14,0,0
      ball #ff3b1f -27 1.8 h-10 2.4 1 2.4 on glow
      ring #ff5a1f -15 17 h+0.4 11 1.1 on glow
      switch -21 -2 h-10 front
      area on top -30.5 -3.5 4 30 h+0.6
  oven:
    behavior: [oven]
    traits: [in, openable, switchable, heat]
    room: kitchen
    size: [[62, 62], [60, 62], [108, 108]]
    shape: |
      slab #3b3e44 w/2-3 w/2 3 d 0 h mirror
      slab #3b3e44 -w/2+3 w/2-3 56 d 0 h
      slab #aab0b6 -w/2+3 w/2-3 2 56 0 50
      slab #aab0b6 -w/2+3 w/2-3 1 56 h-14 h
      slab #4b5158 -18 18 0.5 2 38 40
      slab #5a2a12 -7 7 0.6 1 h-10 h-4
      slab #ff7a1f -7 7 0.3 1 h-10 h-4 on glow
      cyl #24262a 18 0 h-7 5 5 3 90 0 0 mirror
      slab #ff9a45 -w/2+3 w/2-3 55.4 56 50 h-14 on glow
      rod #70757c -24 4 50 -24 54 50 0.3 repeat=9,6,0,0
      slab #24262a -w/2 w/2 0 3 45 51 door
      slab #24262a -w/2 w/2 0 3 h-19 h-14.5 door
      slab #24262a w/2-7 w/2 0 3 51 h-19 door mirror
      slab #44506033 -w/2+7 w/2-7 1 2 51 h-19 door
      rod silver -w/2+5 -4 h-17 w/2-3 -4 h-17 1 door
      rod silver w/2-8 0 h-17 w/2-8 -4 h-17 0.7 door mirror
      hinge -w/2 0 0 side
      handle w/2-5 -4 h-17
      switch 18 -2.5 h-7 front
      area in front -w/2+4 w/2-4 5 55 50.4
  microwave:
    behavior: [microwave]
    traits: [in, openable, switchable, heat]
    room: kitchen
    size: [[74, 74], [58, 58], [124, 124]]
    shape: |
      slab wood -w/2 w/2 2 d 0 84
      slab paint -w/2+3 -1 1 2 8 78 mirror
      slab #f1f3f5 -w/2 -w/2+2 3 d 84 h
      slab #f1f3f5 w/2-16 w/2 0 d 84 h
      slab #f1f3f5 -w/2+2 w/2-16 3 d 84 87 repeat=2,0,0,37
      slab #d9dde1 -w/2+2 w/2-16 34 d 87 h-3
      slab #ffe08a -w/2+2 w/2-16 33.5 34 87 h-3 on glow
      slab #16321f w/2-14 w/2-2 -0.3 0 h-9 h-4
      slab #51f57a w/2-13 w/2-3 -0.5 0 h-8 h-5 on glow
      slab #4b5158 w/2-13 w/2-9 -0.4 0 98 101 repeat=3,0,0,5
      slab #4b5158 w/2-7 w/2-3 -0.4 0 98 101 repeat=3,0,0,5
      cyl #d62828 w/2-8 -0.4 91 5 5 1.4 90 0 0
      slab #24262a -w/2 w/2-16.5 0 3 84.5 88 door repeat=2,0,0,36
      slab #24262a -w/2 -w/2+4 0 3 88 h-3.5 door repeat=2,w-20.5,0,0
      slab #44506033 -w/2+4 w/2-20.5 1 2 88 h-3.5 door
      slab silver w/2-20 w/2-18 -5 0 96 112 door
      hinge -w/2 0 0 side
      handle w/2-19 -4 104
      switch w/2-8 -2 91 front
      area in front -w/2+4 w/2-18 5 31 87
  dishwasher:
    behavior: [dishwasher]
    traits: [in, openable]
    room: kitchen
    size: [[60, 60], [60, 60], [86, 86]]
    shape: |
      slab #c9ced4 w/2-2 w/2 3 d 0 h-3 mirror
      slab #9aa1a9 -w/2+2 w/2-2 56 d 0 h-3
      slab #70757c -w/2+2 w/2-2 3 56 0 26
      slab stone -w/2 w/2 0 d h-3 h
      rod white -24 5 26 -24 54 26 0.4 repeat=9,6,0,0
      rod white -24 55 26 -24 55 40 0.4 repeat=9,6,0,0
      slab #d5dbe1 -w/2 w/2 0 3 9 h-4 door
      slab #24262a -w/2 w/2 -0.3 0 h-14 h-4 door
      slab #5fc3f5 -22 -19 -0.5 0 h-10 h-8 door repeat=4,6,0,0
      cyl white -4 0 38 22 22 0.6 90 0 0 door
      ring #2b7bd6 -4 -0.4 38 7 0.5 90 0 0 door
      ball #2b9bf0 12 -0.2 46 3 0.6 4.4 door repeat=3,3,0,-7
      rod silver -w/2+5 -4 h-20 w/2-3 -4 h-20 1 door
      rod silver w/2-8 0 h-20 w/2-8 -4 h-20 0.7 door mirror
      hinge -w/2 0 0 side
      handle w/2-5 -4 h-20
      area in front -w/2+3 w/2-3 5 55 26.5
  washer:
    behavior: [washer]
    traits: [in, openable]
    size: [[62, 62], [60, 62], [90, 90]]
    shape: |
      slab #f5f7f9 w/2-3 w/2 3 d 0 h mirror
      slab #8d939b -w/2+3 w/2-3 56 d 0 h
      slab #dfe3e8 -w/2+3 w/2-3 3 56 0 26
      slab #f5f7f9 -w/2+3 w/2-3 1 d h-14 h
      cyl #70757c 2 0 h-7 8 8 3 90 0 0
      slab #24262a 12 26 0.6 1 h-10 h-4
      slab #c9ced4 -26 -10 0.4 1 h-11 h-3
      slab #f5f7f9 -w/2 w/2 0 3 5 h-14.5 door
      ring #9aa1a9 -2 -0.5 43 19 2.6 90 0 0 door
      ball #27384d -2 0 43 35 4 35 door
      slab #9aa1a9 w/2-6 w/2-4 -5 0 50 62 door
      hinge -w/2 0 0 side
      handle w/2-5 -4 56
      area in front -w/2+4 w/2-4 5 55 26
  floor:
    behavior: [floors]
    traits: [on]
    capacity: 5
    size: [[78, 128], [54, 54], [0, 0]]
    shape: |
      area on top -w/2 w/2 1 53 0
  window:  # its view shows no season, since one recording serves occasions in summer and in winter
    behavior: [openable_window]
    traits: [openable]
    size: [[100, 120], [10, 10], [205, 205]]
    shape: |
      slab #a9d8fa -w/2 w/2 d-1 d 95 h glow
      slab #9aa3ad -w/2 w/2 d-1.3 d 95 120 glow
      slab #b98a72 -24 6 d-1.5 d-1.4 95 146 glow
      slab #6b6f78 -26 8 d-1.7 d-1.5 146 148 glow
      slab #e8eef2 -19 -13 d-1.7 d-1.5 112 120 glow repeat=2,0,0,18
      slab #e8eef2 -5 1 d-1.7 d-1.5 112 120 glow repeat=2,0,0,18
      ball white 14 d-1.2 180 30 0.5 11 glow
      slab white -w/2 w/2 0 d 90 95 repeat=2,0,0,h-90
      slab white w/2-4 w/2 3 d 95 h mirror
      slab white 28 32 3 d 95 h mirror
      slab #e9ecef -28 28 1 5 96 101 door repeat=3,0,0,(h-102)/2
      slab #e9ecef 23 28 1 5 101 h-6 door mirror
      slab #dff1f755 -23 23 2.5 3.5 101 h-6 door
      slab #555b63 24.5 26.5 -4 1 116 128 door
      slab fabric w/2-15 w/2 1 3 97 h mirror
      slab #e9ecef -36 36 4 d-1 18 72
      slab #c9ced4 -30 -28 3.8 4 22 68 repeat=5,14.5,0,0
      hinge -28 1 0 side
      handle 25.5 -3 122
  light_switch:
    behavior: [electric_switch]
    traits: [switchable]
    room: living_room
    size: [[24, 24], [3, 3], [125, 125]]
    shape: |
      slab #fbfbf7 -6 6 1.5 d 107 h
      slab #8d939b -3.2 3.2 1.2 1.5 110.5 121.5
      box white 0 1 116 5 1.6 9.6 10 0 0 on
      box #d9dde1 0 1 116 5 1.6 9.6 -10 0 0 off
      ball #ff9a1f 0 1.4 123.2 1.6 0.8 1.6 on glow
      switch 0 -0.5 114 front
  lamp:
    behavior: [floor_lamp, table_lamp]
    traits: [switchable]
    room: living_room
    size: [[42, 42], [42, 42], [140, 160]]
    shape: |
      cyl #33363b 0 d/2 1.5 28 28 3
      rod #33363b 0 d/2 3 0 d/2 h-20 1.3
      lathe #cdbf9f 0 d/2 h-28 0 6 20 0 12 28 0 26 off
      lathe #ffe9a3 0 d/2 h-28 0 6 20 0 12 28 0 26 on glow
      rod gold 0 d/2-9 h-26 0 d/2-9 h-42 0.3
      ball gold 0 d/2-9 h-43 3 3 3
      switch 0 d/2-10 h-43 front
  tv:
    behavior: [standing_tv, wall_mounted_tv]
    traits: [switchable, remote_controlled]
    room: living_room
    size: [[100, 130], [36, 36], [125, 125]]
    shape: |
      slab wood -w/2 w/2 0 d 8 46
      slab #2b2622 -w/2+3 -2 -0.3 0 14 40 mirror
      slab #33363b w/2-10 w/2-5 4 d-4 0 8 mirror
      slab #17181b -16 16 10 28 46 48
      slab #17181b -3 3 19 22 48 58
      slab #17181b -w/2+3 w/2-3 16 20 56 h
      slab #262c36 -w/2+5 w/2-5 15.7 16 58 h-2 off
      slab #55b0f5 -w/2+5 w/2-5 15.7 16 58 h-2 on glow
      slab #3fae52 -w/2+5 w/2-5 15.5 16 58 78 on glow
      ball #ffe14d w/4 15.6 108 16 0.6 16 on glow
      ball #2c7d3b -w/5 15.4 78 40 0.6 30 on glow

  # Scenery: no recording uses these.
  trash_can:
    behavior: [trash_can, public_trash_can]
    size: [[30, 42], [30, 42], [40, 65]]
    shape: |
      lathe #7d858e 0 d/2 0 0 0 w*0.4 0 w*0.47 h-6 w/2 h-6 w/2 h-3 w*0.25 h 0 h
      ring #4b5158 0 d/2 h*0.3 w*0.42 0.7
      ring #4b5158 0 d/2 h*0.6 w*0.445 0.7
      slab #24262a -5 5 d/2-2 d/2+2 h h+3
      slab #24262a -5 5 d/2-w/2 d/2 1 3
  toilet:
    behavior: [toilet]
    size: [[40, 44], [64, 70], [78, 78]]
    shape: |
      slab #fafafa -w/2 w/2 d-19 d 36 h
      slab #f0f0f0 -w/2-1 w/2+1 d-20 d h h+3
      cyl silver 0 d-10 h+3.4 5 5 1
      lathe #fafafa 0 23 0 0 0 13 0 11 16 19 36 19 39 13 39 9 30 0 30
      slab #fafafa -11 11 38 d-4 0 36
      ring #f0f0f0 0 23 40 16.4 2.8
      cyl #a5d8f5 0 23 33 20 20 1
  bathtub:
    behavior: [bathtub]
    size: [[160, 180], [72, 85], [56, 60]]
    shape: |
      slab #fafafa -w/2 w/2 0 8 0 h repeat=2,0,d-8,0
      slab #fafafa w/2-10 w/2 8 d-8 0 h mirror
      slab #a5d8f5 -w/2+10 w/2-10 8 d-8 0 h-18
      tube silver -w/2+5 d/2 h 2 -w/2+5 d/2 h+16 1.8 -w/2+22 d/2 h+14 1.8
      ball #ffd43b 20 d/2 h-15 12 9 8
      ball #ffd43b 24 d/2 h-9 6 6 6
  plant:
    behavior: [pot_plant]
    size: [[44, 50], [44, 50], [80, 130]]
    shape: |
      lathe #b5592f 0 d/2 0 0 0 11 0 16 30 14 30 14 27 0 27
      rod #5a3d1e 0 d/2 27 0 d/2 h-25 1.4
      ball #2f8a3a -9 d/2 h-38 26 22 16 0 30 0 mirror
      ball #3a9c45 0 d/2-9 h-28 20 26 15 -30 0 0
      ball #26702e 0 d/2+8 h-26 22 26 16 30 0 0
      ball #46ad50 0 d/2 h-13 22 22 26
  picture:
    behavior: [picture, painting]
    size: [[50, 90], [3, 3], [180, 180]]
    shape: |
      slab wood -w/2 w/2 0 d 128 h
      slab #f3e3c0 -w/2+4 w/2-4 -0.2 0 132 h-4
      slab fabric -w/2+4 w/2-4 -0.5 0 132 146
      box #5c7f5a -w/8 -0.2 147 20 0.3 20 0 45 0
      cyl #e8833c w/4 -0.2 166 11 11 0.4 90 0 0
  mirror:
    behavior: [mirror]
    size: [[50, 80], [3, 3], [205, 205]]
    shape: |
      slab silver -w/2 w/2 0 d 135 h
      slab #cfe3ec -w/2+3 w/2-3 -0.2 0 138 h-3 glow
      box #f4fbff -w/8 -0.3 174 3 0.2 40 0 30 0 glow repeat=2,9,0,-4
  rug:
    behavior: [carpet]
    size: [[190, 260], [130, 200], [1, 1]]
    shape: |
      slab fabric -w/2 w/2 0 d 0 0.4
      slab #e9dfc9 -w/2+9 w/2-9 9 d-9 0 0.6
      slab fabric -w/2+15 w/2-15 15 d-15 0 0.8
      box #e9dfc9 0 d/2 0.5 d/3 d/3 1 0 0 45
  fixed_window:
    behavior: [fixed_window]
    size: [[80, 160], [4, 4], [215, 215]]
    shape: |
      slab #a9d8fa -w/2 w/2 d-1 d 135 h glow
      ball white -w/5 d-1.2 190 30 0.5 11 glow
      slab white -w/2 w/2 0 d 131 135 repeat=2,0,0,h-131
      slab white -w/2 -w/2+4 0 d 135 h repeat=3,w/2-2,0,0
