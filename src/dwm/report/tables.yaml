# Every table, over paper/numbers.json. tables.py says how to read an entry.

# The paper's own

table1:
  title: Table 1
  caption: >-
    Response of each head to {params.diagnostics.actions} other current actions, with the history fixed. Ratios are
    world over pred. The world head's scale is free, so the last three columns take it out or show it. {windows}
  rows: diagnostics
  scales: both
  where: &w_models {task: $w_tasks, variant: "", shift: ""}
  by: [task]
  with: {method: dwm}
  labels: 2
  columns:
    Task: ["{task:label}{row.train_seeds:star}{any_mark}", ""]
    Source: ["Ours, {scale}", Paper (reference)]
    Pred var (LeWM): ["{pred_variance[lewm]}", "{reference.sensitivity.$task.lewm}"]
    Pred var (DWM): ["{pred_variance}", "{reference.sensitivity.$task.dwm}"]
    World var (DWM): ["{world_variance}", "{reference.sensitivity.$task.world}"]
    Var ratio: ["{world_variance/pred_variance}", "{reference.sensitivity.$task.variance_ratio}"]
    Spread ratio: ["{world_spread/pred_spread}", "{reference.sensitivity.$task.spread_ratio}"]
    Var ratio, unit vectors: ["{world_unit_variance/pred_unit_variance}", –]
    World norm: ["{world_norm}", –]
    Pred norm: ["{pred_norm}", –]

table2:
  title: Table 2
  caption: >-
    Prediction error, with the paper's as a reference. Each model has a latent space of its own, so latent errors do
    not compare; those of its strict twin do. {windows}
  rows: diagnostics
  scales: both
  where: *w_models
  by: [task]
  labels: 3
  columns:
    Task: "{task:label}{row.error_seeds:star}{any_mark}"
    Our run: "{scale}"
    Metric: ["One step, {row.error_unit}", "{rollout}, {row.error_unit}"]
    LeWM: ["{one_step_error[lewm]}", "{rollout20_error[lewm]}"]
    DWM: ["{one_step_error[dwm]}", "{rollout20_error[dwm]}"]
    Change: ["{one_step_error[dwm]/one_step_error[lewm]:change}", "{rollout20_error[dwm]/rollout20_error[lewm]:change}"]
    "Paper: LeWM": ["{reference.error.$task.one_step.lewm}", "{reference.error.$task.rollout20.lewm}"]
    "Paper: DWM": ["{reference.error.$task.one_step.dwm}", "{reference.error.$task.rollout20.dwm}"]
    "Paper: change": ["{reference.error.$task.one_step.ratio:change}", "{reference.error.$task.rollout20.ratio:change}"]

table2_strict:
  title: Table 2, strict
  caption: >-
    Latent MSE over that of predicting no change, and the distance from the true state to the pose that the encodings
    nearest to the prediction have. The floor is that distance for the true frame's latent. Training episodes
    may be shorter than a 20-step rollout. {windows}
  rows: diagnostics
  scales: both
  where: *w_models
  labels: 3
  columns:
    Task: "{task:label}{row.train_seeds:star} ({study.tasks.$task.unit})"
    Our run: "{scale}"
    Model: &model "{model}{mark}"
    One step / no change: "{one_step_mse/one_step_still_mse}"
    Rollout@20 / no change: "{rollout20_mse/rollout20_still_mse}"
    One step, physical: "{one_step_pose_error}{row.audited_seeds:star}"
    Rollout@20, physical: "{rollout20_pose_error}{row.audited_seeds:star}"
    Floor, one step: "{one_step_pose_floor}"
    Floor, at 20: "{rollout20_pose_floor}"

table3: &table3
  title: Table 3
  caption: >-
    Loss weights on PushT-W under the {protocol} protocol. (0, 0) is the main LeWM run, and DWM's own weights its main
    run. {controls}
  rows: runs
  where: {task: pusht_w, method: [lewm, dwm], experiment: [main, ablation]}
  sort: [lambda_wc, lambda_orth]
  with: {task: pusht_w, protocol: paper}
  transposed: true
  columns:
    <<: &weights
      λ_wc: "{row.lambda_wc:g}"
      λ_orth: "{row.lambda_orth:g}"
      CEM success, %: "{cells.value:.1f}{cells.train_seeds:star}{mark}"
      95% interval: "[{cells.low:.0f}, {cells.high:.0f}]"
      Distance left, px: "{cells.distance}"
      Training seeds: "{cells.train_seeds}"
    Paper (reference), %: "{row.reference:.1f}"

