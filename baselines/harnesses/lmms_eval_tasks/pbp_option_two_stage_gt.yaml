class: !function baselines.harnesses.lmms_eval_task.PbpTask
task: pbp_option_two_stage_gt
dataset_kwargs: {config: option, setting: two-stage-gt}
