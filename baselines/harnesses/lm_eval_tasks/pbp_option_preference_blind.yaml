include: _label.yaml
task: pbp_option_preference_blind
dataset_kwargs: {config: option, setting: preference-blind}
