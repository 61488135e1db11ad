# Kinds of object. docs/catalogue.md explains the traits.
#   category: the option-level category that it belongs to, if any
#   behavior: its BEHAVIOR category, where that has another name
#   holds:    what a supply is full of
objects:
  apple: {category: fruit, traits: [cuttable]}
  banana: {category: fruit, traits: [cuttable]}
  orange: {category: fruit, traits: [cuttable]}
  pear: {category: fruit, traits: [cuttable]}
  strawberry: {category: fruit, traits: [cuttable]}
  pineapple: {category: fruit, traits: [cuttable]}

  baguette: {category: food, traits: [cuttable]}
  cheese: {category: food, behavior: swiss_cheese, traits: [cuttable]}
  donut: {category: food}
  hamburger: {category: food}
  pizza: {category: food, traits: [cuttable]}
  sandwich: {category: food, behavior: club_sandwich, traits: [cuttable]}

  beer_bottle: {category: drinks}
  juice_carton: {category: drinks, behavior: orange_juice_carton, traits: [supply], holds: juice}
  milk_carton: {category: drinks, traits: [supply], holds: milk}
  soda_can: {category: drinks, behavior: can_of_soda}
  water_bottle: {category: drinks}
  wine_bottle: {category: drinks, traits: [supply], holds: wine}

  bowl: {category: kitchenware, traits: [vessel, in]}
  mug: {category: kitchenware, traits: [vessel, in]}
  pan: {category: kitchenware, behavior: frying_pan, traits: [cookware, in, on]}
  plate: {category: kitchenware, traits: [vessel, on]}
  spatula: {category: kitchenware}
  teapot: {category: kitchenware, traits: [vessel, in]}

  drill: {category: tools, behavior: power_drill}
  hammer: {category: tools}
  paintbrush: {category: tools}
  saw: {category: tools, behavior: ripsaw}
  screwdriver: {category: tools}
  wrench: {category: tools, behavior: open_end_wrench}

  ball: {category: toys, behavior: soccer_ball}
  dice: {category: toys, behavior: toy_dice}
  doll: {category: toys}
  teddy_bear: {category: toys}
  toy_car: {category: toys}
  toy_train: {category: toys}

  cap: {category: clothes, behavior: baseball_cap}
  dress: {category: clothes}
  jeans: {category: clothes}
  necktie: {category: clothes}
  sock: {category: clothes}
  tshirt: {category: clothes, behavior: t_shirt}

  notebook: {category: stationery}
  pen: {category: stationery}
  pencil: {category: stationery}
  ruler: {category: stationery}
  scissors: {category: stationery, behavior: shears}
  stapler: {category: stationery}

  camera: {category: electronics, behavior: digital_camera}
  gamepad: {category: electronics, behavior: gaming_controller}
  headphones: {category: electronics, behavior: headset}
  keyboard: {category: electronics}
  laptop: {category: electronics}
  phone: {category: electronics, behavior: cell_phone}

  comb: {category: toiletries}
  hair_dryer: {category: toiletries}
  soap_dispenser: {category: toiletries}
  toilet_paper: {category: toiletries}
  toothbrush: {category: toiletries}
  toothpaste: {category: toiletries, behavior: tube_of_toothpaste}

  # Odds and ends, of no category: the distractors.
  alarm_clock: {traits: [odd]}
  candle: {behavior: pillar_candle, traits: [odd]}
  key: {traits: [odd]}
  sunglasses: {traits: [odd]}
  trophy: {traits: [odd]}
  umbrella: {traits: [odd]}

  # Props of the action and sequence levels.
  cup: {behavior: soda_cup, traits: [vessel, in]}
  glass: {behavior: water_glass, traits: [vessel, in, cookable]}
  teacup: {traits: [vessel, in]}
  wine_glass: {behavior: wineglass, traits: [vessel]}
  pot: {behavior: saucepot, traits: [vessel, cookware, in]}
  pitcher: {traits: [vessel, supply], holds: juice}
  cereal_box: {behavior: box_of_cereal, traits: [supply], holds: cereal}
  rice_bag: {behavior: bag_of_rice, traits: [supply], holds: rice}
  honey_jar: {traits: [supply], holds: honey}
  cocoa_tin: {behavior: cocoa_powder_jar, traits: [supply], holds: cocoa}
  ice_cube: {}
  sugar_cube: {}
  lemon_slice: {behavior: sliced_lemon}
  tea_bag: {traits: [steeps]}
  egg_carton: {behavior: carton_of_eggs}
  book: {behavior: hardback}
  cushion: {behavior: pillow}
  vase: {}
  carrot: {traits: [cuttable]}
  cucumber: {traits: [cuttable]}
  tomato: {behavior: beefsteak_tomato, traits: [cuttable]}
  steak: {traits: [cookable]}
  egg: {behavior: raw_egg, traits: [cookable]}
  toast: {behavior: bread_slice, traits: [cookable]}
  potato: {traits: [cookable]}
  sausage: {behavior: bratwurst, traits: [cookable]}
  knife: {behavior: carving_knife, traits: [blade]}
  chopping_board: {traits: [board, on]}
  sponge: {traits: [wiper]}
  lid: {traits: [cover]}
  foil: {behavior: aluminum_foil, traits: [cover]}
  towel: {behavior: dishtowel, traits: [cover]}
  remote: {behavior: handset, traits: [remote]}
