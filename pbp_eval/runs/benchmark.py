"""The PbP score: which runs it takes, and how they become one number."""

from pbp_core.preferences.topics import LEVELS

SPLIT = "test"
SETTING = "end-to-end"
# Each config that counts, with the score that counts there. All weigh the same.
MEASURE_OF_PART = dict.fromkeys(LEVELS, "success") | {"household": "pair_success"}
