# docs/parameters.md explains every key. `dwm scale smoke|cpu|paper` switches the sizes.
scale: cpu
output: .

study:
  tasks: [pusht_w, reacher_w, tworoom_w, pusht, reacher, tworoom, ball_in_cup]
  methods: [lewm, dwm, compact]
  seeds: [0, 1, 2, 3, 4]
  cameras: [compact]
  adapt:
    shifts: {pusht_w: [strong], reacher_w: [mild, strong], tworoom_w: [mild, strong]}
    clips: [4, 32, 256]
    episodes: [4, 32, 256]
    cases: 128
    updates: 500
    ways: {compact: [auto]}
    seeds: {compact: 3}
    loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}

loss:
  lambda_sig: 0.09
  directions: 32
  lambda_wc: 0.3
  lambda_orth: 0.5
  temperature: 0.07

model:
  width: 64
  depth: 2
  heads: 2
  head_dim: 32
  mlp: 128
  head_hidden: 128
  dropout: 0.0
  residual: false
  history: 3
  stride: 5

train:
  lr: 0.003
  weight_decay: 0.001
  batch_size: 128
  clip: 1.0
  warmup: 0.03
  schedule: step
  precision: fp32
  compile: false

cem: {samples: 64, elites: 8, iterations: 5, horizon: 5, hold: true, solver: cem, cost: goal}
diagnostics: {windows: 2000, actions: 16}
success_head: {examples: 30000, steps: 2000, width: 128}
decoder: {examples: 10000, steps: 2000, width: 96}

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
    options: {gravity: [45, 25], damping: 0.92, data_policy: gentle, yielding_pusher: true}
    data: {episodes: 20000, steps: 40, held_out_episodes: 400, held_out_steps: 115, idle_episodes: 20000, hold: 5}
    encoder: {kind: moments, image_size: 32, latent: 192, width: 6}
    epochs: 3
    every_seed: true
    audited_seeds: 5
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 10, offset: 10, budget: 50, tolerance: 20, judged: deadline}
    strict: {cases: 512, planner_seeds: 1, simulator_cases: 64, offset: 20, budget: 20, tolerance: 20, judged: deadline, drop: [reflex, reflex_early, reflex_slow]}
    control_cases: 256
    under_shifts: {cases: 128, simulator_cases: 16}
    shifts:
      g90_0: {gravity: [90, 0]}
      g0_45: {gravity: [0, 45]}
      g60_30: {gravity: [60, 30]}
      g25_60: {gravity: [25, 60]}
      g0_0: {gravity: [0, 0]}
      strong: {gravity: [0, -300]}
  reacher_w:
    options: {gravity: 8.5, gravity_axis: plane}
    data: {episodes: 12000, steps: 50, held_out_episodes: 400, held_out_steps: 115, hold: 5}
    encoder: {kind: conv, image_size: 32, latent: 192, width: 32}
    epochs: 3
    every_seed: true
    audited_seeds: 1
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 25, offset: 25, budget: 200, tolerance: 0.15, judged: any_step}
    strict: {cases: 512, planner_seeds: 1, simulator_cases: 64, offset: 25, budget: 25, tolerance: 0.03, judged: deadline}
    shifts:
      mild: {gravity: 7.5}
      strong: {gravity: 5}
  tworoom_w:
    options: {drift: [4, 2]}
    data: {episodes: 12000, steps: 50, held_out_episodes: 2000, held_out_steps: 115, hold: 5}
    encoder: {kind: conv, image_size: 32, latent: 192, width: 32}
    epochs: 3
    every_seed: true
    audited_seeds: 1
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 50, offset: 90, budget: 125, tolerance: 16, judged: any_step}
    strict: {cases: 512, planner_seeds: 1, simulator_cases: 256, offset: 20, budget: 25, tolerance: 16, judged: deadline, goals: uniform}
    shifts:
      mild: {drift: [1.5, 3.5]}
      strong: {drift: [-2, 3]}
  pusht:
    options: {gravity: [0, 0], damping: 0, data_policy: gentle, yielding_pusher: true}
    data: {episodes: 20000, steps: 40, held_out_episodes: 400, held_out_steps: 115, hold: 5}
    encoder: {kind: moments, image_size: 32, latent: 192, width: 6}
    epochs: 3
    every_seed: false
    most_seeds: 3
    audited_seeds: 1
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 10, offset: 10, budget: 50, tolerance: 20, judged: deadline}
    strict: {cases: 256, planner_seeds: 1, simulator_cases: 64, offset: 20, budget: 20, tolerance: 20, judged: deadline, drop: [reflex, reflex_early, reflex_slow]}
  reacher:
    options: {gravity: 0}
    data: {episodes: 12000, steps: 50, held_out_episodes: 400, held_out_steps: 115, hold: 5}
    encoder: {kind: conv, image_size: 32, latent: 192, width: 32}
    epochs: 3
    every_seed: true
    most_seeds: 3
    audited_seeds: 1
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 25, offset: 25, budget: 200, tolerance: 0.15, judged: any_step}
    strict: {cases: 256, planner_seeds: 1, simulator_cases: 64, offset: 25, budget: 25, tolerance: 0.07, judged: deadline}
  tworoom:
    options: {drift: [0, 0]}
    data: {episodes: 12000, steps: 50, held_out_episodes: 2000, held_out_steps: 115, hold: 5}
    encoder: {kind: conv, image_size: 32, latent: 192, width: 32}
    epochs: 3
    every_seed: true
    most_seeds: 3
    audited_seeds: 1
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 50, offset: 90, budget: 125, tolerance: 16, judged: any_step}
    strict: {cases: 256, planner_seeds: 1, simulator_cases: 256, offset: 20, budget: 25, tolerance: 16, judged: deadline, goals: uniform}
  ball_in_cup:
    options: {two_tone: true}
    data: {episodes: 12000, steps: 50, held_out_episodes: 1500, held_out_steps: 115, hold: 5}
    encoder: {kind: moments, image_size: 32, latent: 192, width: 6}
    epochs: 4
    every_seed: true
    most_seeds: 3
    audited_seeds: 1
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 10, offset: 5, budget: 50, tolerance: 0.025, judged: deadline}
    strict: {cases: 128, planner_seeds: 1, simulator_cases: 32, offset: 20, budget: 20, tolerance: 0.025, judged: deadline, goals: reached}

