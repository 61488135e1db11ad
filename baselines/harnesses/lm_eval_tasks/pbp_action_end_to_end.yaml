class: !function baselines.harnesses.lm_eval_task.PbpTask
task: pbp_action_end_to_end
dataset_kwargs: {config: action, setting: end-to-end}
