class: !function baselines.harnesses.lmms_eval_task.PbpTask
task: pbp_sequence_two_stage_gt
dataset_kwargs: {config: sequence, setting: two-stage-gt}
