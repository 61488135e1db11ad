class: !function baselines.harnesses.lm_eval_task.PbpTask
task: pbp_action_preference
dataset_kwargs: {config: action, setting: preference}
