# `prepare` checks params.yaml and writes each stage a spec: the settings that it uses, and a hash
# of the code that it imports. A stage reruns only when its spec or its inputs change.
# docs/architecture.md has the reasons.
vars:
  # PYTHONPATH makes a queued experiment run its own copy of the code.
  - dwm: PYTHONPATH=src python -m dwm

stages:
  prepare:
    desc: Check params.yaml, write the specs, and say how long the rest will take
    cmd: ${dwm} prepare
    params: [scale, output, study, loss, model, train, cem, diagnostics, success_head, decoder, objectives, tasks, variants]
    deps:
      - plugins
      - src/dwm/config
      - src/dwm/core
      - src/dwm/data
      - src/dwm/diagnostics
      - src/dwm/model
      - src/dwm/objectives
      - src/dwm/pipeline
      - src/dwm/planning
      - src/dwm/stages
      - src/dwm/tasks
      - src/dwm/training
    outs:
      - ${output}/data/specs

  collect:
    desc: Training, validation and tuning episodes
    matrix:
      task: ${study.tasks}
    cmd: ${dwm} stage collect@${key} --output ${output}
    deps:
      - ${output}/data/specs/collect@${key}.json
    outs:
      - ${output}/data/episodes/${item.task}

  controls:
    desc: Idle, random and true-simulator planning
    matrix:
      task: ${study.tasks}
    cmd: ${dwm} stage controls@${key} --output ${output}
    deps:
      - ${output}/data/specs/controls@${key}.json
      - ${output}/data/episodes/${item.task}
    outs:
      - ${output}/data/records/${item.task}/controls

  train:
    desc: One world model
    matrix:
      task: ${study.tasks}
      method: ${study.methods}
      seed: ${study.seeds}
    cmd: ${dwm} stage train@${key} --output ${output}
    deps:
      - ${output}/data/specs/train@${key}.json
      - ${output}/data/episodes/${item.task}
    outs:
      - ${output}/data/models/${item.task}/${item.method}/seed${item.seed}

  plan:
    desc: CEM under both protocols (Figure 3, Table 4)
    matrix:
      task: ${study.tasks}
      method: ${study.methods}
    cmd: ${dwm} stage plan@${key} --output ${output}
    deps:
      - ${output}/data/specs/plan@${key}.json
      - ${output}/data/episodes/${item.task}
      - ${output}/data/models/${item.task}/${item.method}
    outs:
      - ${output}/data/records/${item.task}/${item.method}/plan

  diagnose:
    desc: Action sensitivity, prediction error and health (Tables 1 and 2)
    matrix:
      task: ${study.tasks}
      method: ${study.methods}
    cmd: ${dwm} stage diagnose@${key} --output ${output}
    deps:
      - ${output}/data/specs/diagnose@${key}.json
      - ${output}/data/episodes/${item.task}
      - ${output}/data/models/${item.task}/${item.method}
    outs:
      - ${output}/data/records/${item.task}/${item.method}/diagnose

  ood:
    desc: Gravities that training never saw (Figure 4)
    matrix:
      task: ${study.tasks}
      method: ${study.methods}
    cmd: ${dwm} stage ood@${key} --output ${output}
    deps:
      - ${output}/data/specs/ood@${key}.json
      - ${output}/data/episodes/${item.task}
      - ${output}/data/models/${item.task}/${item.method}
    outs:
      - ${output}/data/records/${item.task}/${item.method}/ood

  decode:
    desc: A decoder on frozen latents, for pictures only
    matrix:
      task: ${study.tasks}
      method: ${study.methods}
    cmd: ${dwm} stage decode@${key} --output ${output}
    deps:
      - ${output}/data/specs/decode@${key}.json
      - ${output}/data/episodes/${item.task}
      - ${output}/data/models/${item.task}/${item.method}
    outs:
      - ${output}/data/decoders/${item.task}/${item.method}

  index:
    desc: What a variant depends on in place of episodes that may be left out
    cmd: ${dwm} stage index --output ${output}
    deps:
      - ${output}/data/specs/index.json
      - ${output}/data/episodes
    outs:
      - ${output}/data/index

  train_variant:
    foreach: ${variants}
    do:
      desc: The ablation grid (Table 3), the zero-action mix and the loss search
      cmd: ${dwm} stage train_variant@${key} --output ${output}
      deps:
        - ${output}/data/specs/train_variant@${key}.json
        - ${output}/data/index/${item.task}.json
      outs:
        - ${output}/data/models/variants/${key}

  evaluate_variant:
    foreach: ${variants}
    do:
      desc: Planning and diagnostics of a variant
      cmd: ${dwm} stage evaluate_variant@${key} --output ${output}
      deps:
        - ${output}/data/specs/evaluate_variant@${key}.json
        - ${output}/data/models/variants/${key}
      outs:
        - ${output}/data/records/variants/${key}

  gather:
    desc: The records that git keeps
    cmd: ${dwm} stage gather --output ${output}
    deps:
      - ${output}/data/specs/gather.json
      - ${output}/data/models
      - ${output}/data/records
    outs:
      - ${output}/data/results: {cache: false}

  ship:
    desc: The first seed's models, for the notebooks
    cmd: ${dwm} stage ship --output ${output}
    deps:
      - ${output}/data/specs/ship.json
      - ${output}/data/models
      - ${output}/data/decoders
      - ${output}/data/records
    outs:
      - ${output}/checkpoints: {cache: false}

  showcase:
    desc: Figure 1's frames
    cmd: ${dwm} stage showcase --output ${output}
    deps:
      - ${output}/data/specs/showcase.json
      - ${output}/data/models
      - ${output}/data/decoders
    outs:
      - ${output}/data/showcase: {cache: false}

  stats:
    desc: Success rates, z-tests, paired intervals and the verdict on each claim
    cmd: ${dwm} stats --output ${output}
    deps:
      - ${output}/data/results
      - src/dwm/analysis
    outs:
      - ${output}/paper/numbers.json: {cache: false}
    metrics:
      - ${output}/metrics.json: {cache: false}

  figures:
    desc: Figures 1, 3 and 4
    cmd: ${dwm} figures --output ${output}
    deps:
      - ${output}/paper/numbers.json
      - ${output}/data/showcase
      - src/dwm/analysis
      - src/dwm/report
    outs:
      - ${output}/figures: {cache: false}

  tables:
    desc: Tables 1 to 5 and their companions
    cmd: ${dwm} tables --output ${output}
    deps:
      - ${output}/paper/numbers.json
      - src/dwm/analysis
      - src/dwm/report
    outs:
      - ${output}/paper/tables: {cache: false}

  report:
    desc: The reproduction report, and the headline results that the README repeats
    cmd: ${dwm} report --output ${output}
    deps:
      - ${output}/paper/numbers.json
      - ${output}/figures
      - src/dwm/analysis
      - src/dwm/report
    outs:
      - ${output}/paper/report.pdf: {cache: false}
      - ${output}/paper/headline.md: {cache: false}

plots:
  - ${output}/data/results/curves:
      x: step
      y: [loss, pred]
