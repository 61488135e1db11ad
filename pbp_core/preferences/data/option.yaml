# Option level: where each category of object belongs. docs/guides/catalogue.md explains the format.
topics:
  fruit:
    level: option
    family: fruit
    category: fruit
    avoid: [bathroom]
    requests: [put the fruit away, tidy up the fruit, find a place for the fruit, put the fruit in the usual place]
    preferences:
      fruit in fridge: {do: put, place: in fridge}
      fruit on countertop: {do: put, place: on countertop}
      fruit on table: {do: put, place: on table}
      fruit on coffee table: {do: put, place: on coffee_table}
      fruit on bed: {do: put, place: on bed}
      fruit on desk: {do: put, place: on desk}
      fruit in cabinet: {do: put, place: in cabinet}
      fruit on top shelf: {do: put, place: on shelf, spot: top}
      fruit on middle shelf: {do: put, place: on shelf, spot: middle}
      fruit on bottom shelf: {do: put, place: on shelf, spot: bottom}
      fruit in kitchen: {do: put in room, room: kitchen}
      fruit in living room: {do: put in room, room: living_room}
      fruit next to drinks: {do: put next to, category: drinks}
      fruit next to food: {do: put next to, category: food}
  food:
    level: option
    family: food
    category: food
    avoid: [bathroom]
    requests: [put the food away, tidy up the food, find a place for the food, put the food in the usual place]
    preferences:
      food in fridge: {do: put, place: in fridge}
      food on countertop: {do: put, place: on countertop}
      food on table: {do: put, place: on table}
      food on coffee table: {do: put, place: on coffee_table}
      food on desk: {do: put, place: on desk}
      food in cabinet: {do: put, place: in cabinet}
      food in oven: {do: put, place: in oven}
      food on top shelf: {do: put, place: on shelf, spot: top}
      food on bottom shelf: {do: put, place: on shelf, spot: bottom}
      food in kitchen: {do: put in room, room: kitchen}
      food in dining room: {do: put in room, room: dining_room}
      food next to drinks: {do: put next to, category: drinks}
      food next to kitchenware: {do: put next to, category: kitchenware}
  drinks:
    level: option
    family: drinks
    category: drinks
    avoid: [bathroom]
    requests: [put the drinks away, tidy up the drinks, find a place for the drinks, put the drinks in the usual place]
    preferences:
      drinks at top of fridge: {do: put, place: in fridge, spot: top}
      drinks at middle of fridge: {do: put, place: in fridge, spot: middle}
      drinks at bottom of fridge: {do: put, place: in fridge, spot: bottom}
      drinks on countertop: {do: put, place: on countertop}
      drinks on table: {do: put, place: on table}
      drinks on coffee table: {do: put, place: on coffee_table}
      drinks on desk: {do: put, place: on desk}
      drinks in cabinet: {do: put, place: in cabinet}
      drinks on shelf: {do: put, place: on shelf}
      drinks in kitchen: {do: put in room, room: kitchen}
      drinks in living room: {do: put in room, room: living_room}
      drinks in dining room: {do: put in room, room: dining_room}
      drinks next to food: {do: put next to, category: food}
      drinks next to kitchenware: {do: put next to, category: kitchenware}
  kitchenware:
    level: option
    family: kitchenware
    category: kitchenware
    avoid: [bathroom]
    requests: [put the kitchenware away, tidy up the kitchenware, find a place for the kitchenware, put the kitchenware in the usual place]
    preferences:
      kitchenware in sink: {do: put, place: in sink}
      kitchenware in dishwasher: {do: put, place: in dishwasher}
      kitchenware in cabinet: {do: put, place: in cabinet}
      kitchenware on countertop: {do: put, place: on countertop}
      kitchenware on table: {do: put, place: on table}
      kitchenware in oven: {do: put, place: in oven}
      kitchenware on top shelf: {do: put, place: on shelf, spot: top}
      kitchenware on middle shelf: {do: put, place: on shelf, spot: middle}
      kitchenware on bottom shelf: {do: put, place: on shelf, spot: bottom}
      kitchenware in kitchen: {do: put in room, room: kitchen}
      kitchenware in dining room: {do: put in room, room: dining_room}
      kitchenware next to food: {do: put next to, category: food}
      kitchenware next to drinks: {do: put next to, category: drinks}
  tools:
    level: option
    family: tools
    category: tools
    avoid: [bathroom]
    requests: [put the tools away, tidy up the tools, find a place for the tools, put the tools in the usual place]
    preferences:
      tools in cabinet: {do: put, place: in cabinet}
      tools on coffee table: {do: put, place: on coffee_table}
      tools in locker: {do: put, place: in locker}
      tools on desk: {do: put, place: on desk}
      tools on table: {do: put, place: on table}
      tools on bench: {do: put, place: on bench}
      tools on countertop: {do: put, place: on countertop}
      tools on top shelf: {do: put, place: on shelf, spot: top}
      tools on middle shelf: {do: put, place: on shelf, spot: middle}
      tools on bottom shelf: {do: put, place: on shelf, spot: bottom}
      tools in living room: {do: put in room, room: living_room}
      tools next to electronics: {do: put next to, category: electronics}
      tools next to stationery: {do: put next to, category: stationery}
  toys:
    level: option
    family: toys
    category: toys
    avoid: [bathroom, kitchen]
    requests: [put the toys away, tidy up the toys, find a place for the toys, put the toys in the usual place]
    preferences:
      toys on bed: {do: put, place: on bed}
      toys on sofa: {do: put, place: on sofa}
      toys in locker: {do: put, place: in locker}
      toys in cabinet: {do: put, place: in cabinet}
      toys on coffee table: {do: put, place: on coffee_table}
      toys on table: {do: put, place: on table}
      toys on armchair: {do: put, place: on armchair}
      toys on bench: {do: put, place: on bench}
      toys on top shelf: {do: put, place: on shelf, spot: top}
      toys on middle shelf: {do: put, place: on shelf, spot: middle}
      toys on bottom shelf: {do: put, place: on shelf, spot: bottom}
      toys in bedroom: {do: put in room, room: bedroom}
      toys in living room: {do: put in room, room: living_room}
      toys next to electronics: {do: put next to, category: electronics}
      toys next to stationery: {do: put next to, category: stationery}
  clothes:
    level: option
    family: clothes
    category: clothes
    avoid: [kitchen]
    requests: [put the clothes away, tidy up the clothes, find a place for the clothes, put the clothes in the usual place]
    preferences:
      clothes on bed: {do: put, place: on bed}
      clothes in cabinet: {do: put, place: in cabinet}
      clothes in washer: {do: put, place: in washer}
      clothes in locker: {do: put, place: in locker}
      clothes on chair: {do: put, place: on chair}
      clothes on armchair: {do: put, place: on armchair}
      clothes on sofa: {do: put, place: on sofa}
      clothes on bench: {do: put, place: on bench}
      clothes on top shelf: {do: put, place: on shelf, spot: top}
      clothes on middle shelf: {do: put, place: on shelf, spot: middle}
      clothes on bottom shelf: {do: put, place: on shelf, spot: bottom}
      clothes in bedroom: {do: put in room, room: bedroom}
      clothes in living room: {do: put in room, room: living_room}
      clothes next to toiletries: {do: put next to, category: toiletries}
  stationery:
    level: option
    family: stationery
    category: stationery
    avoid: [bathroom, kitchen]
    requests: [put the stationery away, tidy up the stationery, find a place for the stationery, put the stationery in the usual place]
    preferences:
      stationery on desk: {do: put, place: on desk}
      stationery on table: {do: put, place: on table}
      stationery on coffee table: {do: put, place: on coffee_table}
      stationery in cabinet: {do: put, place: in cabinet}
      stationery in locker: {do: put, place: in locker}
      stationery on countertop: {do: put, place: on countertop}
      stationery on top shelf: {do: put, place: on shelf, spot: top}
      stationery on middle shelf: {do: put, place: on shelf, spot: middle}
      stationery on bottom shelf: {do: put, place: on shelf, spot: bottom}
      stationery in living room: {do: put in room, room: living_room}
      stationery in bedroom: {do: put in room, room: bedroom}
      stationery next to electronics: {do: put next to, category: electronics}
      stationery next to tools: {do: put next to, category: tools}
  electronics:
    level: option
    family: electronics
    category: electronics
    avoid: [bathroom, kitchen]
    requests: [put the electronics away, tidy up the electronics, find a place for the electronics, put the electronics in the usual place]
    preferences:
      electronics on desk: {do: put, place: on desk}
      electronics on table: {do: put, place: on table}
      electronics on coffee table: {do: put, place: on coffee_table}
      electronics on sofa: {do: put, place: on sofa}
      electronics on bed: {do: put, place: on bed}
      electronics in cabinet: {do: put, place: in cabinet}
      electronics in locker: {do: put, place: in locker}
      electronics on top shelf: {do: put, place: on shelf, spot: top}
      electronics on middle shelf: {do: put, place: on shelf, spot: middle}
      electronics on bottom shelf: {do: put, place: on shelf, spot: bottom}
      electronics in living room: {do: put in room, room: living_room}
      electronics in bedroom: {do: put in room, room: bedroom}
      electronics next to stationery: {do: put next to, category: stationery}
      electronics next to tools: {do: put next to, category: tools}
  toiletries:
    level: option
    family: toiletries
    category: toiletries
    avoid: [kitchen]
    requests: [put the toiletries away, tidy up the toiletries, find a place for the toiletries, put the toiletries in the usual place]
    preferences:
      toiletries on sink: {do: put, place: on sink}
      toiletries in cabinet: {do: put, place: in cabinet}
      toiletries on countertop: {do: put, place: on countertop}
      toiletries in locker: {do: put, place: in locker}
      toiletries on desk: {do: put, place: on desk}
      toiletries on bed: {do: put, place: on bed}
      toiletries on table: {do: put, place: on table}
      toiletries on top shelf: {do: put, place: on shelf, spot: top}
      toiletries on middle shelf: {do: put, place: on shelf, spot: middle}
      toiletries on bottom shelf: {do: put, place: on shelf, spot: bottom}
      toiletries in bedroom: {do: put in room, room: bedroom}
      toiletries next to clothes: {do: put next to, category: clothes}
