class: !function baselines.harnesses.lm_eval_task.PbpTask
task: pbp_tidybot_end_to_end
dataset_kwargs: {config: tidybot, setting: end-to-end}
