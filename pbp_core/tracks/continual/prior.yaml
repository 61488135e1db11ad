# The continual track: what a stay is, and the prior from which each person is drawn.
# Topics, occasions, siblings and wording are those of ../household/household.yaml, less the orders of chores.

requests: 60        # of one stay
late_requests: 20   # the last ones, which `success_late` scores
questions: 12       # that the person answers in the whole stay
jobs: [2, 3]        # of one request; each number is as likely

topics: 14          # on which a person has habits
groups: 3           # of siblings among those topics; the other topics have no siblings
shared: 0.5         # the chance that a group's siblings share one habit, in the same manners

# plain:    the same way always
# occasion: two ways, decided by one feature of the occasion
# change:   one way, and from some request on, another for good
# Within a kind, every way, pair of ways, feature and moment of change is as likely.
habits: {plain: 0.4, occasion: 0.4, change: 0.2}
change: [16, 45]    # the earliest and the latest request, counted from 1, that is the first in the new way

# How much the person says after a plan. It is drawn afresh for each request.
feedback: {shown: 0.2, named: 0.4, vague: 0.4}
