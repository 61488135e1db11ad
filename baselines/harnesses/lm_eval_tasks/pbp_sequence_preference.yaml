include: _label.yaml
task: pbp_sequence_preference
dataset_kwargs: {config: sequence, setting: preference}
