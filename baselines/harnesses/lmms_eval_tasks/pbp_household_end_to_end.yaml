class: !function baselines.harnesses.lmms_eval_task.PbpTask
task: pbp_household_end_to_end
dataset_kwargs: {config: household, setting: end-to-end}
