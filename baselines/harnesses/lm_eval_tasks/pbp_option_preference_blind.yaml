class: !function baselines.harnesses.lm_eval_task.PbpTask
task: pbp_option_preference_blind
dataset_kwargs: {config: option, setting: preference-blind}
