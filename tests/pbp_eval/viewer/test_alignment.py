from collections import Counter

import Levenshtein
from hypothesis import given
from hypothesis import strategies as st

from pbp_eval.viewer.alignment import Match, aligned

plans = st.lists(st.sampled_from(["a", "b", "c"]), max_size=8)


@given(plans, plans)
def test_both_plans_are_whole_with_as_many_edits_as_were_scored(plan, reference):
    lines = aligned(plan, reference)
    assert [line.plan.step for line in lines if line.plan] == plan
    assert [line.reference.step for line in lines if line.reference] == reference
    edits = [line for line in lines if not line.plan or line.plan.match != Match.SAME]
    assert len(edits) == Levenshtein.distance(plan, reference)


@given(plans, plans)
def test_only_a_step_that_the_other_plan_lacks_is_marked_absent(plan, reference):
    def marked(*matches):
        return Counter(line.plan.step for line in aligned(plan, reference) if line.plan and line.plan.match in matches)

    assert marked(Match.ABSENT).keys() == set(plan) - set(reference)
    assert marked(Match.SAME, Match.REORDERED) == Counter(plan) & Counter(reference)