table3_strict:
  <<: *table3
  title: Table 3, strict
  with: {task: pusht_w, protocol: strict}
  columns: *weights

table4:
  title: Table 4
  caption: >-
    Ball-in-Cup under the paper protocol, with 95% intervals over cases and training seeds. Each model plans
    with its own success head, and every case starts with the ball outside the cup. The rollout runs for the planning horizon.
  rows: cells
  scales: both
  where: {task: ball_in_cup, protocol: paper, experiment: main, method: [$players, $controls]}
  with: {task: ball_in_cup, protocol: paper}
  labels: 2
  columns:
    Model: *model
    Our run: "{scale}"
    n: "{cells.cases}"
    Seeds: "{cells.train_seeds:count}"
    CEM success, %: "{cells:success}"
    Rollout MSE: "{horizon_mean_mse}"
    MSE / no change: "{horizon_mean_mse/horizon_mean_still_mse}"
    "Paper: success, %": "{reference.success.$task.$method:.1f}"
    "Paper: MSE": "{reference.error.$task.horizon.$method}"

table5:
  title: Table 5
  caption: The tasks, from the parameters of this run.
  rows: runs
  where: {task: [pusht, pusht_w, reacher, reacher_w, tworoom, tworoom_w, $tasks]}
  by: [task]
  labels: 4
  columns:
    Task: "{task:label}"
    World effect: "{study.tasks.$task.world_effect}"
    Physical setting: "{study.tasks.$task.physics}"
    Paper (reference): "{reference.physics.$task}"
    Episodes × steps: "{episodes}"

# The paper scale

paper_scale:
  title: Goals reached at the paper's size
  caption: >-
    In percent, with paired 95% intervals. Strict cases are ones that doing nothing fails.
  rows: comparisons
  scales: paper
  where: {task: $tasks, experiment: [design, main, ood], protocol: [paper, strict], shift: ["", pooled]}
  labels: 2
  columns:
    Task: "{task:label}{row.train_seeds:star}"
    Test: "{test}"
    LeWM: "{cells.value[lewm]:.1f}"
    DWM: "{cells.value[dwm]:.1f}"
    DWM's gain: "{row.gain:+.1f}"
    Doing nothing: "{cells.value[idle]:.1f}"
    Best rule with no model: "{best_rule:.1f}"
    "Paper (reference): LeWM, DWM": "{printed}"

paper_scale_models:
  title: Each model at the paper's size
  caption: >-
    Success in percent, and the one-step latent error. Other tables count a seed only once both methods have it. Stale
    BatchNorm statistics are those that training left; success with them is on the first of the cases, and the
    same model's with fresh ones follows in brackets.
  rows: models
  scales: paper
  labels: 2
  columns:
    Task: "{task:label}"
    Model: "{method:label}, seed {row.train_seed}"
    The paper's test: "{row.success.design:.1f}"
    Its protocol: "{row.success.paper:.1f}"
    Strict: "{row.success.strict:.1f}"
    New gravities: "{row.success.pooled:.1f}"
    Error: "{row.metrics.one_step_mse:.3f}"
    Error of no change: "{row.metrics.one_step_still_mse:.2f}"
    Error, stale: "{row.metrics.stale_one_step_mse:.3f}"
    Success, stale: "{row.success.stale:.0f} ({row.success.not_stale:.0f})"

# Planning

planning:
  title: Planning
  caption: >-
    Success in percent, with 95% intervals over cases and training seeds. The best reflex is the best of five on these
    cases. The blind and simulator controls run on the first of the cases, as many as the last column says.
  rows: cells
  scales: both
  where: {protocol: [paper, strict], experiment: [design, main], method: $players}
  by: [task, experiment, protocol]
  labels: 3
  columns:
    Task: "{task:label}{row.train_seeds:star}"
    Our run: "{scale}"
    Protocol: "{protocol}"
    Cases: "{cases}"
    $players: "{cells:success}{mark}"
    $controls: "{cells.value:.1f}{mark}"
    Their cases: "{cells.cases[simulator]}"

