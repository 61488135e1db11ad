include: _label.yaml
task: pbp_sequence_preference_blind
dataset_kwargs: {config: sequence, setting: preference-blind}
