# The figures of "Learning to Plan with Personalized Preferences" (arXiv 2502.00858), Tables 1 to 3.
# They were measured on the authors' data, not ours. Each pair is the option level, then the sequence level.
vivit:
  name: ViViT
  test end-to-end: [15.49, 34.04]
  test preference: [9.38, 4.24]
  shot_0 preference: [9.16, 4.38]
llava_next:
  name: LLaVA-Next
  test end-to-end: [15.94, 34.76]
  test two-stage: [12.46, 30.02]
  test two-stage-gt: [3.28, 18.92]
  test preference: [36.87, 24.85]
  shot_0 preference: [15.47, 8.13]
  direct preference: [33.25, 33.12]
eilev:
  name: EILEV
  test end-to-end: [12.88, 33.10]
  test two-stage: [12.89, 33.03]
  test two-stage-gt: [11.18, 26.57]
  test preference: [38.33, 32.69]
  shot_0 preference: [4.77, 0.00]
  direct preference: [46.93, 37.53]
gpt4v:
  name: GPT-4V
  test end-to-end: [15.63, 33.75]
  test two-stage: [8.37, 27.52]
  test two-stage-gt: [1.26, 11.36]
  test preference: [48.48, 37.50]
  shot_0 preference: [29.42, 0.00]
  direct preference: [53.24, 39.42]
dag_opt:
  name: DAG-Opt
  test preference: [10.15, 13.49]
  shot_0 preference: [3.84, 1.28]
llama3:
  name: Llama3-8B
  test end-to-end: [14.74, 31.79]
  test two-stage: [9.67, 25.46]
  test two-stage-gt: [8.22, 19.02]
  test preference: [72.98, 67.18]
  shot_0 preference: [39.50, 6.25]
gpt4:
  name: GPT-4
  test end-to-end: [12.23, 27.85]
  test two-stage: [2.23, 16.45]
  test two-stage-gt: [0.12, 12.29]
  test preference: [86.27, 68.42]
  shot_0 preference: [73.87, 9.42]
  direct preference: [86.32, 70.27]
