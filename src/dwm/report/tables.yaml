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
    not compare; the companion table's do. {audited}{windows}
  rows: diagnostics
  scales: both
  where: *w_models
  by: [task]
  labels: 3
  columns:
    Task: "{task:label}{row.train_seeds:star}{any_mark}"
    Our run: "{scale}"
    Metric: ["One step, {row.error_unit}", "{rollout}, {row.error_unit}"]
    LeWM: ["{one_step_error[lewm]}", "{rollout20_error[lewm]}"]
    DWM: ["{one_step_error[dwm]}", "{rollout20_error[dwm]}"]
    Change: ["{one_step_error[dwm]/one_step_error[lewm]:change}", "{rollout20_error[dwm]/rollout20_error[lewm]:change}"]
    "Paper: LeWM": ["{reference.error.$task.one_step.lewm}", "{reference.error.$task.rollout20.lewm}"]
    "Paper: DWM": ["{reference.error.$task.one_step.dwm}", "{reference.error.$task.rollout20.dwm}"]
    "Paper: change":
      - "{reference.error.$task.one_step.dwm/reference.error.$task.one_step.lewm:change}"
      - "{reference.error.$task.rollout20.dwm/reference.error.$task.rollout20.lewm:change}"

table2_companion:
  title: Table 2, companion
  caption: >-
    Latent MSE over that of predicting no change, and the distance from the true state to the pose that the encodings
    nearest to the prediction have. The floor is that distance for the true frame's latent. {audited}Training episodes
    may be shorter than a 20-step rollout. {sample}
  rows: diagnostics
  where: *w_models
  labels: 2
  columns:
    Task: "{task:label} ({study.tasks.$task.unit})"
    Model: &model "{model}{mark}"
    One step / no change: "{one_step_mse/one_step_still_mse}"
    Rollout@20 / no change: "{rollout20_mse/rollout20_still_mse}"
    One step, physical: "{one_step_pose_error}"
    Rollout@20, physical: "{rollout20_pose_error}"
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
      CEM success, %: &level "{cells.value:.1f}{mark}"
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
  where: {task: ball_in_cup, protocol: paper, experiment: main, method: [$papers_players, $controls]}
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

planning_strict: &planning
  title: Planning, strict protocol
  caption: >-
    Success in percent, with 95% intervals over cases and training seeds. The best reflex is the best of five on these
    cases. The blind and simulator controls run on the first of the cases, as many as the last column says.
  rows: cells
  scales: both
  where: {experiment: [design, main], method: $players, protocol: strict}
  by: [task, experiment, protocol]
  labels: 2
  columns:
    Task: "{task:label}{row.train_seeds:star}"
    Our run: "{scale}"
    Cases: "{cases}"
    $players: "{cells:success}{mark}"
    $controls: *level
    Their cases: "{cells.cases[simulator]}"

planning_paper:
  <<: *planning
  title: Planning, paper protocol
  where: {experiment: [design, main], method: $players, protocol: paper}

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
    LeWM: "{row.lewm:.1f}"
    Fails on: "{row.failures}"

idle_fails:
  title: Where idling fails
  caption: >-
    Success in percent under the paper protocol, on the cases that the null action does not solve, over all training
    and planner seeds.
  rows: cells
  where: {experiment: main, method: $players, protocol: paper}
  by: [task, protocol]
  columns:
    Task: "{task:label}"
    Cases: "{row.cases}"
    That idling fails: "{row.idle_fails_cases}"
    $players: "{cells.idle_fails:.1f}"

reflexes:
  title: Where the reflex fails
  caption: >-
    Strict success in percent of each reflex, and of each model on the cases that the plain reflex fails. A reflex that
    filtered a task's cases solves none of them.
  rows: cells
  where: {experiment: main, protocol: strict, method: reflex}
  columns:
    Task: "{task:label}"
    $reflexes: *level
    Reflex fails: "{row.reflex_fails_cases} of {row.cases}"
    $players: "{cells.reflex_fails:.1f}"

with_pusher:
  title: PushT with the pusher counted
  caption: >-
    Success in percent of the same episodes, at their last step. LeWM's own rule counts the pusher's offset and the T's
    as one distance. The simulator control minimises the T's alone.
  rows: cells
  where: {experiment: main}
  has: with_pusher
  by: [task, protocol]
  labels: 3
  columns:
    Task: ["{task:label}", ""]
    Protocol: ["{protocol}", ""]
    Judged on: [the T alone, and the pusher]
    $players: &both ["{cells.value:.1f}", "{cells.with_pusher.value:.1f}"]
    $controls: *both

