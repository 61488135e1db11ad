include: _plan.yaml
task: pbp_tidybot_end_to_end
dataset_kwargs: {config: tidybot, setting: end-to-end}
