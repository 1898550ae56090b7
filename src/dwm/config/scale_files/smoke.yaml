# Every stage in a second or two, for tests. Its numbers mean nothing.
scale: smoke
output: runs/smoke
model: {width: 16, heads: 2, head_dim: 8, mlp: 16, head_hidden: 16}
train: {batch_size: 16}
cem: {samples: 6, elites: 2, iterations: 2}
diagnostics: {windows: 24, actions: 3}
success_head: {examples: 32, steps: 5, width: 8}
study: {most_variant_updates: 4}

every_task:
  data: {episodes: 16, held_out_episodes: 12}
  epochs: 1
  paper: {cases: 4, planner_seeds: 2, simulator_cases: 1, budget: 25}
  strict: {cases: 4, simulator_cases: 1}

tasks:
  pusht_w: {data: {idle_episodes: 8}, control_cases: null}
  tworoom_w: {data: {held_out_episodes: 100}}
  ball_in_cup: {data: {held_out_episodes: 60}}
