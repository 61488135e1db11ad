include: _plan.yaml
task: pbp_action_end_to_end
dataset_kwargs: {config: action, setting: end-to-end}
