# §5.1 and Appendix A. docs/differences.md lists the few exceptions.
scale: paper
output: runs/paper
# What Figures 3–4 and Tables 1–5 need, and no more.
study: {methods: [lewm, dwm], seeds: [0], experiments: [ablation, zero_action], additions: false}
loss: {directions: 1024}
model: {width: 192, depth: 6, heads: 16, head_dim: 64, mlp: 2048, head_hidden: 2048, dropout: 0.1, residual: false}
train: {lr: 0.00005, batch_size: 128, warmup: 0.01, schedule: epoch, precision: bf16, compile: cuda}
cem: {samples: 300, elites: 30, iterations: 10, hold: false}
diagnostics: {windows: 4000}
success_head: {examples: 100000, steps: 10000, width: 512}

every_task:
  data: {steps: 200, held_out_episodes: 500, held_out_steps: 200, hold: 1}
  encoder: {kind: vit, image_size: 224, latent: 192, width: 192, patch: 14, depth: 12, heads: 3}
  audited_seeds: null
  stale_cases: 100
  # The paper's 50 cases with three planner seeds, and 250 more with one.
  paper: {cases: 300, repeated_cases: 50}

tasks:
  pusht_w:
    options: {two_tone: false, data_policy: weak}
    data: {episodes: 3200, idle_episodes: 180000}
    control_cases: null
    paper: {simulator_cases: 50}
    strict: {cases: 256}
    ood: [g90_0, g0_45]
    under_shifts: {cases: 50}
    epochs: 5
    updates: 20360  # five passes as LeWM's library counts them: 90% of 181 windows an episode
    cem: {iterations: 30}
  pusht:
    options: {two_tone: false, data_policy: weak}
    data: {episodes: 3200}
    epochs: 5
    updates: 20360
    cem: {iterations: 30}
  reacher_w: {data: {episodes: 10000}, epochs: 20}
  reacher: {data: {episodes: 10000}, epochs: 20}
  tworoom_w: {data: {episodes: 2000, held_out_episodes: 6000, held_out_steps: 115}, epochs: 100}
  tworoom: {data: {episodes: 2000, held_out_episodes: 2000, held_out_steps: 115}, epochs: 100}
  ball_in_cup: {options: {two_tone: false, catcher_hold: 5}, data: {episodes: 800}, epochs: 20}
