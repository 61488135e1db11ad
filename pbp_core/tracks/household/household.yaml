# The household track: which habits people have, and how they ask for things. docs/tracks/household.md explains the track.

# Homes with a kitchen. Requests of `test` are made in the first, which `train` never shows.
test_homes: [Ihlen_1_int, Rs_int, Wainscott_0_int, house_single_floor]
train_homes: [Beechwood_0_int, Benevolence_1_int, Merom_1_int, Pomaria_1_int, house_double_floor_lower]

# Where a topic's things may be, the likeliest room first.
areas:
  kitchen: [kitchen, dining_room, living_room]
  living: [living_room, bedroom, office, dining_room, utility_room, storage_room]
  windows: [living_room, bedroom, kitchen, dining_room]

# How many recordings of a history show a habit of each kind: the least and the most.
showings: {plain: [2, 9], occasion: [4, 7], exception: [3, 5], change: [7, 9], slip: [4, 9]}

# The kinds of a request's wishes. Requests take these mixes in turn, so every kind is equally common.
# A mix is either all plain, or defeats both counting and any rule that knows about only one kind.
mixes:
  - {kinds: [occasion, change, slip, plain], chain: true}
  - {kinds: [exception, analogy, change]}
  - {kinds: [plain, plain]}
  - {kinds: [occasion, analogy, slip], chain: true}
  - {kinds: [exception, change, slip]}
  - {kinds: [occasion, exception, slip]}
  - {kinds: [analogy, change, slip, plain], chain: true}
  - {kinds: [exception, analogy, change]}
  - {kinds: [occasion, exception]}
  - {kinds: [occasion, analogy], chain: true}
  - {kinds: [exception, analogy, change, slip]}
  - {kinds: [occasion, change, slip, plain]}
  - {kinds: [plain, plain], chain: true}
  - {kinds: [occasion, exception, slip]}
  - {kinds: [exception, analogy, change]}
  - {kinds: [occasion, analogy, slip], chain: true}
  - {kinds: [exception, change, slip, plain]}
  - {kinds: [occasion, analogy]}
  - {kinds: [analogy, change, slip], chain: true}
  - {kinds: [occasion, exception, plain]}
  - {kinds: [exception, analogy, change]}
  - {kinds: [occasion, analogy, plain], chain: true}
  - {kinds: [occasion, exception, slip]}
  - {kinds: [plain, plain]}
  - {kinds: [occasion, change, slip], chain: true}
  - {kinds: [exception, analogy, change]}
  - {kinds: [analogy, change, slip, plain]}
  - {kinds: [occasion, analogy, plain], chain: true}
  - {kinds: [occasion, exception]}
  - {kinds: [exception, change, slip, plain]}

# Topics that the 290 preferences lack, in the format of action.yaml.
own_topics:
  choosing fruit:
    level: action
    family: choose
    requests: [put a piece of fruit on the board for me, get some fruit out onto the chopping board]
    preferences:
      take an apple: {do: choose, object: apple}
      take a pear: {do: choose, object: pear}
      take an orange: {do: choose, object: orange}
  choosing vegetables:
    level: action
    family: choose
    requests: [put a vegetable on the board for me, get a vegetable out onto the chopping board]
    preferences:
      take a carrot: {do: choose, object: carrot}
      take a cucumber: {do: choose, object: cucumber}
      take a tomato: {do: choose, object: tomato}
  serving fruit:
    level: action
    family: serve
    subjects: [apple, pear, orange]
    requests: ["serve the {}", "dish up the {}"]
    preferences:
      serve fruit in bowl: {do: serve, place: in bowl}
      serve fruit on plate: {do: serve, place: on plate}
  serving vegetables:
    level: action
    family: serve
    subjects: [carrot, cucumber, tomato]
    requests: ["serve the {}", "dish up the {}"]
    preferences:
      serve vegetables in bowl: {do: serve, place: in bowl}
      serve vegetables on plate: {do: serve, place: on plate}
  cutting cheese:
    level: action
    family: cut
    subjects: [cheese]
    requests: [cut up the cheese, cut some cheese for me, take a knife to the cheese]
    preferences:
      cut cheese into halves: {do: cut, into: halves}
      cut cheese into slices: {do: cut, into: slices}
      cut cheese into cubes: {do: cut, into: cubes}
  towel on the shelf:
    level: action
    family: rearrange
    subjects: [towel]
    requests: [put the clean towel on the shelf, shelve the towel, find the towel a place on the shelf]
    preferences:
      towel on top shelf: {do: put, place: on shelf, spot: top}
      towel on middle shelf: {do: put, place: on shelf, spot: middle}
      towel on bottom shelf: {do: put, place: on shelf, spot: bottom}

