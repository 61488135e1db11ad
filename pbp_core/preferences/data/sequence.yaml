# Sequence level: every set of this many chores is a topic, and every order of them a preference.
chores_per_request: [2, 3]
# A request takes one of a chore's `subjects`, as often as one of its `counts`. No two chores share a prop.
# In `requests`, {} is the subject and {place} the destination.
chores:
  cook:
    subjects: [steak, sausage, potato, egg]
    counts: [1, 2]
    requests: ["cook the {} and plate up", "cook the {} and serve on the plate", "get the {} cooked and onto the plate"]
  clean:
    subjects: [table, countertop, desk, coffee_table]
    counts: [2, 3]
    requests: [clean the dirty surfaces, wipe down the dirty furniture, sponge the dirty surfaces clean]
  wash:
    subjects: [mug, bowl, teacup]
    counts: [2, 3]
    requests: ["wash the {}", "wash up the {}", "get the {} washed"]
  pour:
    subjects: [glass, cup, wine_glass]
    counts: [2, 3]
    requests: ["pour juice into the {}", "fill the {} with juice", "serve juice in the {}"]
  rearrange:
    subjects: [book, cushion, vase]
    counts: [3, 4]
    requests: ["put the {} {place}", "tidy the {} away {place}", "arrange the {} {place}"]
