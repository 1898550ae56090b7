# The stages up to `index` each run their jobs on every core, and reuse those that are finished.
# src/dwm/pipeline/study.py lists the jobs; a training is src/dwm/jobs/train.py.
# Git keeps every output, and `persist` stops DVC from deleting one before its stage has run.
vars:
  # PYTHONPATH makes a queued experiment run its own copy of the code.
  - dwm: env PYTHONPATH=src:extras python -m dwm

stages:
  collect:
    desc: Training, validation and tuning episodes of each task
    # It also notes which `tasks` and plug-ins the study uses, so the other stages need not list them.
    cmd: ${dwm} run collect
    params: [scale, study, tasks, variants, objectives, model, cem]
    deps:
      - requirements.txt
      - plugins
      - recordings
      - src/dwm/__init__.py
      - src/dwm/config
      - src/dwm/core
      - src/dwm/data
      - src/dwm/diagnostics
      - src/dwm/pipeline
      - src/dwm/tasks
    outs:
      - ${output}/data/results/collect: &in_git {cache: false, persist: true}

  controls:
    desc: The cases, and how many are solved by idling, random actions, reflexes and the simulator
    cmd: ${dwm} run controls
    params: [study, cem]
    deps: &episodes_and_code
      - ${output}/data/results/collect
      - requirements.txt
      - src/dwm/__init__.py
      - src/dwm/config
      - src/dwm/core
      - src/dwm/data
      - src/dwm/diagnostics
      - src/dwm/jobs
      - src/dwm/losses.py
      - src/dwm/model
      - src/dwm/objectives
      - src/dwm/pipeline
      - src/dwm/planning
      - src/dwm/tasks
      - src/dwm/training
    outs:
      - ${output}/data/results/controls: *in_git

  lewm:
    foreach: ${study.tasks}
    do:
      desc: Train LeWM with each seed, plan with it (Figure 3) and diagnose it (Tables 1, 2 and 4)
      # DVC_STAGE is lewm@TASK. A task can be a path, which must not be read as shell code.
      cmd: ${dwm} run "$DVC_STAGE"
      params:
        [study.methods, study.seeds, loss.lambda_sig, loss.directions, model, train, cem,
         diagnostics, success_head]
      deps: *episodes_and_code
      outs:
        - ${output}/data/results/main/lewm@${item}: *in_git

  dwm:
    foreach: ${study.tasks}
    do:
      desc: The same for DWM
      cmd: ${dwm} run "$DVC_STAGE"
      params:
        [study.methods, study.seeds, loss, objectives, model, train, cem, diagnostics, success_head]
      deps: *episodes_and_code
      outs:
        - ${output}/data/results/main/dwm@${item}: *in_git

  ablation:
    desc: Table 3 and more loss weights for DWM, and LeWM with zero-action data
    cmd: ${dwm} run ablation
    params: &all_settings
      [study, variants, loss, objectives, model, train, cem, diagnostics, success_head]
    deps: *episodes_and_code
    outs:
      - ${output}/data/results/ablation: *in_git

  ood:
    desc: Figure 4, with LeWM and DWM under gravities that they were not trained on
    cmd: ${dwm} run ood
    params: [study, cem, diagnostics, success_head]
    deps: &models_and_code
      - ${output}/data/results/collect
      - ${output}/data/results/main
      - requirements.txt
      - src/dwm/__init__.py
      - src/dwm/config
      - src/dwm/core
      - src/dwm/data
      - src/dwm/diagnostics
      - src/dwm/jobs
      - src/dwm/losses.py
      - src/dwm/model
      - src/dwm/objectives
      - src/dwm/pipeline
      - src/dwm/planning
      - src/dwm/tasks
      - src/dwm/training
    outs:
      - ${output}/data/results/ood: *in_git

  vit:
    desc: LeWM, DWM and a control with the paper's own kind of model, at several lengths of training
    cmd: ${dwm} run vit
    params: *all_settings
    deps: *episodes_and_code
    outs:
      - ${output}/data/results/vit: *in_git

  planners:
    desc: LeWM and DWM on the W tasks under two other costs, which are chosen on tuning cases
    cmd: ${dwm} run planners
    params: [study, cem, success_head]
    deps: *models_and_code
    outs:
      - ${output}/data/results/planners: *in_git

  other_methods:
    desc: Any other method in `study.methods`, such as a plug-in objective, on every task
    cmd: ${dwm} run other_methods
    params: *all_settings
    deps: *episodes_and_code
    outs:
      - ${output}/data/results/other_methods: *in_git

  extensions:
    desc: Our additions, which are the search, the world head's probes and any variant of your own
    cmd: ${dwm} run extensions
    params: *all_settings
    deps:
      - ${output}/data/results/collect
      - ${output}/data/results/main
      - ${output}/data/results/other_methods
      - requirements.txt
      - src/dwm/__init__.py
      - src/dwm/config
      - src/dwm/core
      - src/dwm/data
      - src/dwm/diagnostics
      - src/dwm/jobs
      - src/dwm/losses.py
      - src/dwm/model
      - src/dwm/objectives
      - src/dwm/pipeline
      - src/dwm/planning
      - src/dwm/tasks
      - src/dwm/training
    outs:
      - ${output}/data/results/extensions: *in_git

  index:
    desc: The list of this study's records, its first seed's models and curves, and Figure 1's frames
    cmd: ${dwm} run index
    params: [scale, study, tasks, variants, loss, objectives, model, train, cem, diagnostics, success_head]
    deps:
      - ${output}/data/results/collect
      - ${output}/data/results/controls
      - ${output}/data/results/ablation
      - ${output}/data/results/ood
      - ${output}/data/results/vit
      - ${output}/data/results/planners
      - ${output}/data/results/extensions
      - ${output}/data/results/main
      - ${output}/data/results/other_methods
      - requirements.txt
      - src/dwm/__init__.py
      - src/dwm/config
      - src/dwm/core
      - src/dwm/data
      - src/dwm/diagnostics
      - src/dwm/jobs
      - src/dwm/losses.py
      - src/dwm/model
      - src/dwm/objectives
      - src/dwm/pipeline
      - src/dwm/planning
      - src/dwm/tasks
      - src/dwm/training
    outs:
      - ${output}/data/results/study.json: *in_git
      - ${output}/data/results/jobs.json: *in_git
      - ${output}/data/results/provenance.json: *in_git
      - ${output}/data/results/curves: *in_git
      - ${output}/data/showcase: *in_git
      - ${output}/checkpoints: *in_git

  paper_scale:
    desc: LeWM and DWM at the paper's size. It needs a GPU, so DVC never runs it; see docs/paper-scale.md
    cmd: ${dwm} paper-scale
    frozen: true
    outs:
      - paper_scale: *in_git

  ztests:
    desc: Success rates, the paper's z-tests, paired intervals and the verdict on each claim
    cmd: ${dwm} stats --output ${output}
    deps:
      - ${output}/data/results/provenance.json
      - paper_scale
      - requirements.txt
      - src/dwm/analysis
      - src/dwm/core
      - src/dwm/upgrade/results.py
    outs:
      - ${output}/paper/numbers.json: *in_git
      - ${output}/paper/plots: *in_git
    metrics:
      - ${output}/summary.json: *in_git

  figures:
    desc: Figures 1 to 4, training curves and the action sweep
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
  - curves:
      title: Prediction loss in training, with the first seed
      template: src/dwm/report/plot_templates/curves.json
      x: step
      y:
        ${output}/paper/plots/curves.json: pred
  - success:
      title: Strict success of each model, in percent
      template: src/dwm/report/plot_templates/success.json
      x: loss.lambda_orth  # or any key of loss, model, train or cem
      y:
        ${output}/paper/plots/success.json: success
