include: _label.yaml
task: pbp_action_preference_blind
dataset_kwargs: {config: action, setting: preference-blind}