validity:
  title: Which tests need a model
  caption: Success in percent. {rules.validity}
  rows: validity
  scales: both
  where: {protocol: [strict, paper], shift: ["", pooled]}
  labels: 4
  columns:
    Task: "{task:label}"
    Our run: "{scale}"
    Physics: "{physics}"
    Protocol: "{protocol}"
    Cases: "{cells.cases[lewm]}"
    Simulator: "{row.simulator:.1f}"
    Blind: "{row.blind:.1f}"
    Best rule: "{row.rule:.1f} ({row.best_rule})"
    Other reflex: "{row.unused_reflex:.1f}"
    LeWM: "{row.lewm:.1f}{cells.train_seeds[lewm]:star}"
    Fails on: "{row.failures}"

tests:
  title: Tests
  caption: >-
    Against LeWM, whose successes stand second. The z-test counts the first training and planner seed only, and takes
    its cases as independent. The gain and the change in distance are paired, over all cases and seeds. Holm's family
    is one method's rows at one scale, under one protocol. A p that rests on one training seed is over cases alone.
  rows: comparisons
  scales: both
  where: {protocol: [paper, strict], method: $players}
  labels: 5
  columns:
    Method: "{method:label}"
    Task: "{task:label}{row.train_seeds:star}{any_mark}"
    Our run: "{scale}"
    Protocol: "{protocol}"
    Physics: "{physics}"
    Successes: "{row.successes.0} : {row.successes.1} of {row.cases}"
    z: "{row.z:+.2f}"
    p: "{row.z_p:p}"
    Holm p: "{row.z_p_holm:p}"
    Gain, points: "{row.gain:+.1f}"
    Its Holm p: "{row.gain_p_holm:p}"
    Change in distance: "{row.distance:+.2g}"

protocols:
  title: Protocols
  caption: >-
    Offsets and budgets are in simulator steps; seeds are the planner's. Filtered goals are those that some reflexes fail.
  rows: cells
  where: {experiment: main}
  by: [task, protocol]
  labels: 4
  columns:
    Task: "{task:label}"
    Protocol: "{protocol}"
    Goals: "{goals}"
    Judged at: "{params.tasks.$task.$protocol.judged:words}"
    Offset: "{params.tasks.$task.$protocol.offset}"
    Budget: "{params.tasks.$task.$protocol.budget}"
    Tolerance: "{params.tasks.$task.$protocol.tolerance:g} {study.tasks.$task.unit}"
    Cases × seeds: "{row.cases} × {params.tasks.$task.$protocol.planner_seeds}"
    Simulator cases: "{cells.cases[simulator]}"
    CEM: "{cem}"

costs:
  title: The same models under three costs
  caption: >-
    Strict success in percent, and paired differences in points. The last two columns are changes from the paper's
    cost. A task's cost is chosen by both methods' mean on tuning cases, with their first seed.
  rows: costs
  labels: 2
  columns:
    Task: "{task:label}{row.train_seeds:star}"
    Cost: "{cost}"
    Tuning: "{row.tuning:.1f}"
    Chosen: "{row.chosen}"
    LeWM: "{row.lewm.value:.1f}"
    DWM: "{row.dwm.value:.1f}"
    DWM − LeWM: "{row.gain:+.1f}"
    Change in LeWM: "{row.lewm_change:+.1f}"
    Change in that gap: "{row.gain_change:+.1f}"

# Variants and diagnostics

vit:
  title: A learned ViT, strict protocol
  caption: >-
    Success in percent, and paired differences in points, with 95% intervals over cases and training seeds. The control
    is DWM whose second view keeps its own action. A model learns if LeWM is 15 points above the best rule with no model.
    The data policy holds each action for five steps, except in the last row, which has cases of its own.
  rows: vit
  where: {protocol: strict, task: $tasks}
  sort: [task, change, updates]
  labels: 2
  columns:
    Task: "{task:label}"
    Training: "{row.name}{row.train_seeds:star}"
    Best rule: "{row.rule:.1f}"
    Learns: "{row.learns:yes}"
    LeWM: "{row.success.lewm.value:.1f}"
    DWM: "{row.success.dwm.value:.1f}"
    Control: "{row.success.same.value:.1f}"
    DWM − LeWM: "{row.gain:+.1f}"
    DWM − control: "{row.separation:+.1f}"

