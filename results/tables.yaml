# The tables of scores in README.md and the docs. `python tools/results.py tables` writes each one between the lines
# `<!-- table: NAME -->` and `<!-- /table -->` of a page. A cell shows one key of one run that is stored in this folder.
#
# A column has a `heading`, and these fields. A name in braces is a variable, to which each row gives a value.
#   run       "{run}" by default. "{run}/action" is a part of a benchmark. A list of runs on different configs gives their mean.
#   key       "{key}" by default. Any key of `scores.json`, `score.json` or `run.json`, such as `success` or `protocol`.
#   interval  With `true`, the 95% interval follows the figure.
#   decimals  Shows a plain number with this many decimals. Without it, a rate is shown in percent.
#   text      Words in place of a figure, such as "{size}".
#
# A row is a label in Markdown, followed by one of these:
#   [label, my-run]                       the value of {run}
#   [label, {run: my-run, size: 135M}]    any variables; a cell that needs one that is null stays empty
#   [label, run-a, null, {run: run-b}]    one entry for each column; null leaves that cell empty

readme:
  heading: agent
  columns: &pbp-score
    - {heading: PbP score (95%), key: pbp_score, interval: true}
    - {heading: action, run: "{run}/action", key: success}
    - {heading: option, run: "{run}/option", key: success}
    - {heading: sequence, run: "{run}/sequence", key: success}
    - {heading: household, run: "{run}/household", key: pair_success}
  rows:
    - ["`induction`, the ceiling: reads the demonstrations by rule", induction]
    - ["[The apprentice](docs/apprentice.md), our small model, from text", apprentice-text]
    - ["The apprentice, from video", apprentice-video]
    - ["`hedge`, a floor: plans perfectly, but looks at no demonstration", hedge]
    - ["`nearest`: repeats the most similar demonstration", nearest]

pbp-score:
  heading: agent
  columns: *pbp-score
  rows:
    - ["`induction`", induction]
    - ["`apprentice`, text, `legal`", apprentice-text]
    - ["`apprentice`, video, `legal`", apprentice-video]
    - ["`hedge`", hedge]
    - ["`guess`", guess]
    - ["`nearest`", nearest]
    - ["`copy`", copy]

levels:
  heading: agent
  columns:
    - {heading: "`executable`", run: &levels ["{run}/action", "{run}/option", "{run}/sequence"], key: executable}
    - {heading: "`goal_reached`", run: *levels, key: goal_reached}
    - {heading: "`success` (95%)", run: *levels, key: success, interval: true}
    - {heading: "`levenshtein`", run: *levels, key: levenshtein, decimals: 1}
  rows:
    - ["`apprentice`, video, `legal`", apprentice-video]
    - ["`hedge`", hedge]
    - ["`nearest`", nearest]

households:
  heading: agent
  columns:
    - {heading: "`pair_success` (95%)", key: pair_success, interval: true}
    - {heading: "`wishes_met`", key: wishes_met}
    - {heading: plain, key: wishes_met_plain}
    - {heading: occasion, key: wishes_met_occasion}
    - {heading: exception, key: wishes_met_exception}
    - {heading: change, key: wishes_met_change}
    - {heading: slip, key: wishes_met_slip}
    - {heading: analogy, key: wishes_met_analogy}
  rows:
    - ["`hedge`", hedge/household]
    - ["`majority`", household-majority]
    - ["`latest`", household-latest]
    - ["`heuristic`", household-heuristic]
    - ["`induction`", induction/household]
    - ["`apprentice`, text, `legal`", apprentice-text/household]
    - ["`apprentice`, video, `legal`", apprentice-video/household]

ask:
  heading: agent
  columns:
    - {heading: "`success`", key: success}
    - {heading: questions a row, key: questions, decimals: 1}
    - {heading: needless ones, key: needless_questions, decimals: 1}
  rows:
    - ["`latest`", ask-latest]
    - ["`induction`", ask-induction]
    - ["`asker`", ask-asker]

continual:
  heading: agent
  columns:
    - {heading: "`success` (95%)", key: success, interval: true}
    - {heading: "`success_late`", key: success_late}
    - {heading: "`wishes_met`", key: wishes_met}
    - {heading: "`questions`", key: questions, decimals: 2}
  rows:
    - ["`guess`, the floor", continual-guess]
    - ["`latest`", continual-latest]
    - ["`bayes`", continual-bayes]
    - ["`apprentice`, text, `legal`", apprentice-text-continual]
    - ["`apprentice`, video, `legal`", apprentice-video-continual]

memories:
  heading: "`memory`"
  columns:
    - {heading: "`memory_tokens`", text: "{tokens}"}
    - {heading: "`success` (95%)", key: success, interval: true}
    - {heading: "`wishes_met`", key: wishes_met}
    - {heading: "`tokens_per_row`", key: tokens_per_row, decimals: 0}
  rows:
    - ["`full`, on one stay", {run: smollm2-full, tokens: null}]
    - ["`retrieve`", {run: smollm2-retrieve, tokens: 512}]
    - ["`notes`", {run: smollm2-notes, tokens: 64}]

apprentice:
  heading: input and split
  columns:
    - {heading: "`pair_success` (95%)", key: pair_success, interval: true}
    - {heading: "`wishes_met`", key: wishes_met}
    - {heading: "`wishes_met_held_out` (95%)", key: wishes_met_held_out, interval: true}
  rows:
    - ["Text, `short`", apprentice-text-short]
    - ["Text, `test`", apprentice-text/household]
    - ["Text, `long`", apprentice-text-long]
    - ["Video, `short`", apprentice-video-short]
    - ["Video, `test`", apprentice-video/household]

claims:
  heading: what to do about the preference
  columns:
    - {heading: the apprentice, run: "apprentice-{ours}", interval: true}
    - {heading: SmolLM2-360M, run: "smollm2-{smol}", interval: true}
  rows:
    - ["Name it, with no demonstration (`shot_0`)", {ours: no-demonstrations, smol: no-demonstrations, key: accuracy}]
    - ["Name it from three demonstrations", {ours: two-stage-blind, smol: two-stage-blind, key: accuracy}]
    - ["Plan without naming it (`end-to-end`)", {ours: imitator, smol: end-to-end, key: success}]
    - ["Name it, and then plan (`two-stage-blind`)", {ours: two-stage-blind, smol: two-stage-blind, key: success}]
    - ["Plan when told it (`two-stage-gt`)", {ours: two-stage-gt, smol: two-stage-gt, key: success}]

tidybot:
  heading: agent
  columns:
    - {heading: rows, key: count, decimals: 0}
    - {heading: "`preference_progress` (95%)", key: preference_progress, interval: true}
  rows:
    - ["`guess`", tidybot-guess]
    - ["`copy`", tidybot-copy]
    - ["`nearest`", tidybot-nearest]
