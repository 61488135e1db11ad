class: !function baselines.harnesses.lmms_eval_task.PbpTask
task: pbp_option_end_to_end
dataset_kwargs: {config: option, setting: end-to-end}