tests_strict: &tests
  title: Tests, strict protocol
  caption: >-
    Against LeWM, whose successes stand second. The z-test counts the first training and planner seed only, and takes
    its cases as independent. The gain and the change in distance are paired, over all cases and seeds. Holm's family
    is one method's rows at one scale. A p that rests on one training seed is over cases alone.
  rows: comparisons
  scales: both
  where: {protocol: strict, method: $players}
  labels: 4
  columns:
    Method: "{method:label}"
    Task: "{task:label}{row.train_seeds:star}{any_mark}"
    Our run: "{scale}"
    Physics: "{physics}"
    Successes: "{row.successes.0} : {row.successes.1} of {row.cases}"
    z: "{row.z:+.2f}"
    p: "{row.z_p:p}"
    Holm p: "{row.z_p_holm:p}"
    Gain, points: "{row.gain:+.1f}"
    Its Holm p: "{row.gain_p_holm:p}"
    Change in distance: "{row.distance:+.2g}"

tests_paper: {<<: *tests, title: "Tests, paper protocol", where: {protocol: paper, method: $players}}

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

# The paper's own kind of model

vit: &vit
  title: A learned ViT, strict protocol
  caption: >-
    Success in percent, and paired differences in points, with 95% intervals over cases and training seeds. The control
    is DWM whose second view keeps its own action. A rung learns if LeWM is 15 points above the best rule with no model.
    A rung with unheld actions has cases of its own.
  rows: vit
  where: {protocol: strict, task: $tasks}
  sort: [task, change, updates]
  labels: 2
  columns: &vit_columns
    Task: "{task:label}"
    Training: "{row.name}{row.train_seeds:star}"
    Best rule: "{row.rule:.1f}"
    Learns: "{row.learns:yes}"
    LeWM: "{row.success.lewm.value:.1f}"
    DWM: "{row.success.dwm.value:.1f}"
    Control: "{row.success.same.value:.1f}"
    DWM − LeWM: "{row.gain:+.1f}"
    DWM − control: "{row.separation:+.1f}"

vit_means:
  title: A learned ViT, as a mean over the W tasks
  caption: >-
    Paired differences in points, with 95% intervals, on each task's first rung. Stale statistics are those that
    training left, as the paper's recipe has them.
  rows: vit_means
  labels: 2
  columns:
    Trainings: "{source}"
    Protocol: "{protocol}"
    DWM − LeWM: "{row.gain:+.1f}"
    DWM − control: "{row.separation:+.1f}"
    Control − LeWM: "{row.control:+.1f}"

headline:
  title: Goals reached by small models
  caption: >-
    In percent, on {params.tasks.pusht_w.strict.cases} cases that doing nothing fails. Brackets hold 95% intervals.
  rows: vit
  where: {protocol: strict, task: $tasks}
  has: first
  labels: 2
  columns:
    Task: ["{task:label}", ""]
    Encoder: [small and hand-designed, a learned ViT]
    LeWM: ["{cells.value[lewm]:.1f}", "{row.success.lewm.value:.1f}"]
    DWM: ["{cells.value[dwm]:.1f}", "{row.success.dwm.value:.1f}"]
    DWM's gain: ["{comparisons.gain[dwm]:+.1f}", "{row.gain:+.1f}"]
    Best rule with no model: "{row.rule:.1f}"

vit_paper: {<<: *vit, title: "A learned ViT, paper protocol", where: {protocol: paper, task: $tasks}}

vit_table1:
  title: Table 1, with a learned ViT
  caption: Response of each head to other current actions, with the history fixed. Ratios are world over pred.
  rows: runs
  where: &vit_runs {task: $tasks, experiment: vit}
  labels: 2
  columns:
    Task: "{task:label}"
    Model: *model
    Pred var: "{pred_variance}"
    World var: "{world_variance}"
    Var ratio: "{world_variance/pred_variance}"
    Spread ratio: "{world_spread/pred_spread}"
    Var ratio, unit vectors: "{world_unit_variance/pred_unit_variance}"
    World norm: "{world_norm}"
    Pred norm: "{pred_norm}"