# Every two or three of these are a topic of the sequence level. None shows a way of doing another topic.
chores:
  cook: {subjects: [sausage], counts: [1], requests: [cook and plate the sausage, get the sausage cooked and plated]}
  clean: {subjects: [table, countertop, desk, coffee_table], counts: [2], requests: [wipe the dirty surfaces, sponge the dirty surfaces]}
  pour: {subjects: [glass], counts: [1, 2], requests: [pour the juice, serve the juice]}

# The topics on which people have habits.
#   only:       the preferences that a real person might have, if not all
#   area:       one of `areas`; by default the kitchen
#   when:       what the occasion must be
#   exceptions: the kinds of object that a person might treat differently
#   unseen:     a wording that occurs only in the requests of `test`
habits:
  cup of water: {unseen: get me some tap water}
  bowl of cereal: {when: [morning], unseen: fix me some cereal}
  plate of rice: {unseen: give me a helping of rice}
  tea: {unseen: see to my cup of tea}
  coffee: {unseen: see to my mug of coffee}
  milk: {unseen: see to my glass of milk}
  pot of tea: {unseen: get a pot of tea going}
  eggs in the fridge: {unseen: find the eggs a spot in the fridge}
  book on the shelf: {area: living, unseen: return my book to the shelf}
  towel on the shelf: {area: living, unseen: return the towel to the shelf}
  vase on the table: {unseen: stand the vase on the table}
  choosing fruit: {unseen: leave a piece of fruit ready on the board}
  choosing vegetables: {unseen: leave a vegetable ready on the board}
  washing fruit: {only: [rinse fruit, wash fruit carefully, wash fruit in sink], unseen: "see that the {} is washed"}
  washing vegetables:
    only: [rinse vegetables, wash vegetables carefully, wash vegetables in sink]
    unseen: "see that the {} is washed"
  washing dishes: {unseen: "see that the {} is washed"}
  cutting fruit: {unseen: "get the {} cut up"}
  cutting vegetables: {unseen: "get the {} cut up"}
  cutting cheese: {unseen: get the cheese cut up}
  cutting sandwiches: {unseen: get the sandwich cut up}
  serving fruit: {unseen: "set the {} out for eating"}
  serving vegetables: {unseen: "set the {} out for eating"}
  steak: {when: [evening], unseen: do me a steak}
  egg: {unseen: do me a fried egg}
  toast: {unseen: do me some toast in the oven}
  potato: {unseen: do me a hot potato}
  leftovers: {unseen: see that the soup is covered}
  relaxing: {area: living, when: [evening], unseen: get the room ready for me to put my feet up}
  summer air: {area: windows, when: [summer], unseen: get a summer breeze going}
  winter draught: {area: windows, when: [winter], unseen: keep some of the winter chill out}
  fruit:
    only: [fruit in fridge, fruit on countertop, fruit on table, fruit in cabinet]
    exceptions: [banana, strawberry]
    unseen: clear the fruit away
  food:
    only: [food in fridge, food on countertop, food on table, food in cabinet]
    exceptions: [baguette, donut]
    unseen: clear the food away
  drinks:
    only: [drinks at top of fridge, drinks at middle of fridge, drinks at bottom of fridge, drinks on countertop, drinks in cabinet]
    exceptions: [wine_bottle, water_bottle]
    unseen: clear the drinks away
  kitchenware:
    only: [kitchenware in sink, kitchenware in dishwasher, kitchenware in cabinet, kitchenware on countertop]
    exceptions: [pan, teapot]
    unseen: clear the kitchenware away
  tools:
    area: living
    only: [tools in cabinet, tools on desk, tools on top shelf, tools on middle shelf, tools on bottom shelf]
    exceptions: [saw, drill]
    unseen: clear the tools away
  toys:
    area: living
    only: [toys on bed, toys on sofa, toys in cabinet, toys on top shelf, toys on bottom shelf]
    exceptions: [teddy_bear, ball]
    unseen: clear the toys away
  clothes:
    area: living
    only: [clothes on bed, clothes in cabinet, clothes on armchair, clothes on top shelf, clothes on middle shelf]
    exceptions: [cap, necktie]
    unseen: clear the clothes away
  stationery:
    area: living
    only: [stationery on desk, stationery on table, stationery in cabinet, stationery on top shelf, stationery on middle shelf]
    exceptions: [scissors, notebook]
    unseen: clear the stationery away
  electronics:
    area: living
    only: [electronics on desk, electronics on coffee table, electronics in cabinet, electronics on top shelf, electronics on middle shelf]
    exceptions: [laptop, phone]
    unseen: clear the electronics away
  clean and cook: {}
  clean and pour: {}
  cook and pour: {}
  clean, cook and pour: {}

