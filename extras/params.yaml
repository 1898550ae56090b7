# The extras' study: the paper's settings, with these over them. extras/docs/parameters.md explains the keys.
extends: params.yaml
output: extras

study:
  methods: [lewm, dwm, compact]
  experiments: [parts, clutter, camera, adapt]
  cameras: [compact]
  adapt:
    shifts: {pusht_w: [strong], reacher_w: [mild, strong], tworoom_w: [mild, strong]}
    clips: [4, 32, 256]
    episodes: [4, 32, 256]
    cases: 128
    updates: 500
    ways: {compact: [auto]}
    seeds: {compact: 3}
    loss: paper

objectives:
  compact:
    anchor: 1.0
    sigreg: 0.04
    inverse: 0.5
    frames_ahead: 6
    overrides:
      encoder: {latent: 16, bodies: 4}
      model: {predictor: mlp, width: 128, depth: 5, residual: true}
      train:
        optimiser: soap
        lr: 0.01
        batch_size: 48
        refit: {updates: 3500, batch_size: 512, lr: 0.02, optimiser: soap, weight_decay: 0.02}
      updates: 1800
      cem: {samples: 400, elites: 12, iterations: 3, within_data: true}

tasks:
  pusht_w:
    shifts:
      strong: {gravity: [0, -300]}
  reacher_w:
    shifts:
      mild: {gravity: 7.5}
      strong: {gravity: 5}
  tworoom_w:
    shifts:
      mild: {drift: [1.5, 3.5]}
      strong: {drift: [-2, 3]}

variants:
  parts:
    experiment: parts
    task: pusht_w
    method: compact
    grid:
      - overrides:
          no_bodies: {encoder: {bodies: 0, moments: 6}}
      - task: [pusht_w, reacher_w]
        overrides:
          no_correction: {encoder.without: [correction]}
      - overrides:
          no_anchor: {objectives.compact.anchor: 0.0}
          short_windows: {objectives.compact.frames_ahead: 1}
          no_refit: {train.refit.updates: 0}
          adamw: {train: {optimiser: adamw, lr: 0.003, refit: {updates: 3500, optimiser: adamw, lr: 0.003}}}
          transformer: {model: {predictor: transformer, width: 64, depth: 2}, updates: 900, train.refit.updates: 1000, cem: {samples: 100, elites: 8}}
          floor_every_blob: {options.textured_floor: true, encoder.without: [heaviest]}
    name: '{task}_{overrides}'
  reacher_w_no_augmentation: {experiment: camera, task: reacher_w, method: compact, overrides: {encoder.without: [augmentation]}}
  clutter:
    experiment: clutter
    seeds: [0, 1]
    loss: paper
    grid:
      task: [pusht_w, reacher_w]
      overrides: {floor: {options.textured_floor: true}, distractors: {options.distractors: 3}}
      method: [lewm, dwm, compact]
    name: '{task}_{overrides}_{method}'
