# docs/parameters.md explains every key. `dwm scale smoke|cpu|paper` switches the sizes.
# Keys at their defaults are spelled out, since DVC's -S sets only those that are here.
scale: cpu
output: .

study:
  tasks: [pusht_w, reacher_w, tworoom_w, pusht, reacher, tworoom, ball_in_cup]
  methods: [lewm, dwm]
  seeds: [0, 1, 2, 3, 4]
  experiments: null
  additions: true
  most_variant_updates: null

loss:
  lambda_sig: 0.09
  directions: 32
  lambda_wc: 0.3
  lambda_orth: 0.5
  temperature: 0.07

model:
  predictor: transformer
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

cem: {samples: 64, elites: 8, iterations: 5, horizon: 5, hold: true, solver: cem, cost: goal, slow_power: 2.0, slow_mix: 0.0}
diagnostics: {windows: 2000, actions: 16}
success_head: {examples: 30000, steps: 2000, width: 128}

objectives:
  dwm: {every_position: false, same_action: false}

tasks:
  pusht_w:
    options: {gravity: [45, 25], damping: 0.92, data_policy: gentle, yielding_pusher: true, two_tone: false}
    data: {episodes: 20000, steps: 40, held_out_episodes: 400, held_out_steps: 115, idle_episodes: 20000, hold: 5}
    encoder: {kind: moments, image_size: 32, latent: 192, width: 6, patch: 4, depth: 2, heads: 1, background: false, name: '', pretrained: false, frozen: false, proprio: []}
    epochs: 3
    updates: null
    every_seed: true
    most_seeds: null
    audited_seeds: 5
    cem: {samples: null, elites: null, iterations: null, horizon: null, hold: null, solver: null, cost: null, slow_power: null, slow_mix: null}
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 10, offset: 10, budget: 50, tolerance: 20, judged: deadline, goals: episode, drop: [], repeated_cases: null}
    strict: {cases: 512, planner_seeds: 1, simulator_cases: 64, offset: 20, budget: 20, tolerance: 20, judged: deadline, drop: [reflex, reflex_early, reflex_slow], goals: episode, repeated_cases: null}
    control_cases: 256
    under_shifts: {cases: 128, simulator_cases: 16}
    stale_cases: 256
    ood: null
    shifts:
      g90_0: {gravity: [90, 0]}
      g0_45: {gravity: [0, 45]}
      g60_30: {gravity: [60, 30]}
      g25_60: {gravity: [25, 60]}
      g0_0: {gravity: [0, 0]}
  reacher_w:
    options: {gravity: 8.5, gravity_axis: plane}
    data: {episodes: 12000, steps: 50, held_out_episodes: 400, held_out_steps: 115, hold: 5, idle_episodes: 0}
    encoder: {kind: conv, image_size: 32, latent: 192, width: 32, patch: 4, depth: 2, heads: 1, background: false, name: '', pretrained: false, frozen: false, proprio: []}
    epochs: 3
    updates: null
    every_seed: true
    most_seeds: null
    audited_seeds: 1
    cem: {samples: null, elites: null, iterations: null, horizon: null, hold: null, solver: null, cost: null, slow_power: null, slow_mix: null}
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 25, offset: 25, budget: 200, tolerance: 0.15, judged: any_step, goals: episode, drop: [], repeated_cases: null}
    strict: {cases: 512, planner_seeds: 1, simulator_cases: 64, offset: 25, budget: 25, tolerance: 0.03, judged: deadline, goals: episode, drop: [], repeated_cases: null}
    control_cases: null
    under_shifts: {cases: null, simulator_cases: null}
    stale_cases: 256
    ood: null
    shifts: {}
  tworoom_w:
    options: {drift: [4, 2]}
    data: {episodes: 12000, steps: 50, held_out_episodes: 2000, held_out_steps: 115, hold: 5, idle_episodes: 0}
    encoder: {kind: conv, image_size: 32, latent: 192, width: 32, patch: 4, depth: 2, heads: 1, background: false, name: '', pretrained: false, frozen: false, proprio: []}
    epochs: 3
    updates: null
    every_seed: true
    most_seeds: null
    audited_seeds: 1
    cem: {samples: null, elites: null, iterations: null, horizon: null, hold: null, solver: null, cost: null, slow_power: null, slow_mix: null}
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 50, offset: 90, budget: 125, tolerance: 16, judged: any_step, goals: episode, drop: [], repeated_cases: null}
    strict: {cases: 512, planner_seeds: 1, simulator_cases: 256, offset: 20, budget: 25, tolerance: 16, judged: deadline, goals: uniform, drop: [], repeated_cases: null}
    control_cases: null
    under_shifts: {cases: null, simulator_cases: null}
    stale_cases: 256
    ood: null
    shifts: {}
  pusht:
    options: {gravity: [0, 0], damping: 0, data_policy: gentle, yielding_pusher: true, two_tone: false}
    data: {episodes: 20000, steps: 40, held_out_episodes: 400, held_out_steps: 115, hold: 5, idle_episodes: 0}
    encoder: {kind: moments, image_size: 32, latent: 192, width: 6, patch: 4, depth: 2, heads: 1, background: false, name: '', pretrained: false, frozen: false, proprio: []}
    epochs: 3
    updates: null
    every_seed: true
    most_seeds: 3
    audited_seeds: 1
    cem: {samples: null, elites: null, iterations: null, horizon: null, hold: null, solver: null, cost: null, slow_power: null, slow_mix: null}
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 10, offset: 10, budget: 50, tolerance: 20, judged: deadline, goals: episode, drop: [], repeated_cases: null}
    strict: {cases: 256, planner_seeds: 1, simulator_cases: 64, offset: 20, budget: 20, tolerance: 20, judged: deadline, drop: [reflex, reflex_early, reflex_slow], goals: episode, repeated_cases: null}
    control_cases: null
    under_shifts: {cases: null, simulator_cases: null}
    stale_cases: 256
    ood: null
    shifts: {}
  reacher:
    options: {gravity: 0, gravity_axis: plane}
    data: {episodes: 12000, steps: 50, held_out_episodes: 400, held_out_steps: 115, hold: 5, idle_episodes: 0}
    encoder: {kind: conv, image_size: 32, latent: 192, width: 32, patch: 4, depth: 2, heads: 1, background: false, name: '', pretrained: false, frozen: false, proprio: []}
    epochs: 3
    updates: null
    every_seed: true
    most_seeds: 3
    audited_seeds: 1
    cem: {samples: null, elites: null, iterations: null, horizon: null, hold: null, solver: null, cost: null, slow_power: null, slow_mix: null}
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 25, offset: 25, budget: 200, tolerance: 0.15, judged: any_step, goals: episode, drop: [], repeated_cases: null}
    strict: {cases: 256, planner_seeds: 1, simulator_cases: 64, offset: 25, budget: 25, tolerance: 0.07, judged: deadline, goals: episode, drop: [], repeated_cases: null}
    control_cases: null
    under_shifts: {cases: null, simulator_cases: null}
    stale_cases: 256
    ood: null
    shifts: {}
  tworoom:
    options: {drift: [0, 0]}
    data: {episodes: 12000, steps: 50, held_out_episodes: 2000, held_out_steps: 115, hold: 5, idle_episodes: 0}
    encoder: {kind: conv, image_size: 32, latent: 192, width: 32, patch: 4, depth: 2, heads: 1, background: false, name: '', pretrained: false, frozen: false, proprio: []}
    epochs: 3
    updates: null
    every_seed: true
    most_seeds: 3
    audited_seeds: 1
    cem: {samples: null, elites: null, iterations: null, horizon: null, hold: null, solver: null, cost: null, slow_power: null, slow_mix: null}
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 50, offset: 90, budget: 125, tolerance: 16, judged: any_step, goals: episode, drop: [], repeated_cases: null}
    strict: {cases: 256, planner_seeds: 1, simulator_cases: 256, offset: 20, budget: 25, tolerance: 16, judged: deadline, goals: uniform, drop: [], repeated_cases: null}
    control_cases: null
    under_shifts: {cases: null, simulator_cases: null}
    stale_cases: 256
    ood: null
    shifts: {}
  ball_in_cup:
    options: {two_tone: true, catcher_hold: 1}
    data: {episodes: 12000, steps: 50, held_out_episodes: 1500, held_out_steps: 115, hold: 5, idle_episodes: 0}
    encoder: {kind: moments, image_size: 32, latent: 192, width: 6, patch: 4, depth: 2, heads: 1, background: false, name: '', pretrained: false, frozen: false, proprio: []}
    epochs: 4
    updates: null
    every_seed: true
    most_seeds: 3
    audited_seeds: 1
    cem: {samples: null, elites: null, iterations: null, horizon: null, hold: null, solver: null, cost: null, slow_power: null, slow_mix: null}
    paper: {cases: 50, planner_seeds: 3, simulator_cases: 10, offset: 5, budget: 50, tolerance: 0.025, judged: deadline, goals: episode, drop: [], repeated_cases: null}
    strict: {cases: 128, planner_seeds: 1, simulator_cases: 32, offset: 20, budget: 20, tolerance: 0.025, judged: deadline, goals: reached, drop: [], repeated_cases: null}
    control_cases: null
    under_shifts: {cases: null, simulator_cases: null}
    stale_cases: 256
    ood: null
    shifts: {}

