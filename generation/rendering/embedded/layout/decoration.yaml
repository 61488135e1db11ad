# What homes have besides the furniture of their scenes. Shapes are in the language of assets/shapes.py.
# `slim` and `bushy` ornaments stand, and are up to 8 and 28 cm deep. `wall` ornaments hang. No recording uses any.
# An ornament must look like no kind in objects.yaml. Drawing costs by the triangle, so most are made of boxes.

fittings:
  # It closes a gap in a run of units. With no handle, it does not look like a cabinet.
  filler: |
    slab stone -w/2 w/2 0 d h-4 h
    slab paint -w/2 w/2 1 d 9 h-4
    slab #3a3a3a -w/2 w/2 7 d 0 9
  # A chair at a table, which is to its right.
  chair_side_on: |
    slab wood -w/2 w/2 0 d 42 45
    slab wood w/2-5 w/2-1 1 5 0 42 repeat=2,0,d-6,0
    slab wood -w/2 -w/2+4 1 5 0 h repeat=2,0,d-6,0
    slab wood -w/2+1 -w/2+3 5 d-5 h-9 h-1 repeat=2,0,0,-17
    area on top -w/2+5 w/2 0 d 45

# Where ornaments stand, clear of every slot: their sort, from and to in x, then y and z.
ledges:
  shelf: |
    area slim -w/2+6 w/2-6 34 110
    area slim -w/2+6 w/2-6 34 62
    area bushy -w/2+6 w/2-6 d/2 h
    area slim -w/2+6 w/2-6 34 14
  countertop: area slim -w/2+6 w/2-6 59.6 h
  desk: |
    area slim -w/2+4 -30 d-6 h
    area slim 30 w/2-4 d-6 h
  filler: area slim -w/2+3 w/2-3 d-7 h
  cabinet: area bushy -w/2+10 w/2-10 d-16 h
  dishwasher: area slim -w/2+8 w/2-8 d-8 h
  washer: area slim -w/2+8 w/2-8 d-8 h
  fridge: area bushy -w/2+8 w/2-8 d/2 h

# At most 8 cm deep and 30 cm high, about the origin.
slim:
  photograph: |
    slab #b9a46a -11 11 -1 1 0 22
    slab #f4f0e6 -9.4 9.4 -1.2 -1 1.6 20.4
    slab #a89a84 -6 6 -1.4 -1.2 5 17
    box #6b5f50 0 -1.4 9.5 6 0.2 6 0 45 0
  twin_photographs: |
    slab wood 2.5 14.5 -1 1 0 13 repeat=2,-17,0,0
    slab #e8e2d2 4 13 -1.2 -1 1.5 11.5 repeat=2,-17,0,0
    box #8a7f72 8.5 -1.3 6.5 4.5 0.2 4.5 0 45 0 repeat=2,-17,0,0
  leaning_print: |
    slab wood -15 15 0 2 0 23
    slab #dbe6ea -13 13 -0.2 0 2 21
    box #6f8796 -4 -0.2 10 10 0.2 10 0 45 0 repeat=2,8,-0.1,-0.5
    slab #8ba27c -13 13 -0.6 0 2 9
  cactus: |
    slab #8d8a84 -4.5 4.5 -3.8 3.8 0 7
    box #5d8a5a 0 0 16 3.6 3.6 18 0 0 45
    slab #5d8a5a -5.5 5.5 -1.1 1.1 13 15.4
    slab #6b9966 3.4 5.8 -1.2 1.2 15.4 21 mirror
  herb_trough: |
    slab #9c7a5b -15 15 -3.8 3.8 0 7
    box #4f8447 -10 0 11 7 5 7 0 45 0 repeat=3,10,0,0
    box #72a35d -5 0 14.5 6 3 6 0 45 0 repeat=2,10,0,0
  snake_plant: |
    slab #55595e -5 5 -3.8 3.8 0 8
    box #3f7049 0 0 18 2.8 0.6 22
    box #5f9156 3 -1 16 2.6 0.6 18 0 13 0 mirror
    box #4c7f50 5 1 14 2.4 0.6 14 0 27 0 mirror

# At most 28 cm deep and 45 cm high.
bushy:
  fern: |
    slab #8f8a80 -7 7 -7 7 0 11
    box #4a8246 6 0 18 17 5 0.8 0 -48 0 around=5
    box #68a159 2.5 1 22 22 4 0.8 0 -74 0 around=3
  bonsai: |
    slab #45484e -12 12 -7 7 0 5
    box #5a4330 0 0 12 2.6 2.6 16 0 18 0
    box #3f7049 4 0 22 15 12 5 0 0 20
    box #548756 -5 0 17 10 9 4 0 0 -25
    box #548756 3 0 26 8 7 3.5 0 0 55
  framed_portrait: |
    slab #b9a46a -12 12 4 6 0 30
    slab #5a6470 -9.5 9.5 3.8 4 2.5 27.5
    slab #2f343b -6 6 3.6 3.8 2.5 13
    box #d8b89a 0 3.7 18 6.5 0.2 8

# At most 3 cm deep, before a wall at y = 0, and from 105 cm up.
wall:
  triptych: |
    slab #f1ede2 -50 -20 -2 0 112 168 repeat=3,35,0,0
    slab fabric -46 -24 -2.2 -2 116 132 repeat=3,35,0,9
    slab #c9a45c -46 -24 -2.2 -2 135 139 repeat=3,35,0,9
  colour_blocks: |
    slab #2f3236 -30 30 -2 0 110 175
    slab #f1ede2 -28 8 -2.2 -2 132 173
    slab #b5574b 10 28 -2.2 -2 150 173
    slab #d9b95b -28 -8 -2.2 -2 112 130
    slab fabric -6 28 -2.2 -2 112 130
  pinboard: |
    slab wood -36 36 -1.6 0 110 162
    slab #c49e6c -33 33 -1.8 -1.6 113 159
    box #f7f4ea -19 -2 143 15 0.2 20 0 5 0 repeat=2,22,0,-13
    box #f0dd8a 21 -2 147 10 0.2 10 0 -8 0 repeat=2,-42,0,-25
  family_photographs: |
    slab #3d3833 -40 -18 -1.8 0 116 144 repeat=3,29,0,11
    slab #e8e2d2 -38 -20 -2 -1.8 118 142 repeat=3,29,0,11
    slab #8696a3 -34 -24 -2.2 -2 122 137 repeat=3,29,0,11
  wall_map: |
    slab #f1ede2 -42 42 -1 0 112 168
    slab #a7c4d4 -39 39 -1.2 -1 115 165
    box #b5bd8a -22 -1.3 149 19 0.2 14 0 20 0 repeat=2,40,0,2
    box #cdb98a -15 -1.4 131 9 0.2 19 0 -12 0 repeat=2,24,0,3
  calendar: |
    slab #f7f4ea -15 15 -0.8 0 110 160
    slab #7da08c -13 13 -1 -0.8 138 158
    slab #8d939b -12 12 -1 -0.8 114 115.2 repeat=4,0,0,5.5
  botanical_print: |
    slab wood -19 19 -2 0 112 166
    slab #f1ede2 -16 16 -2.2 -2 115 163
    slab #4f7a4c -0.6 0.6 -2.4 -2.2 120 156
    box #5f9156 5 -2.4 132 11 0.2 4 0 -35 0 mirror repeat=2,0,0,14
  seascape: |
    slab #f4f4f0 -34 34 -2 0 115 162
    slab #cfe0ea -31 31 -2.2 -2 136 159
    slab #5d87a6 -31 31 -2.2 -2 124 136
    slab #dcc9a0 -31 31 -2.2 -2 118 124
