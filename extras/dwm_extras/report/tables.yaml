# The extras' tables. src/dwm/report/tables.py says how to read an entry.

standings:
  title: The W tasks
  caption: >-
    Strict success in percent, and paired gains in points, with 95% intervals over cases and training seeds. Unless a
    row says otherwise, all have the same planner: {params.cem.iterations} rounds of {params.cem.samples} rollouts. Compact's own has
    {params.objectives.compact.overrides.cem.iterations} rounds of {params.objectives.compact.overrides.cem.samples}.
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
    $amount_columns: "{won_back.share:.0f}"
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
    $amount_columns: "{adaptations.change.value:+.0f} {adaptations.chose}"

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
    Model: "{model}{mark}"
    As predicted: "{share}"
    In the simulator: "{true_world_share:.1%}"
