include: _twins.yaml
task: pbp_household_two_stage_gt
dataset_kwargs: {config: household, setting: two-stage-gt}
