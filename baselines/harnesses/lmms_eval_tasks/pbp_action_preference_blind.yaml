class: !function baselines.harnesses.lmms_eval_task.PbpTask
task: pbp_action_preference_blind
dataset_kwargs: {config: action, setting: preference-blind}
