# How cut food, homes and the robot look. Shapes are in the language of shapes.py.
# What a viewer must be told is in pbp_core/world/conventions.py instead.

# By the kind of object if that is listed, and otherwise by its form.
pieces:
  halves:
    round: |
      lathe skin 4.8 0 0 0 0 2.4 0.6 3.8 2.2 4.2 4 0 4 mirror
      cyl flesh 4.8 0 4 7.6 7.6 0.2 mirror
    long: |
      rod skin -7 -2.8 1.9 3 -2.8 1.9 1.9 repeat=2,3,5.6,0
      rod flesh -7.1 -2.8 1.9 3.1 -2.8 1.9 1.6 repeat=2,3,5.6,0
    flat: |
      box skin 4.2 0 2.4 5.8 11.6 4.8 mirror
      box #58b32f 4.2 0 2.6 6.2 12 0.8 mirror
      box flesh 4.2 0 4.8 5 10.8 0.2 mirror
    cheese: |
      flat skin 0 6 -8 1.5 6 1.5 6 7
      flat skin 0 6 -8 -1.5 6 -7 6 -1.5
      cyl #c8961c 3 3.4 6 2.2 2.2 0.2 repeat=2,0.6,-6.8,0
  quarters:
    round: |
      ball skin 4.4 3.2 1.5 7 3.8 3 mirror repeat=2,0,-6.4,0
      box flesh 4.4 3.2 2.3 5.4 2.3 2.3 45 0 0 mirror repeat=2,0,-6.4,0
    flat: |
      box skin 3.8 3.6 2.4 5.2 5.2 4.8 mirror repeat=2,0,-7.2,0
      box #58b32f 3.8 3.6 2.6 5.6 5.6 0.8 mirror repeat=2,0,-7.2,0
      box flesh 3.8 3.6 4.8 4.5 4.5 0.2 mirror repeat=2,0,-7.2,0
    cheese: |
      flat skin 0 5 -7 1.2 -1 1.2 -1 6 repeat=2,8,0,0
      flat skin 0 5 -7 -1.2 -1 -6 -1 -1.2 repeat=2,8,0,0
  slices:
    round: |
      cyl skin -5.6 0 1.4 6.4 6.4 0.6 0 -20 0 repeat=6,2.3,0,0
      cyl flesh -5.6 0 1.4 5.6 5.6 0.7 0 -20 0 repeat=6,2.3,0,0
  cubes:
    round: |
      box flesh -5.1 -3.6 1.1 2.2 2.2 2.2 0 0 15 repeat=4,3.4,0.2,0
      box skin -5.1 0 1.1 2.2 2.2 2.2 0 0 -20 repeat=4,3.4,0,0
      box flesh -5.1 3.6 1.1 2.2 2.2 2.2 0 0 35 repeat=4,3.4,-0.2,0

stain: |
  ball #5a3a17 0 0 0 15 11 0.4
  ball #5a3a17 5 4 0 9 8 0.4
  ball #6e4a1e -8 -4 0 5 4 0.4 around=4
  box #3d2810 9 -3 0.2 1 1 0.6 around=7

# Each recording takes a colour from each. None is so dark that a lit room could pass for a dark one.
palettes:
  wood: ["#a9743f", "#7c5231", "#c9a06a", "#96603a", "#b88c5d", "#d8bd92", "#9a8670"]
  paint: ["#eeeae0", "#b8c9c0", "#aebdd1", "#ded0b8", "#8fa3a0", "#7f93ad", "#c9c9c9", "#d9c28f"]
  stone: ["#d9d6cf", "#9a9fa6", "#c9bba3", "#b4bcc0", "#e3ded2", "#b9a9a0"]
  fabric: ["#5b7fa8", "#6f9477", "#a8625b", "#8b7fa8", "#b39a62", "#7d848c", "#c4b8a5", "#4f8c8c"]
  wall: ["#e3ddd0", "#c5d6d0", "#cfd3e3", "#e3cbb4", "#ced8b4", "#dec4c8", "#b7cbde", "#e0d3a4", "#c4c1bb", "#afc4b2"]
  boards: ["#b98f5e", "#94683f", "#cfae80", "#a89580", "#a8704e", "#d6c3a1", "#7d6450", "#bdb5a8"]
  tiles: ["#d7dade", "#cfc4b2", "#b5c2c7", "#c9ccc0", "#c9a085", "#9fa5aa", "#a9c1bb"]
  lawn: ["#6aa84f", "#7fa650", "#5c9a58"]
tiled_rooms: [kitchen, bathroom, utility_room, garage, grocery_store, spa, hammam, locker_room, pantry_room]

# By body of robot.xml.
robot:
  base: |
    lathe #e9ecef 0 0 2 0 0 19 0 20 3 20 10 17 13 0 13
    ring #24262a 0 0 5 19.4 1.2
  mast: |
    box #8d939b -17 -4 92 4 10 160
  carriage: |
    box #e9ecef -2 2 -4 12 10 6
  outer_boom: |
    box #f08c00 8 0 0 30 5 5
  middle_boom: |
    box #e9ecef 8 0 0 31 4.2 4.2
  inner_boom: |
    box #b7bec6 8 0 0 32 3.4 3.4
  wrist: |
    rod #4b5158 0 0 -6 0 0 2 2.2
  hand: |
    tube #f08c00 0 0 0 2.3 9 0 0 1.8
    box #4b5158 10.5 0 0 2.4 9.6 2.6
  left_finger: |
    box #24262a 16 0.4 0 9.6 0.8 1.4
  right_finger: |
    box #24262a 16 -0.4 0 9.6 0.8 1.4
  head: |
    box #e9ecef -4.6 0 0 8 16 9
    box #24262a -0.6 0 0 0.6 14 6
    ball #4aa8ee -0.4 -4 0 1 3 3 repeat=2,0,8,0 glow
