# Kinds of object. Their traits decide what the actions can do with them:
#   on, in:                               things can be placed so
#   vessel, supply, cookware:             it holds a substance; it never runs out; food can be cooked in it on a stove
#   cuttable, cookable, steeps:           what can be done to it
#   blade, board, wiper, cover, remote:   the tool that an action needs
#   odd:                                  it belongs to no category, lies about in scenes, and may be moved as an errand
# The other fields are:
#   category: the option-level category that it belongs to, if any
#   behavior: its BEHAVIOR category, where that has another name
#   holds:    what a supply is full of
#   flesh:    its colour inside, once cut
#   shape:    its model; see generation/rendering/assets/shapes.py. It is held from +x, so handles go there
objects:
  apple:
    category: fruit
    traits: [cuttable]
    flesh: "#f7efc8"
    shape: |
      lathe #d21f26 0 0 0 0 0.8 2 0 3.8 1.8 4.6 4.6 4.2 7 2.6 8.4 1.2 8.2 0 7.4
      rod saddlebrown 0 0 7.4 0.5 0 10 0.3
      ball forestgreen 1.9 0 9.4 3.4 1.8 0.5 0 -25 0
  banana:
    category: fruit
    traits: [cuttable]
    flesh: "#fbf3c9"
    shape: |
      tube #f6d32d -9 4 1.9 0.6 -7 1 1.9 1.6 -3.5 -1.2 1.9 1.9 0 -1.8 1.9 1.9 3.5 -1.2 1.9 1.9 7 1 1.9 1.6 8.6 3.6 1.9 0.7
      rod #5d4a1a 8.6 3.6 1.9 9.4 5.6 1.9 0.6
      ball #3d2f12 -9.1 4.2 1.9 1.3 1.3 1.3
  orange:
    category: fruit
    traits: [cuttable]
    flesh: "#ffb84d"
    shape: |
      ball #f7830d 0 0 4.2 8.8 8.8 8.4
      cyl darkgreen 0 0 8.4 1 1 0.4
      ball forestgreen 2 0 8.5 4 2 0.4
  pear:
    category: fruit
    traits: [cuttable]
    flesh: "#f6f3d0"
    shape: |
      lathe #b3c93a 0 0 0 0 0.3 2.4 0 4 1.8 4.3 3.8 3.4 6.2 2.2 8.2 1.8 10 1.1 11.2 0 11.5
      rod saddlebrown 0 0 11.3 0.7 0 13.8 0.3
  strawberry:
    category: fruit
    traits: [cuttable]
    flesh: "#ffb3b3"
    shape: |
      lathe #e0162b 0 0 0 0 0 1.2 0.5 2.6 2.6 3.4 4.8 3.1 6.2 1.6 7 0 7
      flat forestgreen 6.9 7.3 3 0 1 0.7 0.9 2.8 -0.4 1.1 -2.4 1.8 -1.2 0 -2.4 -1.8 -0.4 -1.1 0.9 -2.8 1 -0.7
      rod forestgreen 0 0 7 0 0 8.5 0.25
      ball #ffe98a 3.3 0 4.6 0.45 0.45 0.6 around=9
      ball #ffe98a 2.6 0.8 2.9 0.45 0.45 0.6 around=7
      ball #ffe98a 2.9 1 6 0.45 0.45 0.5 around=8
  pineapple:
    category: fruit
    traits: [cuttable]
    flesh: "#fbe36b"
    shape: |
      lathe #d99a22 0 0 0 0 0 3.2 0 4.6 2.5 4.9 6 4.4 10 2.6 12.4 0 12.6
      box #7d5314 4.6 0 3.2 0.6 1.3 1.3 45 0 0 around=9
      box #7d5314 4.5 1.6 5.6 0.6 1.3 1.3 45 0 20 around=9
      box #7d5314 4.6 0 8 0.6 1.3 1.3 45 0 0 around=9
      box #7d5314 3.9 1.4 10.2 0.6 1.2 1.2 45 0 20 around=9
      rod #2f8a3a 0.8 0 12 4.6 0 17 1.1 0.1 around=7
      rod #3a9c45 0.3 0.3 12 1.6 1.2 20.5 1 0.1 around=5

  baguette:
    category: food
    traits: [cuttable]
    flesh: "#f7ecd0"
    shape: |
      tube #c98a3c -10.5 0 2.4 1.4 -8.5 0 2.4 2.4 8.5 0 2.4 2.4 10.5 0 2.4 1.4
      ball #f5deaa -6.6 0 4.4 4.4 1.2 1 0 0 35 repeat=4,4.4,0,0
  cheese:
    category: food
    behavior: swiss_cheese
    traits: [cuttable]
    flesh: "#ffe27a"
    shape: |
      flat #f9cf3f 0 6 -8 0 6 -5.5 7 0 6 5.5
      cyl #c8961c 2.5 1.5 6 2.4 2.4 0.2
      cyl #c8961c -1.5 -0.5 6 1.6 1.6 0.2
      cyl #c8961c 4.3 -2.4 6 1.5 1.5 0.2
      ball #c8961c 1.5 -3.55 3 2.6 0.7 2.6 0 0 -21
      ball #c8961c -3 -1.8 2.2 1.6 0.7 1.6 0 0 -21
  donut:
    category: food
    shape: |
      ring #d39a52 0 0 2 4.2 2
      ring #f77fb4 0 0 2.7 4.2 1.75
      box white 4.2 0 4.45 1.2 0.35 0.2 0 0 40 around=6
      box #2d9cdb 3.4 2.4 4.45 1.2 0.35 0.2 0 0 100 around=6
  hamburger:
    category: food
    shape: |
      cyl #dca050 0 0 0.9 11 11 1.8
      cyl #4a2a17 0 0 2.6 11.8 11.8 1.6
      box #ffc72b 0 0 3.6 10 10 0.4 0 0 20
      cyl #d92d20 0 0 4.1 10.8 10.8 0.7
      ball #58b32f 3.6 0 4.7 6 5 0.8 around=6
      lathe #dca050 0 0 5 0 0 5.6 0 5.3 1.6 3.6 3.2 0 3.9
      ball #fff3d6 2.8 0 8.4 0.8 0.45 0.3 around=7
  pizza:
    category: food
    traits: [cuttable]
    flesh: "#f6cf65"
    shape: |
      cyl #f6cf65 0 0 0.6 21 21 1.2
      ring #c98a3c 0 0 1.1 10.4 1.1
      cyl #bf2a1d 6.4 0 1.3 3.4 3.4 0.3 around=7
      cyl #bf2a1d 0 0 1.3 3.4 3.4 0.3
      ball #2e7d32 3.4 1.4 1.3 1.8 1 0.4 around=5
  sandwich:
    category: food
    behavior: club_sandwich
    traits: [cuttable]
    flesh: "#f7e7bd"
    shape: |
      box #c8924a 0 0 0.75 12 12 1.5
      box #ee8f95 0 0 1.9 12.6 12.6 0.8
      box #ffcf3a 0 0 2.5 11.6 11.6 0.4 0 0 14
      ball #58b32f 4.4 0 3 6 8 0.9 around=4
      box #c8924a 0 0 4.1 12 12 1.5
      box #f7e7bd 0 0 4.85 10.8 10.8 0.15

  beer_bottle:
    category: drinks
    shape: |
      lathe #6b3510 0 0 0 0 0 3 0 3 11.5 1.4 15 1.15 20 0 20
      cyl #f0d68a 0 0 6.5 6.15 6.15 6.5
      ball #b3261e 0 -2.9 6.5 3.4 0.8 4
      cyl gold 0 0 20.2 2.8 2.8 0.8
  juice_carton:
    category: drinks
    behavior: orange_juice_carton
    traits: [supply]
    holds: juice
    shape: |
      box #ff9a1f 0 0 8.5 7.5 7.5 17
      box #ff9a1f 0 0 16.6 7.4 5.3 5.3 45 0 0
      box #2f9e44 0 0 20.4 7.5 0.5 1.6
      cyl white 0 0 9 6.4 7.7 6.4 90 0 0
      ball #ff7a00 0 -3.7 9 4.8 0.9 4.8 around=4
      ball #2f9e44 1 -3.9 11.8 2.6 0.5 1.2 around=4
  milk_carton:
    category: drinks
    traits: [supply]
    holds: milk
    shape: |
      box white 0 0 8.5 7.5 7.5 17
      box #2b7bd6 0 0 16.6 7.4 5.3 5.3 45 0 0
      box white 0 0 20.4 7.5 0.5 1.6
      box #2b7bd6 0 0 1.8 7.6 7.6 3.6
      ball #222222 -1.2 -3.7 11.5 3.6 0.4 2.8 around=4
      ball #222222 1.6 -3.7 7.4 2.8 0.4 3.2 around=4
  soda_can:
    category: drinks
    behavior: can_of_soda
    shape: |
      lathe #d6121f 0 0 0 0 0 2.8 0 3.3 0.8 3.3 11 2.8 12 0 12
      lathe silver 0 0 12 0 0 2.85 0 2.85 0.4 2.5 0.4 2.5 0.15 0 0.15
      cyl white 0 0 6 6.7 6.7 1.8 14 0 0
      box #555555 0.5 0 12.3 2.2 1 0.15
  water_bottle:
    category: drinks
    shape: |
      lathe #a5d8f5 0 0 0 0 0 3.2 0 3.2 4 2.9 4.6 3.2 5.2 3.2 13.5 1.3 17.5 1.3 18.5 0 18.5
      cyl white 0 0 9.5 6.55 6.55 4.5
      ball #1971c2 0 -3.1 9.5 2 0.7 3 around=3
      cyl #1971c2 0 0 19.2 3 3 1.7
  wine_bottle:
    category: drinks
    traits: [supply]
    holds: wine
    shape: |
      lathe #17391f 0 0 0 0 0 3 0 3 12 2.4 13.8 1.1 15.2 1.1 22 0 22
      cyl #f5ecd7 0 0 6.5 6.1 6.1 7
      ball #6d1a4a 0 -2.9 6.5 2.6 0.7 3.4 around=3
      cyl #8c1230 0 0 20 2.4 2.4 4.2

  bowl:
    category: kitchenware
    traits: [vessel, in]
    shape: |
      lathe #3f7fc4 0 0 0 0 0 4 0 7.6 2.6 9.4 6.6 9 6.6
      lathe #f7f7f2 0 0 0 9 6.6 7.2 2.9 3.8 0.7 0 0.7
      inside 0 0 4.2 0.9 8.6 6.2
  mug:
    category: kitchenware
    traits: [vessel, in]
    shape: |
      lathe #c8372d 0 0 0 0 0 4.8 0 5 9 4.5 9
      lathe #f7f7f2 0 0 0 4.5 9 4.4 0.8 0 0.8
      ring #c8372d 6.2 0 4.7 2.6 0.65 90 0 0
      inside 0 0 4.3 3.5 4.4 8.6
  pan:
    category: kitchenware
    behavior: frying_pan
    traits: [cookware, in, on]
    shape: |
      lathe #33363b 0 0 0 0 0 7.4 0 8.6 2.6 8.2 2.6
      lathe #aab0b6 0 0 0 8.2 2.6 7.2 0.5 0 0.5
      rod #7b4a24 8.3 0 2.2 15.4 0 3.4 0.9 1.1
      inside 0 0 7 0.5 8 2.4
  plate:
    category: kitchenware
    traits: [vessel, on]
    shape: |
      lathe #8fb8e0 0 0 0 0 0 6.5 0 11.4 1.7 11.2 1.9 7 0.6 0 0.6
      ring #fafafa 0 0 1.65 10.3 0.25
      inside 0 0 2 0.6 8.6 1.5
  spatula:
    category: kitchenware
    shape: |
      box #aab0b6 -6.5 0 0.3 8.5 7 0.4
      box #30343a -6.8 -2 0.45 5.5 0.7 0.2 repeat=3,0,2,0
      rod #aab0b6 -2.5 0 0.4 3 0 1.6 0.45
      rod #222222 3 0 1.6 11 0 1.8 0.95
  teapot:
    category: kitchenware
    traits: [vessel, in]
    shape: |
      lathe #f3f0e8 0 0 0 0 0 4 0 6.4 3 6.8 6 5.6 9.4 5 10 4.7 10 4.9 7 0 7
      ring #2f6db5 0 0 5.4 6.7 0.35
      tube #f3f0e8 -6 0 3.6 1.5 -9 0 6 1 -10.6 0 9.6 0.7
      ring #2f6db5 7.8 0 5.8 3 0.6 90 0 0
      inside 0 0 4.8 7.1 4.7 9.6

  drill:
    category: tools
    behavior: power_drill
    shape: |
      tube #f2b705 -3 0 14 2.6 5 0 14 2.8
      rod #222222 -5 0 14 -8.4 0 14 1.8 1.1
      rod silver -8.4 0 14 -14 0 14 0.35
      box #222222 3 0 7.5 3.4 3 9.5 0 -12 0
      box #f2b705 2.6 0 1.6 8 5.4 3.2
      box red 0 0 10.2 1.2 1.2 2
  hammer:
    category: tools
    shape: |
      rod #c28a45 -8 0 1.4 11 0 1.4 1 1.3
      box #6d737a -8.4 0 1.5 3 5 2.8
      rod #858b92 -8.4 -2.5 1.5 -8.4 -5.4 1.5 1.3 1.6
      tube #6d737a -8.4 2.4 1.5 1.3 -7.8 4.8 1.5 0.9 -6.2 6.6 1.5 0.25
  paintbrush:
    category: tools
    shape: |
      box #dcc48c -7.2 0 0.9 6.4 6.4 1.6
      box #1f78d1 -9.8 0 0.9 2 6.5 1.75
      box silver -2.8 0 0.9 2.8 6.6 1.8
      flat #b5402a 0.2 1.6 -1.4 -3.2 1.5 -0.9 7 -1.4 11 -0.8 11 0.8 7 1.4 1.5 0.9 -1.4 3.2
  saw:
    category: tools
    behavior: ripsaw
    shape: |
      flat #b7bec6 0.5 0.8 -12 -1.6 5 -3.4 5 3.4 -12 1
      box #b7bec6 -11.2 -1.7 0.65 1 1 0.3 0 0 40 repeat=12,1.4,-0.15,0
      tube #b3471e 5.2 -3 0.9 1 5.2 3 0.9 1 10 2.6 0.9 1 11 -2.6 0.9 1 5.2 -3 0.9 1
  screwdriver:
    category: tools
    shape: |
      rod silver -9 0 1.6 2 0 1.6 0.4
      box silver -9.8 0 1.6 2.2 1.2 0.3
      tube #e03a1e 2 0 1.6 1.4 3.4 0 1.6 1.1 5 0 1.6 1.6 9.5 0 1.6 1.6
      rod #222222 5.6 0 1.6 8.4 0 1.6 1.68
  wrench:
    category: tools
    behavior: open_end_wrench
    shape: |
      box #9aa1a9 0 0 0.5 14 2.2 1
      flat #9aa1a9 0 1 -6 -1.2 -6 1.2 -7.6 3 -11.2 2.8 -11.4 1.3 -8.6 1.2 -8.6 -1.2 -11.4 -1.3 -11.2 -2.8 -7.6 -3
      ring #9aa1a9 8.8 0 0.7 1.9 0.7

  ball:
    category: toys
    behavior: soccer_ball
    shape: |
      ball white 0 0 7 14 14 14
      ball #1b1b1b 0 0 13.6 5 5 1.1
      ball #1b1b1b 5.85 0 9.95 5 5 1.2 0 63 0 around=5
      ball #1b1b1b 4.73 3.44 4.05 5 5 1.2 0 117 36 around=5
  dice:
    category: toys
    behavior: toy_dice
    shape: |
      box #fbfbfb 0 0 4 8 8 8
      ball #151515 2.2 2.2 8 1.6 1.6 0.3 around=4
      ball #151515 0 0 8 1.6 1.6 0.3
      ball #151515 -2.2 -4 1.8 1.6 0.3 1.6 repeat=3,2.2,0,2.2
      ball #151515 4 -2 2 0.3 1.6 1.6 repeat=2,0,4,4
      ball #151515 -4 0 4 0.3 1.8 1.8
  doll:
    category: toys
    shape: |
      rod #f3c5a0 1.2 0 0.8 1.2 0 6 0.7 mirror
      ball #a3123a 1.2 -0.4 0.6 1.8 2.6 1.2 mirror
      lathe #f06ba8 0 0 4.5 0 0 4.6 0 1.7 6 2 8.4 0 8.8
      rod #f3c5a0 1.8 0 12.4 5 -0.5 9 0.6 mirror
      ball #f3c5a0 0 0 15.6 5.2 5.2 5.2
      ball #e8b423 0 0.8 16.3 5.8 5.4 5.2
      tube #e8b423 2.7 0.4 16.4 1 4 0.4 13.4 0.8 mirror
      ball #1b2a55 1 -2.35 15.7 0.7 0.5 0.8 mirror
      ball #c2253d 0 -2.3 14.4 1.1 0.5 0.4
  teddy_bear:
    category: toys
    shape: |
      ball #a86b32 0 0 5.2 9 8 10.4
      ball #e3bd8a 0 -2.6 5 5.4 3.4 6.4
      ball #a86b32 0 0 13 8.4 7.6 7.6
      ball #a86b32 3.4 0 16.4 3.2 1.8 3.2 mirror
      ball #e3bd8a 0 -3.3 12.2 3.6 2.6 2.8
      ball #1b1b1b 0 -4.5 12.7 1.2 0.8 0.9
      ball #1b1b1b 1.5 -3.3 14.2 0.9 0.8 0.9 mirror
      tube #a86b32 3.6 0 8 1.6 6.4 -2 6 1.6 mirror
      tube #a86b32 2.4 -1 1.9 1.9 4.4 -5.4 1.9 1.9 mirror
  toy_car:
    category: toys
    shape: |
      box #e02424 0 0 3 16 7 2.8
      box #e02424 1 0 5.7 8 6.2 2.8
      box #b5e3fa 1 0 5.6 6.6 6.35 1.8
      box #b5e3fa 1 0 5.6 8.15 5 1.8
      cyl #1b1b1b 5 0 1.9 3.8 3.8 8 90 0 0 mirror
      cyl silver 5 0 1.9 1.7 1.7 8.2 90 0 0 mirror
      ball #ffe14d -8 -2.3 3.3 0.7 1.4 1.2 repeat=2,0,4.6,0
  toy_train:
    category: toys
    shape: |
      box #d62828 0 0 2.6 17 6 1.6
      rod #1f6fd1 -7.5 0 5.8 2 0 5.8 2.6
      box #2f9e44 5 0 7 6 6 7.4
      box #d62828 5 0 11 7.2 7 0.8
      box #fff3bf 5 0 8.4 3.2 6.15 2.6
      lathe #222222 -5 0 8 0 0 0.9 0 0.9 2 1.7 3.8 0 3.8
      cyl #f5c211 -5.4 0 2 4 4 7.2 90 0 0 repeat=3,5.3,0,0

  cap:
    category: clothes
    behavior: baseball_cap
    shape: |
      lathe #1f56b5 2 0 0 0 0 7 0 6.8 3 5.2 6.2 2.6 7.8 0 8.1
      ball #d62828 -5.4 0 0.7 15 12 1
      ball white 2 0 8.1 1.4 1.4 0.8
      ball white -4 0 4.2 1.2 3.6 3.2 0 25 0
  dress:
    category: clothes
    shape: |
      flat #d6286e 0 1.2 -8 -10 8 -10 2.6 2 3.6 7 3.4 10.5 2 10.5 0 7.4 -2 10.5 -3.4 10.5 -3.6 7 -2.6 2
      box white 0 2 0.7 5.6 1.2 1.4
      cyl white -5 -8 1.2 1.1 1.1 0.1 repeat=5,2.5,0,0
      cyl white -2.6 -4 1.2 1.1 1.1 0.1 repeat=3,2.6,0,0
  jeans:
    category: clothes
    shape: |
      flat #2b5391 0 1.4 -5.6 -11 -1.4 -11 0 3 1.4 -11 5.6 -11 4.8 10 -4.8 10
      box #6b4220 0 9.2 0.8 9.8 1.3 1.6
      box gold 0 9.2 1.6 1.4 1.1 0.2
      box #7fa3d6 3.5 -10.4 0.8 4.3 1.3 1.6 mirror
      box #4672b5 2.7 6.3 1.4 2.6 2.8 0.1 mirror
  necktie:
    category: clothes
    shape: |
      flat #b3152b 0 0.8 -11.5 0 -8.6 -2.9 7 -0.9 7 0.9 -8.6 2.9
      flat #8c0f20 0 1.5 6.6 -0.9 9.4 -1.7 9.4 1.7 6.6 0.9
      box #f5d76e -7 0 0.8 0.7 4.4 0.1 0 0 25 repeat=2,3,0,0
      box #f5d76e -1 0 0.8 0.7 3.2 0.1 0 0 25 repeat=2,3,0,0
      ring #b3152b 11.6 0 0.5 2.4 0.45
  sock:
    category: clothes
    shape: |
      flat #f4f4f4 0 1.4 9 0 9 5.4 -4 5.4 -6.4 3.6 -9.4 -3.6 -8.4 -6 -5.4 -6.2 -2 0
      ball #d62828 -4.4 3.6 0.8 4.8 4.4 1.7
      ball #d62828 -7.2 -4.8 0.8 4.8 4 1.7
      box #d62828 5 2.7 0.75 1 5.5 1.5 repeat=2,2.4,0,0
  tshirt:
    category: clothes
    behavior: t_shirt
    shape: |
      flat #22a06b 0 1.2 -5.4 -8.5 5.4 -8.5 5.4 3 8.4 1 10.6 4.4 5.4 8.5 2.2 8.5 0 6.4 -2.2 8.5 -5.4 8.5 -10.6 4.4 -8.4 1 -5.4 3
      tube white -2.3 8.3 1.1 0.35 0 6.2 1.1 0.35 2.3 8.3 1.1 0.35
      cyl #ffe14d 0 0.5 1.2 4.4 4.4 0.1

  notebook:
    category: stationery
    shape: |
      box #f7f4e4 0 0 0.6 13 17 1.2
      box #2b7bd6 0 0 0.1 13.6 17.6 0.2
      box #7aa6d6 0.6 -6.4 1.2 10.4 0.25 0.06 repeat=8,0,1.8,0
      box #e05555 -4 0 1.2 0.2 16.6 0.08
      ring #333333 -6.4 -7 0.9 0.9 0.18 90 0 0 repeat=8,0,2,0
  pen:
    category: stationery
    shape: |
      rod #1b3fa8 -6 0 0.9 8 0 0.9 0.85
      rod silver -6 0 0.9 -9 0 0.9 0.85 0.1
      rod silver 8 0 0.9 9.4 0 0.9 0.45
      box silver 5.4 0 1.9 4.6 0.5 0.25
      rod silver 1 0 0.9 1.6 0 0.9 0.9
  pencil:
    category: stationery
    shape: |
      rod #f7c015 -6.5 0 0.8 7 0 0.8 0.8
      rod #e9c79b -6.5 0 0.8 -9 0 0.8 0.8 0.25
      rod #222222 -9 0 0.8 -10 0 0.8 0.25 0.02
      rod silver 7 0 0.8 8.2 0 0.8 0.83
      rod #f28ba0 8.2 0 0.8 9.8 0 0.8 0.8
  ruler:
    category: stationery
    shape: |
      box #ecc76a 0 0 0.25 23 4.4 0.5
      box #222222 -10.5 -1.1 0.5 0.28 2.1 0.06 repeat=8,3,0,0
      box #222222 -9.5 -1.6 0.5 0.2 1.1 0.06 repeat=20,1,0,0
  scissors:
    category: stationery
    behavior: shears
    shape: |
      flat #b7bec6 0.3 0.7 -10.5 3 -3 0 3.5 -2.2 3.5 -0.8 -2.6 1.9
      flat #9aa1a9 0.7 1.1 -10.5 -3 -2.6 -1.9 3.5 0.8 3.5 2.2 -3 0
      ring #f0561d 5.8 -2.9 0.7 2.3 0.65 repeat=2,0,5.8,0
      cyl #333333 -0.6 0 0.9 0.9 0.9 0.7
  stapler:
    category: stationery
    shape: |
      box #222222 0 0 0.5 15 4 1
      box silver -5.4 0 1.1 3 2.6 0.25
      box silver 0 0 3 13 2.4 1.1 0 11 0
      box #d62828 0 0 4.4 14.6 3.6 1.8 0 11 0
      box #222222 6.2 0 2 2.4 3.8 2.6

  camera:
    category: electronics
    behavior: digital_camera
    shape: |
      box #24262a 0 0 4 13 5 8
      box #c4c8cd 0 0 7.6 13.1 5.1 1.6
      box #24262a 0 0 9 4 4.4 2
      rod #3a3d42 0 -2.5 4 0 -7 4 3.1
      rod silver 0 -5.6 4 0 -6.2 4 3.25
      ball #3d7fd6 0 -7 4 4.6 0.8 4.6
      cyl red 4.8 0 8.7 1.4 1.4 0.8
      box white -4.4 -2.55 6.4 2.2 0.2 1.2
  gamepad:
    category: electronics
    behavior: gaming_controller
    shape: |
      box #3a3d45 0 1 1.6 11 6 3
      tube #3a3d45 5 1.4 1.8 2.5 6.8 -4 1.8 1.9 mirror
      box #eeeeee -4.4 1.6 4.1 3.4 1.1 0.7
      box #eeeeee -4.4 1.6 4.1 1.1 3.4 0.7
      ball #e02424 6.1 1.6 4 1.3 1.3 1
      ball #2b7bd6 3.3 1.6 3.8 1.3 1.3 1
      ball #f7c015 4.7 3 4 1.3 1.3 1
      ball #2f9e44 4.7 0.2 4.1 1.3 1.3 1
      cyl #111111 1.8 -0.9 3.6 2 2 1.2 mirror
  headphones:
    category: electronics
    behavior: headset
    shape: |
      tube #24262a -6.6 -2 2 0.8 -6.8 2.6 2 0.8 -4.6 6.8 2 0.9 0 8.6 2 0.9 4.6 6.8 2 0.9 6.8 2.6 2 0.8 6.6 -2 2 0.8
      cyl #d62828 6 -3.6 3.6 7 7 2.4 0 90 0 mirror
      ball #24262a 4.2 -3.6 3.6 2.6 7.2 7.2 mirror
  keyboard:
    category: electronics
    shape: |
      box #2a2c31 0 0 0.6 22.4 9 1.2
      box #e8e8e8 -9.9 3.1 1.4 1.4 1.4 0.6 repeat=12,1.8,0,0
      box #e8e8e8 -9.4 1.1 1.4 1.4 1.4 0.6 repeat=11,1.85,0,0
      box #e8e8e8 -9.9 -0.9 1.4 1.4 1.4 0.6 repeat=12,1.8,0,0
      box #e8e8e8 0 -3 1.4 10 1.4 0.6
      box #e8e8e8 7 -3 1.4 1.8 1.4 0.6 repeat=2,2.5,0,0 mirror
  laptop:
    category: electronics
    shape: |
      box #b4b9c0 0 0 0.5 19 13 1
      box #2a2c31 0 1.8 1 16.6 6 0.15
      box #8d939b 0 -4 1 5.4 3.4 0.12
      box #2a2c31 0 7.8 6.9 19 0.6 12.6 -12 0 0
      box #4aa3f0 0 7.45 7 17.2 0.2 10.8 -12 0 0 glow
  phone:
    category: electronics
    behavior: cell_phone
    shape: |
      box #17181b 0 0 0.5 15.4 7.6 1
      box #2f6fd6 0 0 1 13.6 6.8 0.1 glow
      box #ffd43b -5 -2 1.1 1.4 1.4 0.1 repeat=4,2.8,0,0
      box white -5 0 1.1 1.4 1.4 0.1 repeat=4,2.8,0,0
      box #69db7c -5 2 1.1 1.4 1.4 0.1 repeat=4,2.8,0,0

  comb:
    category: toiletries
    shape: |
      box #7b2fbf 0 2 0.4 18 1.8 0.8
      box #7b2fbf -8.6 -0.8 0.4 0.55 4 0.6 repeat=16,1.147,0,0
  hair_dryer:
    category: toiletries
    shape: |
      tube #e0529c -3 4 3 2.5 4 4 3 3
      rod #24262a -4.6 4 3 -9.4 4 3 2.3 1.5
      tube #e0529c 3 2 2 1.7 4.6 -6.6 2 1.5
      box white 3.6 -2 3.7 1 2 0.4
      tube #24262a 4.8 -8 1 0.3 2 -10 0.4 0.3 -2 -8.6 0.4 0.3
  soap_dispenser:
    category: toiletries
    shape: |
      lathe #5fd0c5 0 0 0 0 0 3.6 0 3.8 8 2.8 10.4 1.3 11 0 11
      cyl white 0 0 5 7.7 7.7 3.6
      cyl white 0 0 11.6 3 3 1.4
      rod white 0 0 12 0 0 15 0.5
      tube white 0.8 0 15.2 0.9 -4.2 0 15.2 0.55 -4.6 0 14.2 0.4
  toilet_paper:
    category: toiletries
    shape: |
      lathe #fcfcfc 0 0 0 2.1 0 5.6 0 5.6 10 2.1 10
      lathe #96703f 0 0 0 2.1 10.05 1.8 10.05 1.8 0
      box #f2f2f2 3.6 -5.5 5 7.4 0.2 9.8
  toothbrush:
    category: toiletries
    shape: |
      tube #17a2d8 -9 0 0.7 0.7 -4.6 0 0.7 0.45 0 0 0.9 0.9 9 0 0.9 0.8
      box white -7.6 0 2 3.8 1.4 1.8
      box #51cf66 -7.6 0 2.05 1.1 1.45 1.8
      ball white 2.6 0 1.5 4 1.2 0.8
  toothpaste:
    category: toiletries
    behavior: tube_of_toothpaste
    shape: |
      ball #fafafa -1.4 0 1.7 15 4.4 3.4
      flat #fafafa 1.2 2.2 -4 -2 9 -2.8 9 2.8 -4 2
      box #1f6fd1 8.6 0 1.7 1 5.7 1.1
      ball #e02424 0 0 2.7 9 2.2 1.4
      ball #1f6fd1 0 -1.2 2.3 9 1.4 1.4
      rod #e02424 -8.2 0 1.7 -10.8 0 1.7 1.4 1.15

  # Odds and ends, of no category: the distractors.
  alarm_clock:
    traits: [odd]
    shape: |
      cyl #d62828 0 0 6.4 10.4 10.4 4 90 0 0
      cyl white 0 0 6.4 8.8 8.8 4.2 90 0 0
      box #111111 0 -2.15 7.9 0.5 0.2 3.4
      box #111111 1.1 -2.15 6.4 2.6 0.2 0.55
      ball gold 3.3 0 11.8 4.2 4 2.6 0 32 0 mirror
      rod silver 2.8 0 2.4 4.2 0 0 0.45 mirror
  candle:
    behavior: pillar_candle
    traits: [odd]
    shape: |
      lathe #c9a227 0 0 0 0 0 5 0 5.4 1 1.6 1 2.6 2.4 0 2.4
      cyl #fbf3dc 0 0 7.4 4.2 4.2 10
      lathe #ffa31a 0 0 12.6 0 0 0.9 1 0.6 2.2 0 3.8 glow
  key:
    traits: [odd]
    shape: |
      ring #d9ad26 4.4 0 0.6 2.4 0.65
      box #d9ad26 -2.6 0 0.6 9.6 1.2 1
      box #d9ad26 -6.7 -1.5 0.6 1.2 2.2 1 repeat=2,2.2,0,0
  sunglasses:
    traits: [odd]
    shape: |
      ball #101216 3.5 -4 2.4 6.2 0.8 4.6 mirror
      box #d62828 0 -4 4.3 14 0.7 0.8
      tube #d62828 6.8 -4 4.2 0.35 6.6 4.6 3.4 0.35 6.3 6.6 0.4 0.35 mirror
  trophy:
    traits: [odd]
    shape: |
      box #3b2a1a 0 0 1.3 7 7 2.6
      lathe gold 0 0 2.6 0 0 2.6 0 0.8 1.4 0.8 4.4 3.4 7 4.4 13 4 13 3 8 0 7.4
      ring gold 5 0 12.4 2.1 0.4 90 0 0 mirror
  umbrella:
    traits: [odd]
    shape: |
      flat #7b2fbf 0 1.6 -9 0 -8 -4.6 -5 -8 -0.6 -9.6 -2 -7 -0.6 -4.8 -2 -2.4 -0.6 0 -2 2.4 -0.6 4.8 -2 7 -0.6 9.6 -5 8 -8 4.6
      tube #f7c015 -9 0 1.6 0.25 -6 4 1.6 0.25 -0.6 4.8 1.6 0.25
      tube #f7c015 -9 0 1.6 0.25 -6 -4 1.6 0.25 -0.6 -4.8 1.6 0.25
      tube #333333 -11 0 1.4 0.3 8.6 0 1 0.45 10.6 -1 1 0.7 10.6 -3 1 0.7 8.4 -3.8 1 0.7

  # Props of the action and sequence levels.
  cup:
    behavior: soda_cup
    traits: [vessel, in]
    shape: |
      lathe #dff1f766 0 0 0 0 0 3.4 0 4.8 11.4 4.5 11.4 3.2 0.5 0 0.5
      ring #e8483c 0 0 11.4 4.65 0.3
      ring #e8483c 5.6 0 6.4 2.2 0.45 90 0 0
      cyl #e8483c 0 0 0.28 7 7 0.56
      inside 0 0 3.1 0.6 4.35 10.8
  glass:
    behavior: water_glass
    traits: [vessel, in, cookable]
    shape: |
      lathe #cfe6f066 0 0 0 0 0 3.9 0 4.3 12.4 4 12.4 3.7 1 0 1
      ring #b5d3e0 0 0 12.4 4.15 0.2
      cyl #b5d3e0 0 0 0.45 7.8 7.8 0.9
      inside 0 0 3.6 1 3.9 11.6
  teacup:
    traits: [vessel, in]
    shape: |
      lathe #fafafa 0 0 0 0 0 4 0 7.6 1 7.4 1.2 3 0.7 5 3 6 7 5.7 7 4.7 3.4 0 2.4
      ring #2e9e83 0 0 7 5.85 0.25
      ring #2e9e83 6.6 0 4.6 1.7 0.4 90 0 0
      inside 0 0 4.7 3.6 5.55 6.8
  wine_glass:
    behavior: wineglass
    traits: [vessel]
    shape: |
      lathe #b5d3e0 0 0 0 0 0 3.6 0 0.5 0.7 0.45 7 0 7
      lathe #cfe6f066 0 0 7 0 0 2.8 1.2 4.2 4 3.6 9.4 3.4 9.4 4 4 2.6 1.4 0 0.4
      ring #b5d3e0 0 0 16.4 3.5 0.16
      inside 0 0 2.8 8.6 3.7 13.4
  pot:
    behavior: saucepot
    traits: [vessel, cookware, in]
    shape: |
      lathe #9aa1a9 0 0 0 0 0 7.4 0 7.6 8.6 7.2 8.6 7 0.6 0 0.6
      box #222222 9 0 7 3.2 4.6 0.9 mirror
      inside 0 0 6.9 4 7.1 8.2
  pitcher:
    traits: [vessel, supply]
    holds: juice
    shape: |
      lathe #cfe6f066 0 0 0 0 0 5 0 5.8 5 5.2 12 6 16 5.7 16 4.9 12 5.5 5 4.8 0.6 0 0.6
      ring #b5d3e0 0 0 16 5.85 0.25
      rod #b5d3e0 -5.2 0 14.4 -7.6 0 16 1.3 0.5
      tube #b5d3e0 5.4 0 14 0.7 9 0 13 0.7 9 0 7 0.7 5.7 0 4.6 0.7
      inside 0 0 4.8 0.7 4.9 13
  cereal_box:
    behavior: box_of_cereal
    traits: [supply]
    holds: cereal
    shape: |
      box #f7c015 0 0 10 14 5.4 20
      box #d62828 0 0 16.4 14.1 5.5 3.8
      ball white 0 0 6.4 10.6 6 7
      ring #b8701c -2.6 -2.8 10 1 0.5 90 0 0 repeat=3,2.6,0,0
      ring #b8701c -1.3 -2.8 12 1 0.5 90 0 0 repeat=2,2.6,0,0
  rice_bag:
    behavior: bag_of_rice
    traits: [supply]
    holds: rice
    shape: |
      lathe #d8c39a 0 0 0 0 0 5 0 6 3 5.6 10 4 13 5.2 15.4 4.6 15.4 0 14
      ball #ebe3cc 0 0 14.8 9 9 3
      ball white 2.6 0 16 1.5 0.6 0.6 0 0 30 around=9
      ball white 1 0 16.3 1.4 0.6 0.6 0 0 70 around=4
      ring #8a5a2b 0 0 13 4.1 0.4
      ball #2f9e44 0 -5.3 6.6 6 1.6 6 around=3
      ball white 0 -6 6.6 1.4 0.6 3.8 0 25 0 around=3
  honey_jar:
    traits: [supply]
    holds: honey
    shape: |
      lathe #e69a0b 0 0 0 0 0 3.4 0 4.6 1.6 4.2 3 4.9 4.4 4.3 5.8 4.6 7.2 3.2 9 3.4 10 0 9.6
      ball #fff3bf 0 -4.4 4.6 5 1.2 4.4 around=3
      ball #ffd43b 0 -4.9 4.4 3 0.7 1.8 around=3
      box #33260a -0.5 -5.1 4.4 0.4 0.5 1.6 repeat=2,1,0,0 around=3
      ball white 0 -4.8 5.7 1.6 0.5 1.2 around=3
      rod #c28a45 0 0 9 2 0 14 0.4
      ball #c28a45 2 0 14 1.6 1.6 1.6
  cocoa_tin:
    behavior: cocoa_powder_jar
    traits: [supply]
    holds: cocoa
    shape: |
      lathe #54301b 0 0 0 0 0 4.4 0 4.4 11 0 10.6
      cyl #f0d9a8 0 0 5.4 8.9 8.9 5
      ring gold 0 0 11 4.3 0.35
      box #54301b -1.3 -4.3 4.6 1.1 0.6 1.4 repeat=3,1.3,0,0 around=3
      box #54301b -1.3 -4.3 6.2 1.1 0.6 1.4 repeat=3,1.3,0,0 around=3
  ice_cube:
    shape: |
      box #bfe6fb 0 0 2 4.2 4.2 4
      box #f0faff -0.6 0.5 4 2 1.6 0.1
  sugar_cube:
    shape: |
      box #fffdf7 0 0 1.5 3 3 3
  lemon_slice:
    behavior: sliced_lemon
    shape: |
      cyl #f5d312 0 0 0.5 7 7 1
      cyl #fffbe0 0 0 0.55 6.1 6.1 1.05
      flat #fbe55c 1 1.15 0.35 0 2.6 -0.9 2.8 0 2.6 0.9 around=8
  tea_bag:
    traits: [steeps]
    shape: |
      flat #efe4c8 0 1.2 -3 -2.4 1.6 -2.4 3 -1 3 1 1.6 2.4 -3 2.4
      ball #6b4a26 -0.8 0 1 3.6 3.6 0.8
      tube white 3 0 1 0.13 4.6 1.4 1.6 0.13 6 0.4 1.2 0.13
      box #d62828 7 0.4 1.1 2.4 2.4 0.3
  egg_carton:
    behavior: carton_of_eggs
    shape: |
      box #b9ad96 0 0 1.7 16.4 11 3.4
      box #b9ad96 0 6.4 7 16.4 1.2 8.6 -12 0 0
      ball #fbf1e0 -5.2 -2.6 4.2 4.4 4.4 5.8 repeat=3,5.2,0,0
      ball #e8be8f -5.2 2.6 4.2 4.4 4.4 5.8 repeat=3,5.2,0,0
  book:
    behavior: hardback
    shape: |
      box #9c1f2e 0 0 0.2 13.6 18.6 0.4 repeat=2,0,0,3.4
      box #9c1f2e -6.6 0 1.9 0.6 18.6 3.6
      box #f7f1dc 0.1 0 1.9 12.8 17.8 3
      box gold 0.3 4 3.8 8.4 2.2 0.1
      box gold 0.3 0.8 3.8 5.6 0.7 0.1
  cushion:
    behavior: pillow
    shape: |
      ball #ee8a2f 0 0 3.2 18 18 6.4
      flat #ee8a2f 2.4 4 -8.4 -8.4 0 -7.6 8.4 -8.4 7.6 0 8.4 8.4 0 7.6 -8.4 8.4 -7.6 0
      ball #8c3d0a 0 0 6.3 1.8 1.8 0.7
      ball #fff3bf 8.3 8.3 3.2 1.8 1.8 1.8 around=4
  vase:
    shape: |
      lathe #2456b3 0 0 0 0 0 2.6 0 4.4 4 3.6 8 1.6 11 2.4 13 1.9 13 0 11
      ring white 0 0 4.4 4.3 0.3
      rod #2f8a3a 0 0 11 3 0 18.4 0.22 around=3
      ball #ee3f6b 3.1 0 19 3.6 3.6 2.6 around=3
      ball #ffe14d 3.1 0 20.1 1.3 1.3 0.8 around=3
  carrot:
    traits: [cuttable]
    flesh: "#ffa347"
    shape: |
      tube #f0720f -9 0 1.2 0.3 -2 0 1.6 1.4 4.6 0 2 2
      rod #2f9e44 6 0 2 10.6 -2.4 2.4 0.3 0.8
      rod #2f9e44 6 0 2 11.4 0 3 0.3 0.8
      rod #2f9e44 6 0 2 10.6 2.4 2.4 0.3 0.8
  cucumber:
    traits: [cuttable]
    flesh: "#d8efb0"
    shape: |
      tube #26702e -7.4 0.7 2.1 1.8 -3 -0.3 2.1 2.1 3 -0.3 2.1 2.1 7.4 0.7 2.1 1.8
      ball #7cb85a 0 -0.2 3.9 12 0.7 0.7
      ball #7cb85a 0 -1.8 3.2 11 0.7 0.7
      ball #c9d96b 9.2 1 2.1 1 1 1
  tomato:
    behavior: beefsteak_tomato
    traits: [cuttable]
    flesh: "#ff8570"
    shape: |
      ball #ea3318 0 0 3.4 8.8 8.8 6.8
      rod #2f8a3a 0 0 6.9 3 0 6.1 0.55 0.1 around=5
      rod #2f8a3a 0 0 6.6 0.2 0 8.2 0.3
  steak:
    traits: [cookable]
    shape: |
      flat #c7303c 0 2 -5.6 -1 -4 -3.2 1 -3.4 5 -2.4 5.8 0.6 3.6 3.2 0 2 -4 2.6 cooks
      tube #f7e8d5 -5.6 -1 1.1 0.7 -4 -3.2 1.1 0.8 1 -3.4 1.1 0.8 5 -2.4 1.1 0.7
      tube #f7e8d5 1.6 -2.6 2 0.3 1.4 0 2 0.35 3 1.8 2 0.25
  egg:
    behavior: raw_egg
    traits: [cookable]
    shape: |
      ball #f1f3ea 0 0 0.4 10.4 7.6 0.9
      ball #f1f3ea 1.6 1 0.4 7 6.6 0.9
      ball #ffb300 0 0 0.9 5.2 5.2 2.4 cooks
  toast:
    behavior: bread_slice
    traits: [cookable]
    shape: |
      flat #a8702e 0 1.4 -4.6 -5 4.6 -5 4.6 2 5.6 3.4 4.4 5.2 0 5.8 -4.4 5.2 -5.6 3.4 -4.6 2
      flat #f9efd2 0.2 1.5 -4 -4.4 4 -4.4 4 2.2 4.8 3.4 4 4.6 0 5.1 -4 4.6 -4.8 3.4 -4 2.2 cooks
  potato:
    traits: [cookable]
    shape: |
      ball #c79f62 0 0 2.7 10 6.6 5.4 cooks
      ball #c79f62 1.8 0.5 2.7 6 6.2 5.2 cooks
      ball #6e4f24 -2 -1 5 0.8 0.7 0.4 repeat=2,3.6,1.4,0.2
      ball #6e4f24 0.4 -2.8 4 0.8 0.6 0.6
  sausage:
    behavior: bratwurst
    traits: [cookable]
    shape: |
      tube #dc8a7c -5 1 1.5 1.4 -2 -0.3 1.5 1.5 2 -0.3 1.5 1.5 5 1 1.5 1.4 cooks
      rod #a5584a 6 1.5 1.5 7.2 2.1 1.5 0.2 0.6 mirror
  knife:
    behavior: carving_knife
    traits: [blade]
    shape: |
      flat #c9cfd6 0.5 0.8 -12 1.5 -9 -1.2 -4 -2.2 2.4 -2.2 2.4 1.6
      box #222222 6.8 0.6 0.8 9 2 1.6
      cyl silver 4.6 0.6 0.85 0.6 0.6 1.7 repeat=3,2.2,0,0
  chopping_board:
    traits: [board, on]
    shape: |
      box #d6a866 -1.4 0 0.7 17.6 14 1.4
      ring #d6a866 9 0 0.7 1.8 0.7
      box #b98a4a -1.4 -4.4 1.4 17.4 0.3 0.04 repeat=3,0,4.4,0
      inside -1.4 0 6 1.4 6 1.4
  sponge:
    traits: [wiper]
    shape: |
      box #f9d923 0 0 1.4 10.4 6.8 2.8
      box #1f7a3d 0 0 3.3 10.4 6.8 1
      ball #c9a70e -3.2 -3.4 1.6 1 0.2 0.9 repeat=3,3.1,0,-0.3
  lid:
    traits: [cover]
    shape: |
      lathe #aab0b6 0 0 0 0 0 7.8 0 7.8 0.4 5 1.6 0 2.2
      lathe #222222 0 0 2 0 0 0.7 0 0.7 1 1.7 1.6 1.5 2.4 0 2.5
  foil:
    behavior: aluminum_foil
    traits: [cover]
    shape: |
      cyl #dfe3e8 0 0 0.25 17 17 0.5
      box #f7f9fb 4 0 0.5 6 3.4 0.3 12 4 25 around=5
      box #a3abb5 6.6 2 0.45 3.4 4 0.4 -10 10 10 around=9
  towel:
    behavior: dishtowel
    traits: [cover]
    shape: |
      box #f7f7f2 0 0 0.5 16.6 16.6 1
      box #d62828 -6 0 0.52 1.4 16.7 1.05 repeat=4,4,0,0
      box #e86a6a 0 -6 0.51 16.7 1.4 1.03 repeat=4,0,4,0
  remote:
    behavior: handset
    traits: [remote]
    shape: |
      box #24262a 0 0 0.9 17 4.8 1.8
      cyl #e02424 -7 1.2 1.9 1.3 1.3 0.4
      ring #c4c8cd -3.4 0 1.8 1.3 0.4
      box #dddddd 0.4 -1.4 1.9 1.1 0.9 0.3 repeat=4,2,0,0
      box #dddddd 0.4 0 1.9 1.1 0.9 0.3 repeat=4,2,0,0
      box #dddddd 0.4 1.4 1.9 1.1 0.9 0.3 repeat=4,2,0,0
