class: !function baselines.harnesses.lm_eval_task.WholePromptTask
custom_dataset: !function baselines.harnesses.lm_eval_hooks.load
process_results: !function baselines.harnesses.lm_eval_hooks.process_results
output_type: generate_until
test_split: test
num_fewshot: 0  # the demonstrations are in the prompt
doc_to_text: prompt
doc_to_target: target
metadata: {version: 2}  # the metric's
