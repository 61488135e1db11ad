include: _label.yaml
task: pbp_option_preference
dataset_kwargs: {config: option, setting: preference}