weights:
  title: Other loss weights
  caption: >-
    DWM's strict success, and its gain over LeWM on the same seeds. A gradient is the norm of a weighted term's on the
    world model after training, over that of L_pred.
  rows: weights
  sort: [task, lambda_wc, lambda_orth]
  columns:
    Task: "{task:label}{row.train_seeds:star}{mark}"
    λ_wc: "{row.lambda_wc:g}"
    λ_orth: "{row.lambda_orth:g}"
    Gradient, L_wc: "{gradient_wc/gradient_pred:.2f}"
    Gradient, L_orth: "{gradient_orth/gradient_pred:.2f}"
    Success, %: "{row.success:success}"
    Gain, points: "{row.gain:+.1f}"

search:
  title: Loss search
  caption: >-
    Each method's search over its loss settings: strict protocol. The pick is made on the tuning
    cases, and changes no default.
  rows: runs
  where: {experiment: search}
  labels: 2
  columns:
    Model: "{method:label} on {task:label}{cells.train_seeds:star}{mark}"
    Loss: "{row.loss:loss}"
    Tuning cases, %: "{cells.value[split=tuning]:.1f}"
    Picked: "{row.picked}"
    Evaluation cases, %: "{cells:success}"

variants:
  title: Variants
  caption: Success over all of a variant's training seeds.
  rows: runs
  has: variant
  labels: 3
  columns:
    Variant: "{variant}{cells.train_seeds:star}{mark}"
    Model: "{method:label} on {task:label}"
    Changes: "{changes}"
    Seeds: "{cells.train_seeds}"
    Paper protocol, %: "{cells[protocol=paper]:success}"
    Strict protocol, %: "{cells:success}"

world_head:
  title: What the world head holds
  caption: >-
    MSE to the encoded frame that the simulator reaches under the null action, over that of predicting no change.
    An MLP is fitted to those frames on training windows. The positive control has the world head's shape
    and input, and is trained on them too.
  rows: diagnostics
  where: {task: $tasks}
  has: probe_zero_mse
  labels: 2
  columns:
    Task: "{task:label}*"
    Model: "{model}"
    Zero vector: "{probe_zero_mse/probe_present_mse:.2f}"
    z_world: "{probe_world_mse/probe_present_mse:.2f}"
    MLP on z_world: "{probe_world_mlp_mse/probe_present_mse:.2f}"
    MLP on z: "{probe_present_mlp_mse/probe_present_mse:.2f}"
    Positive control: "{probe_state_mlp_mse/probe_present_mse:.2f}"
    Pred head, null action: "{probe_pred_mse/probe_present_mse:.2f}"

health:
  title: Health of every model
  caption: "{rules.health}"
  rows: health
  labels: 3
  columns:
    Task: "{task:label}"
    Model: "{model}, seed {row.train_seed}"
    Held-out probe R²: "{row.r2:pairs}"
    Effective rank: "{row.effective_rank:.1f} of {row.latent_size}"
    Rollout / no change: "{row.rollout_ratio:.3f}"
    Flag: "{row.flag:flag}"

# Claims

verdicts:
  title: Verdicts
  caption: "{rules.verdicts} Brackets hold 95% intervals; a verdict takes one that is widened for the number of claims."
  rows: claims
  labels: 8
  columns:
    Claim: "{row.claim}"
    Measure: "{row.measure}"
    Stage: "{row.stage}"
    Paper (reference): "{theirs}"
    Ours, the paper's way: "{ours[protocol=paper]}"
    Verdict: "{verdict[protocol=paper]}"
    Ours, strict: "{ours}"
    Strict verdict: "{verdict}"

# Short forms

short_verdicts:
  view_of: [verdicts]
  title: Verdicts
  caption: >-
    {rules.verdicts} These intervals are widened for the number of claims. A dash stands for a measure that the claim lacks. The last column says which verdicts are from the
    recorded GPU run.
  rows: claims
  labels: 4
  columns:
    The paper's claim: "{row.claim}"
    Measured its way: "{verdict[protocol=paper]}"
    Measured strictly: "{verdict}"
    At the paper scale: "{scale_of_claim}"
