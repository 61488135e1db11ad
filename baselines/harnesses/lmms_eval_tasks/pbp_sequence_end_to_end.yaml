class: !function baselines.harnesses.lmms_eval_task.PbpTask
task: pbp_sequence_end_to_end
dataset_kwargs: {config: sequence, setting: end-to-end}
