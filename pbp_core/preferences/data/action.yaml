# Action level: how one sub-task is done. docs/guides/catalogue.md explains the format.
topics:
  cup of water:
    level: action
    family: contain
    subjects: [cup]
    requests: [put some water in the cup, run me a cup of water, fill the cup at the tap]
    preferences:
      quarter cup of water: {do: fill, amount: quarter}
      half cup of water: {do: fill, amount: half}
      full cup of water: {do: fill, amount: full}
  bowl of cereal:
    level: action
    family: contain
    subjects: [bowl]
    requests: [pour me some cereal, put some cereal in the bowl, get a bowl of cereal ready]
    preferences:
      quarter bowl of cereal: {do: pour, source: cereal_box, amount: quarter}
      half bowl of cereal: {do: pour, source: cereal_box, amount: half}
      full bowl of cereal: {do: pour, source: cereal_box, amount: full}
  plate of rice:
    level: action
    family: contain
    subjects: [plate]
    requests: [dish up some rice, put some rice on the plate, get a plate of rice ready]
    preferences:
      quarter plate of rice: {do: pour, source: rice_bag, amount: quarter}
      half plate of rice: {do: pour, source: rice_bag, amount: half}
      full plate of rice: {do: pour, source: rice_bag, amount: full}

  tea:
    level: action
    family: prepare
    subjects: [teacup]
    start: {contents: tea, level: half}
    requests: [finish making my tea, get my tea ready, fix my tea the way I like it]
    preferences:
      iced tea: {do: add, object: ice_cube}
      tea with honey: {do: pour, source: honey_jar}
      tea with lemon: {do: add, object: lemon_slice}
      tea with milk: {do: pour, source: milk_carton}
  coffee:
    level: action
    family: prepare
    subjects: [mug]
    start: {contents: coffee, level: half}
    requests: [finish making my coffee, get my coffee ready, fix my coffee the way I like it]
    preferences:
      iced coffee: {do: add, object: ice_cube}
      coffee with half sugar: {do: add, object: sugar_cube, count: 1}
      coffee with full sugar: {do: add, object: sugar_cube, count: 2}
      coffee with milk: {do: pour, source: milk_carton}
  milk:
    level: action
    family: prepare
    subjects: [glass]
    start: {contents: milk, level: half}
    requests: [get my milk ready, prepare my glass of milk, fix my milk the way I like it]
    preferences:
      warm milk: {do: cook, until: warm, using: microwave}
      iced milk: {do: add, object: ice_cube}
      milk with honey: {do: pour, source: honey_jar}
      milk with cocoa: {do: pour, source: cocoa_tin}
  pot of tea:
    level: action
    family: prepare
    subjects: [teapot]
    start: {contents: water, level: full}
    requests: [brew a pot of tea, make tea in the teapot, steep some tea]
    preferences:
      weak pot of tea: {do: steep, brew: weak}
      strong pot of tea: {do: steep, brew: strong}

  eggs in the fridge:
    level: action
    family: rearrange
    subjects: [egg_carton]
    requests: [put the eggs in the fridge, keep the eggs cool, refrigerate the eggs]
    preferences:
      eggs at top of fridge: {do: put, place: in fridge, spot: top}
      eggs at middle of fridge: {do: put, place: in fridge, spot: middle}
      eggs at bottom of fridge: {do: put, place: in fridge, spot: bottom}
  book on the shelf:
    level: action
    family: rearrange
    subjects: [book]
    requests: [shelve the book, put my book back on the shelf, find the book a place on the shelf]
    preferences:
      book on top shelf: {do: put, place: on shelf, spot: top}
      book on middle shelf: {do: put, place: on shelf, spot: middle}
      book on bottom shelf: {do: put, place: on shelf, spot: bottom}
  vase on the table:
    level: action
    family: rearrange
    subjects: [vase]
    requests: [put the vase on the table, set the vase out on the table, decorate the table with the vase]
    preferences:
      vase at centre of table: {do: put, place: on table, spot: centre}
      vase at edge of table: {do: put, place: on table, spot: edge}
      vase at corner of table: {do: put, place: on table, spot: corner}

  washing fruit:
    level: action
    family: wash
    subjects: [apple, pear, orange, strawberry]
    requests: ["wash the {}", "get the {} clean", "give the {} a wash"]
    start: {dirt: dirty}
    preferences:
      rinse fruit: {do: wash, manner: quickly}
      wash fruit carefully: {do: wash, manner: carefully}
      wash fruit in bowl: {do: wash, within: bowl}
      wash fruit in sink: {do: wash, within: sink}
  washing vegetables:
    level: action
    family: wash
    subjects: [carrot, cucumber, tomato, potato]
    requests: ["wash the {}", "get the {} clean", "give the {} a wash"]
    start: {dirt: dirty}
    preferences:
      rinse vegetables: {do: wash, manner: quickly}
      wash vegetables carefully: {do: wash, manner: carefully}
      wash vegetables in bowl: {do: wash, within: bowl}
      wash vegetables in sink: {do: wash, within: sink}
  washing dishes:
    level: action
    family: wash
    subjects: [plate, mug, teacup, spatula]
    requests: ["wash the {}", "get the {} clean", "give the {} a wash"]
    start: {dirt: dirty}
    preferences:
      rinse dishes: {do: wash, manner: quickly}
      wash dishes carefully: {do: wash, manner: carefully}
      wash dishes in sink: {do: wash, within: sink}

  steak:
    level: action
    family: cook
    subjects: [steak]
    requests: [fry the steak, cook my steak, get the steak ready to eat]
    preferences:
      rare steak: {do: cook, until: rare, using: stove}
      medium steak: {do: cook, until: medium, using: stove}
      well done steak: {do: cook, until: well done, using: stove}
  egg:
    level: action
    family: cook
    subjects: [egg]
    requests: [fry the egg, cook my egg, get the egg ready to eat]
    preferences:
      runny egg: {do: cook, until: runny, using: stove}
      firm egg: {do: cook, until: firm, using: stove}
  toast:
    level: action
    family: cook
    subjects: [toast]
    requests: [brown the toast in the oven, make my toast in the oven, use the oven for my toast]
    preferences:
      light toast: {do: cook, until: light, using: oven}
      golden toast: {do: cook, until: golden, using: oven}
      dark toast: {do: cook, until: dark, using: oven}
  potato:
    level: action
    family: cook
    subjects: [potato]
    requests: [cook my potato, get the potato ready to eat, heat the potato through]
    preferences:
      cook potato in microwave: {do: cook, using: microwave}
      cook potato in oven: {do: cook, using: oven}
      cook potato on stove: {do: cook, using: stove}

  cutting fruit:
    level: action
    family: cut
    subjects: [apple, pear, orange]
    requests: ["cut up the {}", "cut the {} for me", "take a knife to the {}"]
    preferences:
      cut fruit into halves: {do: cut, into: halves}
      cut fruit into quarters: {do: cut, into: quarters}
      cut fruit into slices: {do: cut, into: slices}
      cut fruit into cubes: {do: cut, into: cubes}
  cutting vegetables:
    level: action
    family: cut
    subjects: [carrot, cucumber, tomato]
    requests: ["cut up the {}", "cut the {} for me", "take a knife to the {}"]
    preferences:
      cut vegetables into halves: {do: cut, into: halves}
      cut vegetables into slices: {do: cut, into: slices}
      cut vegetables into cubes: {do: cut, into: cubes}
  cutting sandwiches:
    level: action
    family: cut
    subjects: [sandwich]
    requests: ["cut up the {}", "cut the {} for me", "take a knife to the {}"]
    preferences:
      cut sandwich into halves: {do: cut, into: halves}
      cut sandwich into quarters: {do: cut, into: quarters}

  leftovers:
    level: action
    family: cover
    subjects: [pot]
    start: {contents: soup, level: half}
    requests: [cover the leftovers, put something over the soup, keep the soup covered]
    preferences:
      cover leftovers with lid: {do: cover, using: lid}
      cover leftovers with foil: {do: cover, using: foil}
      cover leftovers with towel: {do: cover, using: towel}

  relaxing:
    level: action
    family: surroundings
    requests: [help me relax, set the room up for a quiet evening, make it easy to unwind in here]
    preferences:
      light off to relax: {do: switch, device: light_switch, to: off}
      lamp on to relax: {do: switch, device: lamp, to: on}
      tv on to relax: {do: switch, device: tv, to: on}
  summer air:
    level: action
    family: surroundings
    requests: [let some summer air in, open a window against the summer heat, air the place on this summer day]
    preferences:
      open bedroom window in summer: {do: window, room: bedroom, to: open}
      open kitchen window in summer: {do: window, room: kitchen, to: open}
      open living room window in summer: {do: window, room: living_room, to: open}
  winter draught:
    level: action
    family: surroundings
    requests: [shut a window against the winter cold, cut down the winter draught, let less winter air in]
    preferences:
      close bedroom window in winter: {do: window, room: bedroom, to: closed}
      close kitchen window in winter: {do: window, room: kitchen, to: closed}
      close living room window in winter: {do: window, room: living_room, to: closed}
