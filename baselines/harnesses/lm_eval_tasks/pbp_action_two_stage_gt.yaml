class: !function baselines.harnesses.lm_eval_task.PbpTask
task: pbp_action_two_stage_gt
dataset_kwargs: {config: action, setting: two-stage-gt}
