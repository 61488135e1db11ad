class: !function baselines.harnesses.lmms_eval_task.PbpTask
task: pbp_household_two_stage_gt
dataset_kwargs: {config: household, setting: two-stage-gt}
