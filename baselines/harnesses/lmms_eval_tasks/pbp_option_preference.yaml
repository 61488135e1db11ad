class: !function baselines.harnesses.lmms_eval_task.PbpTask
task: pbp_option_preference
dataset_kwargs: {config: option, setting: preference}