vit_table2:
  title: Table 2, with a learned ViT
  caption: >-
    Prediction error, as a mean over training seeds: latent MSE, that over the MSE of predicting no change, and the
    physical error in the task's unit. The health table has each model's probes.
  rows: runs
  where: *vit_runs
  labels: 2
  columns:
    Task: "{task:label} ({study.tasks.$task.unit})"
    Model: *model
    One step: "{one_step_mse}"
    Rollout@20: "{rollout20_mse}"
    One step / no change: "{one_step_mse/one_step_still_mse}"
    Rollout@20 / no change: "{rollout20_mse/rollout20_still_mse}"
    One step, physical: "{one_step_pose_error}"
    Rollout@20, physical: "{rollout20_pose_error}"

stale:
  title: Stale BatchNorm statistics
  caption: >-
    Each model with its statistics estimated again, and with those that its training left. Stale success is of the first
    256 strict cases, and of the paper protocol's with one planner seed.
  rows: stale
  where: {task: $tasks}
  labels: 2
  columns:
    Task: "{task:label}"
    Model: "{model}{row.train_seeds:star}"
    One-step MSE: "{one_step_mse}"
    Stale, least: "{row.least}"
    Stale, greatest: "{row.most}"
    Rollout@20 MSE: "{rollout20_mse}"
    Rollout@20, stale: "{stale_rollout20_mse}"
    Strict, %: "{fresh[protocol=strict]:.1f}"
    Strict, stale: "{cells.value[experiment=stale]:.1f}"
    Paper protocol, %: "{fresh[protocol=paper]:.1f}"
    Paper protocol, stale: "{cells.value[experiment=stale,protocol=paper]:.1f}"

# Whether the tests could have seen an effect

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

world_head:
  title: What the world head holds
  caption: >-
    MSE to the encoded frame that the simulator reaches under the null action, over that of predicting no change; first
    training seed. An MLP is fitted to those frames on training windows. The positive control has the world head's shape
    and input, and is trained on them too.
  rows: diagnostics
  where: {task: $tasks}
  has: probe_zero_mse
  labels: 2
  columns:
    Task: "{task:label}"
    Model: "{model}"
    Zero vector: "{probe_zero_mse/probe_present_mse:.2f}"
    z_world: "{probe_world_mse/probe_present_mse:.2f}"
    MLP on z_world: "{probe_world_mlp_mse/probe_present_mse:.2f}"
    MLP on z: "{probe_present_mlp_mse/probe_present_mse:.2f}"
    Positive control: "{probe_state_mlp_mse/probe_present_mse:.2f}"
    Pred head, null action: "{probe_pred_mse/probe_present_mse:.2f}"

chance:
  title: The paper's gain by chance
  caption: >-
    Each simulated study sets two of our trainings of one method against each other, on 50 cases of each W task, so its
    true gain is 0. The last two columns give the percentage of studies that show the paper's mean gain or more.
  rows: chance
  labels: 2
  columns:
    Trainings: "{source}"
    Protocol: "{protocol}"
    Studies: "{row.studies:,}"
    Deviation of the mean gain: "{row.deviation:.1f}"
    On the mean: "{row.on_the_mean:.2f}"
    On some task: "{row.on_some_task:.1f}"

# Variants

zero_action:
  title: Zero-action mix
  caption: Idle windows in place of others, at the same budget.
  rows: runs
  where: {experiment: zero_action}
  columns:
    Model: ["{method:label} on {task:label}{mark[main]}", "{method:label} on {task:label}{mark}"]
    Idle windows: [0%, "{row.zero_action:.0%}"]
    Seeds: ["{cells.train_seeds[main]}", "{cells.train_seeds}"]
    Paper protocol, %: ["{cells[main,protocol=paper]:success}", "{cells[protocol=paper]:success}"]
    Strict protocol, %: ["{cells[main]:success}", "{cells:success}"]
    Paper (reference), %: ["{reference.success.$task.$method:.1f}", "{row.reference:.1f}"]

search:
  title: Loss search
  caption: >-
    Each method's search over its loss settings: strict protocol, one training seed. The pick is made on the tuning
    cases, and changes no default.
  rows: runs
  where: {experiment: search}
  labels: 2
  columns:
    Model: "{method:label} on {task:label}{mark}"
    Loss: "{row.loss:loss}"
    Tuning cases, %: "{cells.value[split=tuning]:.1f}"
    Picked: "{row.picked}"
    Evaluation cases, %: "{cells:success}"

