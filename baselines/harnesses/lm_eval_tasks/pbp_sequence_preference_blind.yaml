class: !function baselines.harnesses.lm_eval_task.PbpTask
task: pbp_sequence_preference_blind
dataset_kwargs: {config: sequence, setting: preference-blind}