# Topics that can be done in the same manner. Each manner names one preference of each topic.
siblings:
  portions:
    small: [quarter cup of water, quarter bowl of cereal, quarter plate of rice]
    medium: [half cup of water, half bowl of cereal, half plate of rice]
    large: [full cup of water, full bowl of cereal, full plate of rice]
  washing:
    quickly: [rinse fruit, rinse vegetables, rinse dishes]
    with care: [wash fruit carefully, wash vegetables carefully, wash dishes carefully]
    in the sink: [wash fruit in sink, wash vegetables in sink, wash dishes in sink]
  cutting:
    halves: [cut fruit into halves, cut vegetables into halves, cut cheese into halves]
    slices: [cut fruit into slices, cut vegetables into slices, cut cheese into slices]
    cubes: [cut fruit into cubes, cut vegetables into cubes, cut cheese into cubes]
  cooking:
    lightly: [rare steak, runny egg, light toast]
    thoroughly: [well done steak, firm egg, dark toast]
  heights:
    high: [eggs at top of fridge, book on top shelf, towel on top shelf]
    middle: [eggs at middle of fridge, book on middle shelf, towel on middle shelf]
    low: [eggs at bottom of fridge, book on bottom shelf, towel on bottom shelf]

# Topics that one request can ask of one object, in this order. An opening asks for the first.
chains:
  - topics: [choosing fruit, washing fruit, cutting fruit, serving fruit]
    openings: [pick a piece of fruit for me, get me a piece of fruit, choose me some fruit]
  - topics: [choosing vegetables, washing vegetables, cutting vegetables, serving vegetables]
    openings: [pick a vegetable for me to snack on, get me a raw vegetable, choose me a vegetable]
# How a chain goes on, by the topic's family.
follow_ups:
  wash: [wash it, get it clean, give it a wash]
  cut: [cut it up, take a knife to it, get it cut]
  serve: [serve it, dish it up, set it out for eating]

chore_lists: ["do the chores ({})", "see to the housework ({})"]
# Frames that occur only in the requests of `test`, beside those of wording.yaml.
unseen_frames: ["Do me a favour and {}.", "It would be a great help if you could {}.", "Be so kind as to {}."]
