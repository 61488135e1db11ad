include: _label.yaml
task: pbp_action_preference
dataset_kwargs: {config: action, setting: preference}