regime:
  title: Regimes
  caption: >-
    Success under the strict protocol, with 95% intervals over cases and the training seeds that both methods have.
  rows: regimes
  labels: 2
  columns:
    Task: "{task:label}"
    Regime: "{regime}"
    Latent: "{row.latent}"
    Seeds: "{row.train_seeds}"
    LeWM, %: "{row.success.lewm:success}"
    DWM, %: "{row.success.dwm:success}"
    Gain, points: "{row.gain:+.1f}"

clutter:
  title: Through clutter
  caption: >-
    Strict success in percent of models that train and plan in clutter, and the share that this is of the same seeds'
    success with none. Only DWM's gain tests its idea, since Compact was tuned for clutter and the others were not.
  rows: clutter
  labels: 3
  columns:
    Task: "{task:label}"
    In view: "{row.view}"
    Model: "{method:label}{row.train_seeds:star}{mark}"
    Success: "{row:success}"
    Clean: "{row.clean:.1f}"
    Kept: "{row.value/row.clean:.0%}"
    Gain over LeWM: "{row.gain:+.1f}"

variants:
  title: Variants
  caption: Success over all of a variant's training seeds.
  rows: runs
  has: variant
  labels: 3
  columns:
    Variant: "{variant}{mark}"
    Model: "{method:label} on {task:label}"
    Changes: "{changes}"
    Seeds: "{cells.train_seeds}"
    Paper protocol, %: "{cells[protocol=paper]:success}"
    Strict protocol, %: "{cells:success}"

# Diagnostics

null_future:
  title: The null-action future
  caption: >-
    MSE to the encoded frame that the simulator reaches under the null action, over that of predicting no change. Linear
    maps are fitted on training windows. {sample}
  rows: diagnostics
  where: *w_models
  labels: 2
  columns:
    Task: "{task:label}"
    Model: *model
    z_world: "{null_world_mse/null_still_mse}"
    z_world, linear map: "{null_world_mapped_mse/null_still_mse}"
    No change, linear map: "{null_still_mapped_mse/null_still_mse}"
    Pred head, null action: "{null_pred_mse/null_still_mse}"

stability:
  title: Stability of z_action
  caption: >-
    z_action under new physics against z_action under the training physics, from the same state and actions. Shuffled
    pairs show what an offset alone would score. As a reference, the paper has a cosine of
    {reference.stability.cosine:.4f} and an effect MSE of {reference.stability.effect_mse}. {sample}
  rows: diagnostics
  has: shift
  labels: 2
  columns:
    Physics: "{task:label} {physics}"
    Model: *model
    Cosine: "{cosine:.4f}"
    Cosine, shuffled: "{shuffled_cosine:.4f}"
    Cosine, centred: "{centred_cosine:.4f}"
    Effect MSE: "{effect_mse:.4f}"
    Effect MSE, shuffled: "{shuffled_effect_mse:.4f}"

world_share:
  title: The world's share of the motion
  caption: >-
    The squared change of the latent under the null action, over that plus the squared change that the action adds.
    Intervals allow for the episodes and for the model's error. The simulator's is measured in the same model's latents.
    Held-out windows, and the first training seed.
  rows: diagnostics
  has: share
  labels: 2
  columns:
    Task: "{task:label}"
    Model: *model
    As predicted: "{share}"
    In the simulator: "{true_world_share:.1%}"

loss_terms:
  title: The terms of DWM's loss
  caption: >-
    DWM's loss after training. A gradient is the norm of a weighted term's on the world model, over that of L_pred; the
    cosine is between those two.
  rows: regimes
  with: {method: dwm}
  labels: 2
  columns:
    Task: "{task:label}"
    Regime: "{regime}"
    L_pred: "{term_pred:.3f}"
    L_wc: "{term_wc:.3f}"
    L_orth: "{term_orth:.3f}"
    Gradient, SIGReg: "{gradient_sigreg/gradient_pred:.2f}"
    Gradient, L_wc: "{gradient_wc/gradient_pred:.2f}"
    Gradient, L_orth: "{gradient_orth/gradient_pred:.2f}"
    Cosine, L_wc: "{cosine_wc:+.2f}"
    Cosine, L_orth: "{cosine_orth:+.2f}"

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

