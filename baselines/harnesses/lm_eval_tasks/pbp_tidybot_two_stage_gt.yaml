class: !function baselines.harnesses.lm_eval_task.PbpTask
task: pbp_tidybot_two_stage_gt
dataset_kwargs: {config: tidybot, setting: two-stage-gt}