# Each entry is a grid of runs. `loss: paper` fixes the paper's weights, so that an experiment on
# the weights above leaves those runs alone. A narrowed study runs only the entries that it asks for.
variants:
  table3:
    experiment: ablation
    task: pusht_w
    method: dwm
    seeds: [0]
    grid:
      - {loss.lambda_wc: [0.0, 0.1, 0.2], loss.lambda_orth: [0.5]}
      - {loss.lambda_wc: [0.3], loss.lambda_orth: [0.0, 0.1]}
    name: wc{lambda_wc}_orth{lambda_orth}
  zero_action: {experiment: zero_action, task: pusht_w, method: lewm, seeds: [0], zero_action: 0.3}

  # The paper's own kind of model, made smaller. `same` is DWM with nothing to separate.
  vit:
    experiment: vit
    loss: paper
    seeds: [0, 1, 2]
    overrides:
      encoder: {kind: vit, image_size: 32, latent: 64, width: 64, patch: 8, depth: 1, heads: 8}
      model: {head_hidden: 512, dropout: 0.1}
      train: {lr: 0.003, warmup: 0.01, schedule: epoch}
      loss: {directions: 128}
    # `epochs` is the paper's, and sets only how often the rate falls. Means take a task's first rung.
    grid:
      - together.rung:
          pusht_w_4k: {task: pusht_w, epochs: 5, updates: 4000}
          reacher_w_4k: {task: reacher_w, epochs: 20, updates: 4000}
          tworoom_w_4k: {task: tworoom_w, epochs: 100, updates: 4000}
          pusht_w_1k: {task: pusht_w, epochs: 5, updates: 1000}
          reacher_w_1k: {task: reacher_w, epochs: 20, updates: 1000}
          tworoom_w_1k: {task: tworoom_w, epochs: 100, updates: 1000}
          pusht_w_20k: {task: pusht_w, epochs: 5, updates: 20000, seeds: [0]}
          reacher_w_20k: {task: reacher_w, epochs: 20, updates: 20000, seeds: [0]}
          tworoom_w_20k: {task: tworoom_w, epochs: 100, updates: 20000, seeds: [0]}
          tworoom_w_unheld: {task: tworoom_w, epochs: 100, updates: 4000, seeds: [0], data.hold: 1, paper.simulator_cases: 2, strict.simulator_cases: 16}
        together.method:
          lewm: {method: lewm}
          dwm: {method: dwm}
          same: {method: dwm, objectives.dwm.same_action: true}
    name: vit_{rung}_{method}

  stronger:
    experiment: weights
    method: dwm
    seeds: [0]
    loss: paper
    grid:
      task: [pusht_w, reacher_w, tworoom_w]
      together.times:
        x3: {loss.lambda_wc: 0.9, loss.lambda_orth: 1.5, seeds: [0, 1, 2]}
        x10: {loss.lambda_wc: 3.0, loss.lambda_orth: 5.0}
    name: '{task}_weights_{times}'
  tworoom_w_table3:
    experiment: weights
    task: tworoom_w
    method: dwm
    seeds: [0]
    loss: paper
    grid:
      - {loss.lambda_wc: [0.0, 0.1, 0.2], loss.lambda_orth: [0.5]}
      - {loss.lambda_wc: [0.3], loss.lambda_orth: [0.0, 0.1]}
    name: '{task}_wc{lambda_wc}_orth{lambda_orth}'

  search:
    experiment: search
    task: reacher_w
    loss: paper
    grid: {method: [lewm, dwm], loss.lambda_sig: {a: 0.09, b: 0.01, c: 0.03, d: 0.27}}
    name: '{method}_{lambda_sig}'