camera:
  title: Through a faulty camera
  caption: >-
    Success in percent on the first of the strict cases, and the share of it that is kept: with pixel noise of σ = 2;
    with frames 5% dimmer; with 224² frames that are resized; and with those frames also moved, blurred, tinted and
    saved as JPEG. The last three columns have the first seed alone, and the goal image has the fault too. A denoiser
    of ours repairs each frame before LeWM or DWM sees it, so what they keep is mostly its doing.{repair}
  rows: cameras
  labels: 2
  columns:
    Task: "{task:label}"
    Model: "{model}"
    Cases × seeds: "{row.cases} × {row.train_seeds}"
    Clean: "{row.clean:.1f}"
    Noise: "{row.kept.noise:.0%}"
    Dimmer: "{row.kept.dim:.0%}"
    Dimmer, no repair: "{row.kept.dim_unrepaired:.0%}"
    Resized: "{row.kept.resize:.0%}"
    Webcam: "{row.kept.webcam:.0%}"

# Claims

verdicts:
  title: Verdicts
  caption: >-
    A claim with no strict twin has a dash for it. The last column says which verdicts are from the recorded run at the paper
    scale. The evidence and the rule have a table of their own.
  rows: claims
  labels: 4
  columns:
    The paper's claim: "{row.claim}"
    Measured its way: "{verdict[protocol=paper]}"
    Measured strictly: "{verdict}"
    At the paper scale: "{scale_of_claim}"

ledger:
  title: Ledger
  caption: "{rules.verdicts}"
  rows: claims
  labels: 9
  columns:
    Claim: "{row.claim}"
    Measure: "{row.measure}"
    Stage: "{row.stage}"
    Paper (reference): "{theirs}"
    Ours, the paper's way: "{ours[protocol=paper]}"
    Verdict: "{verdict[protocol=paper]}"
    Ours, strict: "{ours}"
    Strict verdict: "{verdict}"
    Changes with the regime: "{elsewhere}"

# Compact, and adaptation

standings:
  title: The W tasks
  caption: >-
    Strict success in percent, and paired gains in points, with 95% intervals over cases and training seeds. The study's
    planner is the CEM that LeWM and DWM have at this scale.
  rows: standings
  columns:
    Method: "{model}{planner}"
    PushT-W: "{row.tasks.pusht_w.value:.1f}{mark[task=pusht_w]}"
    Reacher-W: "{row.tasks.reacher_w.value:.1f}{mark[task=reacher_w]}"
    TwoRoom-W: "{row.tasks.tworoom_w.value:.1f}{mark[task=tworoom_w]}"
    Mean: "{row.mean:success}"
    Over LeWM: "{row.leads.lewm:+.1f}"
    Over DWM: "{row.leads.dwm:+.1f}"

parts:
  title: What each part is worth
  caption: >-
    Strict success in percent when one part is taken out or swapped, and the change in points, paired by case and seed.
    A row with clutter is set against the whole method in that clutter. With no anchor, or with moments in place of
    the bodies, the loss changes too: to LeWM's, with an inverse-dynamics term. The transformer is slower, so it has fewer
    updates and CEM samples. No ablation was tuned.
  rows: parts
  labels: 2
  columns:
    Task: "{task:label}"
    Model: "{model}{row.train_seeds:star}{mark}"
    Success: "{cells.value:.1f}"
    Change: "{row.change:+.1f}"

shifts:
  title: New physics
  caption: Strict success in percent, from the training physics to the shifted ones, with no adaptation.
  rows: recoveries
  by: [task, shift]
  with: {experiment: adapt}
  columns:
    Shift: &shift "{task:label}{any_mark}, {named_physics}"
    $players: "{recoveries.before:.1f} to {cells.value:.1f}"
    $controls: "{cells.value:.1f}"

adaptation:
  title: Adaptation
  caption: >-
    The percentage of its lost success that a model wins back, as a mean over the shifts that cost it {rules.costly:g}
    points or more; rows with other shifts do not compare. Then, in points and over all shifts and amounts: the worst
    change in success, with an interval that allows for their number, and success less LeWM's by the same method, or
    else by tuning, on the seeds that both have. Each seed has its own draw of experience.
  rows: won_back
  where: {method: $players}
  by: [method, way]
  columns:
    Model: "{method:label}, {way}"
    Shifts × seeds: "{row.shifts} × {row.train_seeds}"
    $amounts: "{won_back.share:.0f}"
    Worst: "{row.worst:+.0f}"
    Over LeWM: "{adapted_leads.gain:+.1f}"

choices:
  title: What adaptation chose
  caption: The change in strict success, in points, and the methods that the seeds chose on held-out experience.
  rows: adaptations
  has: chose
  by: [task, shift, method, way]
  labels: 2
  columns:
    Shift: *shift
    Model: "{method:label}"
    $amounts: "{adaptations.change.value:+.0f} {adaptations.chose}"
