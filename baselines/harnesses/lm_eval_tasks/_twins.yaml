include: _plan.yaml
class: !function baselines.harnesses.lm_eval_task.TwinsTask