variants:
  wc0_orth05: {experiment: ablation, task: pusht_w, method: dwm, seeds: [0], loss: {lambda_wc: 0.0, lambda_orth: 0.5}}
  wc01_orth05: {experiment: ablation, task: pusht_w, method: dwm, seeds: [0], loss: {lambda_wc: 0.1, lambda_orth: 0.5}}
  wc02_orth05: {experiment: ablation, task: pusht_w, method: dwm, seeds: [0], loss: {lambda_wc: 0.2, lambda_orth: 0.5}}
  wc03_orth0: {experiment: ablation, task: pusht_w, method: dwm, seeds: [0], loss: {lambda_wc: 0.3, lambda_orth: 0.0}}
  wc03_orth01: {experiment: ablation, task: pusht_w, method: dwm, seeds: [0], loss: {lambda_wc: 0.3, lambda_orth: 0.1}}
  zero_action: {experiment: zero_action, task: pusht_w, method: lewm, seeds: [0], zero_action: 0.3}
  lewm_a: {experiment: search, task: reacher_w, method: lewm, loss: {lambda_sig: 0.09}}
  lewm_b: {experiment: search, task: reacher_w, method: lewm, loss: {lambda_sig: 0.01}}
  lewm_c: {experiment: search, task: reacher_w, method: lewm, loss: {lambda_sig: 0.03}}
  lewm_d: {experiment: search, task: reacher_w, method: lewm, loss: {lambda_sig: 0.27}}
  dwm_a: {experiment: search, task: reacher_w, method: dwm, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  dwm_b: {experiment: search, task: reacher_w, method: dwm, loss: {lambda_sig: 0.01, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  dwm_c: {experiment: search, task: reacher_w, method: dwm, loss: {lambda_sig: 0.03, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  dwm_d: {experiment: search, task: reacher_w, method: dwm, loss: {lambda_sig: 0.27, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  pusht_w_latent8_lewm: {experiment: regime, task: pusht_w, method: lewm, seeds: [0], overrides: {encoder.latent: 8}, loss: {lambda_sig: 0.09}}
  pusht_w_latent8_dwm: {experiment: regime, task: pusht_w, method: dwm, seeds: [0], overrides: {encoder.latent: 8}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  pusht_w_latent32_lewm: {experiment: regime, task: pusht_w, method: lewm, seeds: [0], overrides: {encoder.latent: 32}, loss: {lambda_sig: 0.09}}
  pusht_w_latent32_dwm: {experiment: regime, task: pusht_w, method: dwm, seeds: [0], overrides: {encoder.latent: 32}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  reacher_w_latent8_lewm: {experiment: regime, task: reacher_w, method: lewm, seeds: [0, 1], overrides: {encoder.latent: 8}, loss: {lambda_sig: 0.09}}
  reacher_w_latent8_dwm: {experiment: regime, task: reacher_w, method: dwm, seeds: [0, 1], overrides: {encoder.latent: 8}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  reacher_w_latent32_lewm: {experiment: regime, task: reacher_w, method: lewm, seeds: [0, 1], overrides: {encoder.latent: 32}, loss: {lambda_sig: 0.09}}
  reacher_w_latent32_dwm: {experiment: regime, task: reacher_w, method: dwm, seeds: [0, 1], overrides: {encoder.latent: 32}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  pusht_w_residual_lewm: {experiment: regime, task: pusht_w, method: lewm, seeds: [0], overrides: {model.residual: true}, loss: {lambda_sig: 0.09}}
  pusht_w_residual_dwm: {experiment: regime, task: pusht_w, method: dwm, seeds: [0], overrides: {model.residual: true}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  pusht_w_positions_dwm: {experiment: regime, task: pusht_w, method: dwm, seeds: [0], overrides: {objectives.dwm.every_position: true}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  pusht_w_vit_lewm: {experiment: regime, task: pusht_w, method: lewm, seeds: [0], overrides: {encoder: {kind: vit, patch: 8, depth: 1, heads: 2, background: true}}, loss: {lambda_sig: 0.09}}
  pusht_w_vit_dwm: {experiment: regime, task: pusht_w, method: dwm, seeds: [0], overrides: {encoder: {kind: vit, patch: 8, depth: 1, heads: 2, background: true}}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  reacher_w_vit_lewm: {experiment: regime, task: reacher_w, method: lewm, seeds: [0], overrides: {encoder: {kind: vit, patch: 8, depth: 1, heads: 2, background: true}}, loss: {lambda_sig: 0.09}}
  reacher_w_vit_dwm: {experiment: regime, task: reacher_w, method: dwm, seeds: [0], overrides: {encoder: {kind: vit, patch: 8, depth: 1, heads: 2, background: true}}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  pusht_w_no_bodies: {experiment: parts, task: pusht_w, method: compact, overrides: {encoder: {bodies: 0, moments: 6}}}
  pusht_w_no_correction: {experiment: parts, task: pusht_w, method: compact, overrides: {encoder.without: [correction]}}
  reacher_w_no_correction: {experiment: parts, task: reacher_w, method: compact, overrides: {encoder.without: [correction]}}
  pusht_w_no_anchor: {experiment: parts, task: pusht_w, method: compact, overrides: {objectives.compact.anchor: 0.0}}
  pusht_w_short_windows: {experiment: parts, task: pusht_w, method: compact, overrides: {objectives.compact.frames_ahead: 1}}
  pusht_w_no_refit: {experiment: parts, task: pusht_w, method: compact, overrides: {train.refit.updates: 0}}
  pusht_w_adamw: {experiment: parts, task: pusht_w, method: compact, overrides: {train: {optimiser: adamw, lr: 0.003, refit: {updates: 3500, optimiser: adamw, lr: 0.003}}}}
  pusht_w_transformer: {experiment: parts, task: pusht_w, method: compact, overrides: {model: {predictor: transformer, width: 64, depth: 2}, updates: 900, train.refit.updates: 1000, cem: {samples: 100, elites: 8}}}
  pusht_w_floor_every_blob: {experiment: parts, task: pusht_w, method: compact, overrides: {options.textured_floor: true, encoder.without: [heaviest]}}
  reacher_w_no_augmentation: {experiment: camera, task: reacher_w, method: compact, overrides: {encoder.without: [augmentation]}}
  pusht_w_floor_lewm: {experiment: clutter, task: pusht_w, method: lewm, seeds: [0, 1], overrides: {options.textured_floor: true}, loss: {lambda_sig: 0.09}}
  pusht_w_floor_dwm: {experiment: clutter, task: pusht_w, method: dwm, seeds: [0, 1], overrides: {options.textured_floor: true}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  pusht_w_floor_compact: {experiment: clutter, task: pusht_w, method: compact, seeds: [0, 1], overrides: {options.textured_floor: true}}
  pusht_w_distractors_lewm: {experiment: clutter, task: pusht_w, method: lewm, seeds: [0, 1], overrides: {options.distractors: 3}, loss: {lambda_sig: 0.09}}
  pusht_w_distractors_dwm: {experiment: clutter, task: pusht_w, method: dwm, seeds: [0, 1], overrides: {options.distractors: 3}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  pusht_w_distractors_compact: {experiment: clutter, task: pusht_w, method: compact, seeds: [0, 1], overrides: {options.distractors: 3}}
  reacher_w_floor_lewm: {experiment: clutter, task: reacher_w, method: lewm, seeds: [0, 1], overrides: {options.textured_floor: true}, loss: {lambda_sig: 0.09}}
  reacher_w_floor_dwm: {experiment: clutter, task: reacher_w, method: dwm, seeds: [0, 1], overrides: {options.textured_floor: true}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  reacher_w_floor_compact: {experiment: clutter, task: reacher_w, method: compact, seeds: [0, 1], overrides: {options.textured_floor: true}}
  reacher_w_distractors_lewm: {experiment: clutter, task: reacher_w, method: lewm, seeds: [0, 1], overrides: {options.distractors: 3}, loss: {lambda_sig: 0.09}}
  reacher_w_distractors_dwm: {experiment: clutter, task: reacher_w, method: dwm, seeds: [0, 1], overrides: {options.distractors: 3}, loss: {lambda_sig: 0.09, lambda_wc: 0.3, lambda_orth: 0.5, temperature: 0.07}}
  reacher_w_distractors_compact: {experiment: clutter, task: reacher_w, method: compact, seeds: [0, 1], overrides: {options.distractors: 3}}
