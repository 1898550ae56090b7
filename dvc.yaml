# The first four stages each run a group of jobs on every core, and reuse those that are finished.
# src/dwm/pipeline/study.py lists the jobs; a training is src/dwm/jobs/train.py.
# Git keeps every output, and `persist` stops DVC from deleting one before its stage has run.
vars:
  # PYTHONPATH makes a queued experiment run its own copy of the code.
  - dwm: PYTHONPATH=src python -m dwm

stages:
  collect:
    desc: Training, validation and tuning episodes of each task
    cmd: ${dwm} run collect
    params: [study, tasks, variants, model]
    deps:
      - requirements.txt
      - plugins
      - recordings
      - src/dwm/__init__.py
      - src/dwm/config
      - src/dwm/core
      - src/dwm/data
      - src/dwm/pipeline
      - src/dwm/tasks
    outs:
      - ${output}/data/stages/collect: &in_git {cache: false, persist: true}

  baselines:
    desc: >-
      The idle, random and simulator controls; LeWM's trainings, planning, diagnostics, new
      gravities and adaptation; its zero-action mix, its search and its regimes
    cmd: ${dwm} run baselines
    params:
      [study, tasks, variants, loss.lambda_sig, loss.directions, model, train, cem, diagnostics,
       success_head, decoder]
    deps: &to_train
      - ${output}/data/stages/collect
      - requirements.txt
      - plugins
      - recordings
      - src/dwm/adaptation
      - src/dwm/__init__.py
      - src/dwm/config
      - src/dwm/core
      - src/dwm/data
      - src/dwm/diagnostics
      - src/dwm/model
      - src/dwm/objectives
      - src/dwm/pipeline
      - src/dwm/planning
      - src/dwm/jobs
      - src/dwm/tasks
      - src/dwm/training
    outs:
      - ${output}/data/stages/baselines: *in_git

  methods:
    desc: >-
      The trainings, planning, diagnostics, new gravities and adaptation of DWM, Compact and any
      other method; the ablation grid, DWM's search and regimes, and Compact's parts
    cmd: ${dwm} run methods
    params:
      [study, tasks, variants, loss, objectives, model, train, cem, diagnostics, success_head,
       decoder]
    deps: *to_train
    outs:
      - ${output}/data/stages/methods: *in_git

  gather:
    desc: All records in one folder, the first seed's models, and Figure 1's frames
    cmd: ${dwm} run gather
    params:
      [scale, study, tasks, variants, loss, objectives, model, train, cem, diagnostics,
       success_head]
    deps:
      - ${output}/data/stages/collect
      - ${output}/data/stages/baselines
      - ${output}/data/stages/methods
      - requirements.txt
      - plugins
      - recordings
      - src/dwm/adaptation
      - src/dwm/__init__.py
      - src/dwm/config
      - src/dwm/core
      - src/dwm/data
      - src/dwm/diagnostics
      - src/dwm/model
      - src/dwm/objectives
      - src/dwm/pipeline
      - src/dwm/planning
      - src/dwm/jobs
      - src/dwm/tasks
      - src/dwm/training
    outs:
      - ${output}/data/results: *in_git
      - ${output}/data/showcase: *in_git
      - ${output}/checkpoints: *in_git

  stats:
    desc: Success rates, z-tests, paired intervals and the verdict on each claim
    cmd: ${dwm} stats --output ${output}
    deps:
      - ${output}/data/results
      - requirements.txt
      - src/dwm/analysis
      - src/dwm/core
    outs:
      - ${output}/paper/numbers.json: *in_git
      - ${output}/metrics.json: *in_git
    metrics:
      - ${output}/summary.json: *in_git

  figures:
    desc: Figures 1 to 4, training curves, the regimes, the action sweep and adaptation
    cmd: ${dwm} figures --output ${output}
    deps:
      - ${output}/paper/numbers.json
      - ${output}/data/showcase
      - requirements.txt
      - src/dwm/analysis
      - src/dwm/core
      - src/dwm/report
    outs:
      - ${output}/figures: *in_git

  tables:
    desc: Tables 1 to 5 and their companions
    cmd: ${dwm} tables --output ${output}
    deps:
      - ${output}/paper/numbers.json
      - requirements.txt
      - src/dwm/analysis
      - src/dwm/core
      - src/dwm/report
    outs:
      - ${output}/paper/tables: *in_git

  report:
    desc: The reproduction report, and the headline results that the README repeats
    cmd: ${dwm} report --output ${output}
    deps:
      - ${output}/paper/numbers.json
      - ${output}/figures
      - requirements.txt
      - src/dwm/analysis
      - src/dwm/core
      - src/dwm/report
    outs:
      - ${output}/paper/report.pdf: *in_git
      - ${output}/paper/headline.md: *in_git

plots:
  - ${output}/data/results/curves:
      x: step
      y: [loss, pred]
