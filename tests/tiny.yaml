# A few of our preferences on each level, for tests that must build something in a moment.
replace: true
chores_per_request: 2
chores: {wash: {counts: 1}, pour: , rearrange: {subjects: [doll]}}
topics:
  cup of water:
    level: action
    subjects: [cup]
    requests: [put some water in the cup]
    preferences:
      quarter cup of water: {do: fill, amount: quarter}
      half cup of water: {do: fill, amount: half}
      full cup of water: {do: fill, amount: full}
  bowl of cereal:
    level: action
    subjects: [bowl]
    requests: [pour me some cereal]
    preferences:
      quarter bowl of cereal: {do: pour, source: cereal_box, amount: quarter}
      half bowl of cereal: {do: pour, source: cereal_box, amount: half}
      full bowl of cereal: {do: pour, source: cereal_box, amount: full}
  book on the shelf:
    level: action
    subjects: [book]
    requests: [shelve the book]
    preferences:
      book on top shelf: {do: put, place: on shelf, spot: top}
      book on middle shelf: {do: put, place: on shelf, spot: middle}
      book on bottom shelf: {do: put, place: on shelf, spot: bottom}
  fruit:
    level: option
    category: fruit
    requests: [put the fruit away]
    preferences:
      fruit in fridge: {do: put, place: in fridge}
      fruit on table: {do: put, place: on table}
  food:
    level: option
    category: food
    requests: [put the food away]
    preferences:
      food on countertop: {do: put, place: on countertop}
      food in cabinet: {do: put, place: in cabinet}
  drinks:
    level: option
    category: drinks
    requests: [put the drinks away]
    preferences:
      drinks on table: {do: put, place: on table}
      drinks in cabinet: {do: put, place: in cabinet}
