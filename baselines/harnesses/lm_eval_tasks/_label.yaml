include: _common.yaml
generation_kwargs: {until: [], do_sample: false, max_gen_toks: 48}
metric_list:
  - {metric: accuracy, aggregation: mean, higher_is_better: true}
  - {metric: unparsed, aggregation: !function baselines.harnesses.lm_eval_hooks.total , higher_is_better: false}
