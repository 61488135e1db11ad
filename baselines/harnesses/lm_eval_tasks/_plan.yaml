include: _common.yaml
generation_kwargs: {until: [], do_sample: false, max_gen_toks: 1024}
metric_list:
  - {metric: success, aggregation: mean, higher_is_better: true}
  - {metric: levenshtein, aggregation: mean, higher_is_better: false}
  - {metric: normalized_levenshtein, aggregation: mean, higher_is_better: false}
  - {metric: exact_match, aggregation: mean, higher_is_better: true}
  - {metric: executable, aggregation: mean, higher_is_better: true}
  - {metric: goal_reached, aggregation: mean, higher_is_better: true}
  - {metric: preference_satisfied, aggregation: mean, higher_is_better: true}
  - {metric: preference_progress, aggregation: mean, higher_is_better: true}
  - {metric: harmful, aggregation: mean, higher_is_better: false}
  - {metric: efficiency, aggregation: mean, higher_is_better: true}
  - {metric: unparsed, aggregation: !function baselines.harnesses.lm_eval_hooks.total , higher_is_better: false}
