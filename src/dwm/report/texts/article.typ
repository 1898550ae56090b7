// Every number of ours comes from numbers.json. A sentence that is true only of some outcomes
// stands after a `holds`, and a run that fails one gets results.typ in place of this text.
#import "common.typ": *
#show: styled.with(
  "Does separating world effects from actions help a planner?",
  "A reproducibility study of DWM",
)

#let W = ("pusht_w", "reacher_w", "tworoom_w")
#let flat = ("pusht", "reacher", "tworoom")
#let weights = numbers.study.methods.at("dwm", default: (:))
#holds(
  params.scale == "cpu" and numbers.study.left_out == () and params.study.seeds.len() == 5
    and params.study.methods == ("lewm", "dwm") and "agents" not in numbers.study,
  "the whole study, at the cpu scale",
)
#holds((weights.lambda_sig, weights.lambda_wc, weights.lambda_orth) == (0.09, 0.3, 0.5), "the paper's loss weights")

#holds("paper_scale" in numbers, "the records of the paper scale")

// PushT-W at the paper's size.
#let large = numbers.paper_scale
#let large-tests = (
  design: (experiment: "design", protocol: "paper", shift: ""),
  paper: (experiment: "main", protocol: "paper", shift: ""),
  strict: (experiment: "main", protocol: "strict", shift: ""),
  pooled: (experiment: "ood", protocol: "paper", shift: "pooled"),
)
#let large-one(section, test, ..keys) = one(section, of: large, task: "pusht_w", ..large-tests.at(test), ..keys)
#let large-cell(test, method) = large-one("cells", test, method: method)
#let large-gain(test) = large-one("comparisons", test).gain
#let large-points(test) = starred(points(large-gain(test)), large-one("comparisons", test).train_seeds)
#let large-validity(test) = large-one("validity", test)
#let large-metrics(method) = one("diagnostics", of: large, task: "pusht_w", method: method, shift: "")
#let pairs = large-one("comparisons", "paper").train_seeds
#let trainings = if pairs == 1 [one training of each] else [#pairs trainings of each]
#let printed = numbers.reference.success.pusht_w
#let printed-gain = printed.dwm - printed.lewm

#let mean = finding("mean").first()
#let gain(task) = one("comparisons", task: task, protocol: "strict", method: "dwm", shift: "").gain
#let theirs(task, method) = cell(task, method, protocol: "paper")
#let rung(task, protocol: "strict") = one("vit", task: task, protocol: protocol, first: true)
#let vit = one("vit_means", experiment: "vit", protocol: "strict")
#let stale(task) = all("stale", task: task)
#let fresh-error(entry) = one("diagnostics", variant: entry.variant, shift: "").one_step_mse
#let probed(guess, variants: false) = W.map(task => {
  let d = if variants { one("diagnostics", variant: rung(task).variants.dwm) } else { diagnosed(task, "dwm") }
  d.at("probe_" + guess + "_mse") / d.probe_present_mse
})
#let two = fixed.with(digits: 2)
#let whole = percent.with(digits: 0)
#let costed(task, cost) = one("costs", task: task, cost: cost)
#let of-rung(r, contrast) = starred(points(r.at(contrast)), r.train_seeds)
#let frame = params.tasks.pusht_w.encoder.image_size

#holds(mean.ours.low < 0 and mean.ours.high < mean.reference, "a mean gain that is neither clear nor the paper's")
#holds(vit.gain.low < 0 and vit.gain.high < mean.reference, "a ViT whose mean gain is neither clear nor the paper's")
#holds(vit.separation.low < 0 and W.all(task => rung(task).separation.low < 0), "a DWM that does not beat its control")
#holds(W.all(task => rung(task).gain.low < 0 and rung(task).gain.high > 0), "a ViT with no clear difference on any task")
#holds(all("costs").all(c => c.gain.low < 0), "no cost under which DWM is clearly ahead")
#holds(costed("tworoom_w", "nearest").lewm_change.low > gain("tworoom_w").high, "a cost that moves TwoRoom-W more than DWM does")
#let lewm-of(r) = one("stale", variant: r.variants.lewm)
#let lengths(task) = all("vit", task: task, protocol: "strict", change: "").sorted(key: r => r.updates)
#let (shortest, .., longest) = lengths("pusht_w")
#holds(W.all(task => lengths(task).last().gain.low < 0 and lengths(task).last().separation.low < 0), "no gain after the longest training")
#holds(lengths("tworoom_w").last().gain.value < 1, "a lead on TwoRoom-W that the longest training removes")
#let (trained, hurried) = (rung("pusht_w"), shortest).map(lewm-of)
#let paper-error = numbers.reference.error.pusht_w.one_step
#let three = fixed.with(digits: 3)
#holds(large.study.params.tasks.pusht_w.encoder.image_size == 224, "a paper scale with the paper's frames")
#holds(large-validity("paper").failures == (), "a valid test at the paper scale")
#holds(large-gain("paper").low < 0 and large-gain("paper").high < printed-gain, "a gain at the paper scale that is neither clear nor the paper's")
#holds(large-metrics("lewm").one_step_mse < 1.5 * paper-error.dwm and large-metrics("lewm").stale_one_step_mse < paper-error.lewm / 3, "a full-size LeWM that predicts as well as the paper's DWM")
#holds(calc.abs(large-cell("paper", "idle").value - printed.lewm) < 5, "idling that scores as the paper's LeWM does")
#holds(fresh-error(trained) < paper-error.lewm / 3 and trained.least > paper-error.lewm, "stale statistics that spoil the small ViT on PushT-W")
#holds(fresh-error(hurried) > 0.8 * paper-error.lewm, "a short training with the paper's error")
#holds(W.slice(1).map(stale).flatten().all(e => e.most < 1.5 * fresh-error(e)), "stale statistics that spare the other tasks")
#holds(probed("world").zip(probed("zero")).all(((a, b)) => calc.abs(a / b - 1) < 0.15), "a z_world that scores as the zero vector does")
#holds(calc.max(..probed("world_mlp")) < 1 and calc.max(..probed("pred")) < 0.3, "a z_world and a pred head that hold the null future")
#holds(theirs("tworoom_w", "idle").value > 90, "a test that idling passes")
#let unit-ratio(d) = d.world_unit_variance / d.pred_unit_variance
#let of-vit(model) = W.map(task => one("diagnostics", variant: rung(task).variants.at(model)))
#holds(of-vit("dwm").all(d => unit-ratio(d) < 0.1) and of-vit("same").all(d => unit-ratio(d) > 0.5), "a ViT whose world head ignores the action, unlike its control's")

#block(inset: (x: 1cm), above: 1.4em)[
  #set text(size: 9.5pt)
  *Abstract.* DWM adds a second head and two losses to LeWM, a world model that plans from pixels, so that it keeps what
  the world does by itself apart from what actions do. Its authors report a gain of #fixed(mean.reference) points of planning
  success on three tasks with such world effects, and release no code. We rebuild the method and the tasks, and do not find that gain. We train PushT-W at the paper's size,
  where it reports #fixed(printed-gain) points: on #large-cell("paper", "lewm").cases cases of its protocol, and with #trainings model, DWM minus LeWM is #points(large-gain("paper")).
  Every experiment is also run with small models on two CPU cores, where the paper's protocol cannot rank them. Under a stricter protocol of our own, the mean gain there is #points(mean.ours) points with hand-designed encoders,
  and #points(vit.gain) with a small ViT. The planner's cost moves success more than DWM does: choosing it for each task changes LeWM's mean by #points(costed("mean", "chosen").lewm_change) points.
  The paper's mechanism does reproduce, since the second head learns to ignore the action. The other tasks were not trained at the paper's size, so a gain there is not ruled out.
]

= Introduction

A block slides down a tilted table whether or not anyone pushes it (@fig:figure1). A world model that is trained only to predict the next
frame has no reason to tell that motion from the motion that its actions cause. Zhang et al. @dwm argue that this
entanglement is why LeWM @lewm plans badly wherever the world moves by itself. Their remedy, DWM, costs nothing at test time.
They claim that it plans better where the world moves, loses nothing where it does not, isolates the world's effect in one head,
predicts better, and holds up under new gravities. We test each claim.

#found[*At the paper's own size, DWM does not plan better on PushT-W.* The paper reports that it reaches #fixed(printed-gain, digits: 0) percentage points more of its goals than LeWM. Our LeWM reaches #percent(large-cell("paper", "lewm")) of #large-cell("paper", "lewm").cases goals and our DWM
  #percent(large-cell("paper", "dwm")), with #trainings on a GPU.]
#found[*Small models show no gain either.* On three tasks in which the world moves by itself, the paper reports #fixed(mean.reference) points. On harder cases of our own, with five trainings of each, DWM minus LeWM is #fixed(mean.ours.value) points, with a 95% interval from #fixed(mean.ours.low) to #fixed(mean.ours.high, sign: true).]
#found[*How plans are scored matters more than DWM does.* The paper scores a plan by where it ends. Scoring it by how near it ever comes to the goal takes the same small LeWM from #whole(costed("tworoom_w", "goal").lewm) to #whole(costed("tworoom_w", "nearest").lewm) on TwoRoom-W.]
#found[*One of the paper's tests needs no model.* As we rebuilt TwoRoom-W, its drift carries the agent to the goal, so doing nothing solves #whole(theirs("tworoom_w", "idle")) of the cases.]
- *The second head does learn to ignore the action*, with the small ViT and nearly so at the paper's size. But no gain follows from that: with the small ViT, DWM minus a control that has its losses and nothing to separate is #points(vit.separation).
- *We cannot explain why the paper's LeWM is so poor.* Its prediction error is #paper-error.lewm, and its DWM's #paper-error.dwm. Our full-size LeWM has #starred(three(large-metrics("lewm").one_step_mse), pairs), though each error is in its own model's latent space.

Figures 1 to 4 and Tables 1 to 5 regenerate the paper's, under its own numbers. Those with an A are our additions. Brackets hold 95% intervals, and an asterisk marks what rests on one training seed.

#pictured("figure1", of: 1, width: 62%, placement: auto)[One episode, and what each model expects of its actions from the history alone. The top row leaves the actions out, and a green shadow is where they really lead.]

*Related work.* DINO-WM @dinowm plans in the features of a frozen encoder, and LeWM learns its encoder with the predictor. Delta-JEPA @delta requires that the action can be read from the latent's
change, and MotionJEPA @motion repairs LeWM's failure on a floor whose texture is new in each episode. Two works separate world from action with no second head: Dueling World Models @dueling subtract
a prediction's mean over actions, and FlowMo-WM @flowmo infers a hidden drift from a long history. Two audits of LeWM bear on ours. CLEAR-LeWM @clear drops cases that start solved and tightens the rules, and
LeWM's published checkpoints then solve 70% of PushT, 43% of Reacher and 58% of TwoRoom. Singh @singh retrains LeWM on TwoRoom, and finds that stale BatchNorm statistics inflate its validation loss up to 300 times, though not that of the authors' own checkpoint.
We know @dinowm @dueling @flowmo from their abstracts, and @motion from its repository.

= What we test

== Tasks

The _world effect_ is what happens when the agent does nothing. The paper adds one to three standard tasks: gravity slides PushT's block @pusht, gravity pulls Reacher's
arm @dmc, and a drift carries TwoRoom's agent. It calls these the W tasks, and keeps their flat twins and Ball-in-Cup @dmc as further tests. We rebuilt all seven from its
description (@tab:table5, @fig:tasks). One reading had to change: along the axis that the paper gives, Reacher's gravity is parallel to both hinges and
moves nothing, so ours acts in the arm's plane.

#pictured("tasks", width: 92%, placement: auto)[Each task from one start, and after a while in which nobody acts. The small models see these frames at #frame².]

== LeWM and DWM

An encoder φ maps each frame to a latent $z$ (@fig:figure2). From the last few latents and the actions between them, a predictor $g$ forms a state $r$, which the pred head reads as the
next latent $hat(z)$. LeWM trains on the distance to the encoded next frame $z'$, and on SIGReg, which prevents collapse by holding random projections of a batch to a
standard normal:

$ L_"LeWM" = L_"pred" + lambda_"sig" L_"sig", quad L_"pred" = "mean" (hat(z) - z')^2. $

DWM reads $r$ with a second head too, and calls its output z_world and the remainder z_action. Each of the $B$ windows of a batch is seen twice, the second time with
another window's last action, which gives $tilde(z)_"world"$. With $s_(i j) = cos(z_("world", i), tilde(z)_("world", j)) slash tau$,

$ L_"wc" = -1 / (2 B) sum_i (log e^(s_(i i)) / (sum_j e^(s_(i j))) + log e^(s_(i i)) / (sum_j e^(s_(j i)))),
  quad L_"orth" = "mean" abs(cos(z_"world", z_"action")), $
$ L_"DWM" = L_"LeWM" + lambda_"wc" L_"wc" + lambda_"orth" L_"orth". $

The first new term asks z_world to tell states apart while it ignores the current action, and the second asks the two parts to be orthogonal. Both reach the planner only
through the encoder and predictor that they help to shape. To plan, the cross-entropy method (CEM) searches for the actions whose last predicted latent is nearest to that of
a goal image, runs the first five of them, and plans again.

#pictured("figure2", of: 2, width: 84%, placement: auto)[LeWM in grey, and in orange what DWM adds. Only the grey part plans.]

== Scale

We work at two scales, and never pool them. The _paper scale_ has the paper's sizes, and needs a GPU (@sec:large). The main study, at the _cpu scale_, keeps the paper's latent of #params.tasks.pusht_w.encoder.latent and its loss weights. The rest is smaller: frames of #frame² for its 224², a
hand-designed encoder for its ViT, #params.model.depth predictor blocks of width #params.model.width for its 6 of 192, heads of #params.model.head_hidden hidden units for its 2,048, and no dropout. CEM tries #params.cem.samples plans in each of #params.cem.iterations rounds, which is #(params.cem.samples * params.cem.iterations) rollouts for a decision, where the paper has 3,000 to 9,000. A training takes a
minute or two of one core. @sec:vit keeps closer to the paper's model. Within a task LeWM and DWM share their episodes, initial weights, batches, number of updates, cases and planner. Most shared settings were chosen on
LeWM, which may favour it (@sec:differences).

== Protocols, controls and statistics

A _case_ is a start from a held-out episode, and a goal image. The _paper protocol_ follows the paper's Appendix A. The _strict protocol_ is ours, and differs in four ways (@tab:protocols). It drops every
case that doing nothing would solve, and on PushT those that some reflexes solve. It always judges success at one deadline, never at any step. It has its own distances to the goal, time limits and tolerances.
And on TwoRoom it draws goals uniformly from the places in reach, where the paper takes them from an episode. So the two protocols' rates do not compare, and a strict rate is no reproduction of a figure in the paper.

Controls run on the same cases: the null action; random actions; five _reflexes_, which read the true state and move the controlled body straight to its place in the goal, and of which we show the best; CEM
on the true simulator; and that CEM when it is _blind_, with the physics of the flat twin. A test of a W task counts as valid if the simulator passes it, and neither the blind
one nor a rule with no model comes near.

The paper's three seeds vary the planner alone. Ours vary the training, and an interval treats both the cases and the seeds as samples, with Student's $t$ for each. Differences are paired by case and
seed. A dagger marks a model whose latent has collapsed, predicts no better than no change, or lacks a quantity that the task is judged on.

= PushT-W at the paper's size <sec:large>

#let (large-lewm, large-dwm) = ("lewm", "dwm").map(large-metrics)
#let large-gpus = listed(large.machines)
#let unpaired = all("models", of: large, task: "pusht_w").filter(m => all("models", of: large, task: "pusht_w", train_seed: m.train_seed).len() == 1)
#holds(("design", "pooled").all(test => large-validity(test).failures == ("LeWM",)) and large-validity("strict").failures == ("simulator",), "three tests at the paper scale that fall short")
#holds(large-tests.keys().all(test => large-gain(test).low < 0), "no test at the paper scale with a clear gain")
#holds((large-lewm, large-dwm).all(d => d.r2_angle > 0.7 and d.r2_angle < 0.9 and calc.min(d.r2_block, d.r2_pusher) > 0.98), "full-size models that hold the places, and most of the angle")

This is our best evidence. It has the paper's ViT-tiny on 224×224 frames, and its predictor, learning rate, schedule and CEM, on one #large-gpus. The paper gives five epochs, which we infer to be #grouped(large.study.params.tasks.pusht_w.updates) updates. Nothing was tuned.
The run is recorded, and `dvc repro` does not repeat it; `docs/paper-scale.md` says how it was made. Both models learn the task. A probe reads the places of the pusher and the block almost exactly, and the block's angle with an R² of
#starred(two(large-lewm.r2_angle), pairs) for LeWM and #starred(two(large-dwm.r2_angle), pairs) for DWM. That is under the 0.9 that we ask of a model, so both have a dagger.

#tabled("paper_scale", placement: auto, size: 7.5pt, columns: (auto, auto, auto, auto, auto, 1fr, 1.3fr, 1.6fr))

*Planning.* The paper's own test has #large-cell("design", "lewm").cases cases, on which DWM minus LeWM is #large-points("design") (@tab:paper_scale). We extend it to #large-cell("paper", "lewm").cases, where the difference is #large-points("paper"). That test is valid: LeWM is
#fixed(large-validity("paper").lewm - large-validity("paper").rule) points above the best rule with no model, and on the first #large-cell("paper", "simulator").cases cases the simulator solves #whole(large-validity("paper").simulator) and the blind one #whole(large-validity("paper").blind). So our verdict on PushT-W under the paper protocol comes from it#if pairs == 1 [, and is provisional, since it rests on one training seed].
The other three tests fall short of our rule (@tab:validity). On the first #large-cell("design", "lewm").cases cases LeWM is only #fixed(large-validity("design").lewm - large-validity("design").rule) points above the best rule, and under the new gravities only #fixed(large-validity("pooled").lewm - large-validity("pooled").rule). On the strict cases the simulator solves only #whole(large-validity("strict").simulator).
Their intervals still exclude gains above #listed(("design", "pooled", "strict").map(test => starred(fixed(large-gain(test).high), pairs))) points, where the paper reports #fixed(printed-gain), and #fixed(numbers.reference.ood.dwm - numbers.reference.ood.lewm) under the new gravities. The strict verdict stays the cpu scale's.
#for m in unpaired [
  A further training of #(lewm: "LeWM", dwm: "DWM").at(m.method), which has no twin yet and so counts in no comparison, solves #percent(m.success.paper) of the #large-cell("paper", "lewm").cases cases and #percent(m.success.strict) of the strict ones (#linked("paper_scale_models")).
]

*Prediction.* The paper prints a one-step error of #paper-error.lewm for LeWM and #paper-error.dwm for DWM. Ours are #starred(three(large-lewm.one_step_mse), pairs) and #starred(three(large-dwm.one_step_mse), pairs) (@tab:table2), so our LeWM is near the paper's DWM, with the caution that each error is in a latent space of its own.
The running statistics of BatchNorm can lag behind the weights; we call them _stale_, and estimate them again after training. They do not explain the gap: with those that training left, LeWM's error is #starred(three(large-lewm.stale_one_step_mse), pairs).
#if "epoch2_stale_one_step_mse" in large-lewm [Only an unfinished training is far worse, with #starred(two(large-lewm.epoch2_stale_one_step_mse), 1) after two epochs of the five.]
LeWM's own code also lowers its rate at every update, which leaves the statistics less stale than the five stairs that the paper describes and we follow. So we cannot explain the paper's LeWM. It scores about what doing nothing does on our rebuilt task, #whole(printed.lewm) against #whole(large-cell("paper", "idle")).

= The paper's claims

#let final = numbers.claims.map(c => c.verdicts.at(if c.findings.any(f => f.protocol == "strict") { "strict" } else { "paper" }))
#let count(verdict) = final.filter(v => v == verdict).len()

We drew #final.len() claims from the paper (@tab:short_verdicts, whose caption defines each verdict). By the strict verdict, or the only one that a claim has, #count("smaller than claimed, on our test") gains are smaller than claimed, which does not say that DWM is worse.
Of the rest, we count #listed(("supported", "mixed", "contradicted", "inconclusive", "untestable here").filter(v => count(v) > 0).map(v => str(count(v)) + " " + v)).
These are verdicts on our rebuild, at the cpu scale unless the table says otherwise, and @sec:ledger has the evidence.

#tabled("short_verdicts", placement: auto)

== Planning

#let simulated = theirs("pusht_w", "simulator")
#holds(all("validity", protocol: "strict", shift: "").all(test => test.failures == ()), "strict W tests that are valid")
#holds(W.slice(1).all(task => theirs(task, "lewm").value > 95 and theirs(task, "dwm").value > 95), "models at the ceiling of the paper protocol")
#holds(theirs("pusht_w", "lewm").value < numbers.reference.success.pusht_w.lewm and simulated.value < 90, "a hard PushT-W")
#holds(one("validity", task: "reacher_w", protocol: "paper").failures == (), "a valid Reacher-W under the paper protocol")
#holds(calc.abs(gain("tworoom").value - gain("tworoom_w").value) < 1, "the same lead on both TwoRooms")
#holds(flat.slice(1).all(task => reflex(task).value > cell(task, "lewm").value), "a reflex that beats LeWM on flat tasks")

Under the paper protocol our small LeWM does not give the paper's numbers (@fig:figure3). It solves #percent(theirs("reacher_w", "lewm")) of Reacher-W and
#percent(theirs("tworoom_w", "lewm")) of TwoRoom-W, where the paper has #whole(numbers.reference.success.reacher_w.lewm) and #whole(numbers.reference.success.tworoom_w.lewm), and DWM is at the ceiling with it.
In our TwoRoom-W the drift carries the agent to a wall, where most goals lie, so idling solves #whole(theirs("tworoom_w", "idle")) and the test needs no model. Our Reacher-W does need one, and is valid by our rule. But a pass
near the goal at any step counts, so random actions solve #whole(theirs("reacher_w", "random")), and two models at the ceiling cannot be ranked. PushT-W is hard for another reason: the block must still be at its goal long after it could first get there, and CEM on the true simulator
solves only #calc.round(simulated.value * simulated.cases / 100) of the #simulated.cases cases that it ran, and LeWM #percent(theirs("pusht_w", "lewm")). The paper reports no such controls, and its rates suggest that its tasks
differ from ours in ways that it does not state. These three tests are no evidence for DWM or against it.

#pictured("figure3", of: 3, placement: auto)[Planning under the paper protocol. A bar means little unless it stands well above the best rule with no model. #linked("planning") has every control.]

#let compared = all("comparisons", protocol: "strict", method: "dwm")
#holds(compared.all(c => c.gain_p_holm > 0.05), "no comparison that survives Holm's correction")

At the cpu scale the three strict W tests are valid (@tab:validity), so claims about planning rest on them (@fig:figure3_strict). DWM minus LeWM is #points(gain("pusht_w")) on PushT-W, #points(gain("reacher_w")) on Reacher-W and #points(gain("tworoom_w")) on
TwoRoom-W. After Holm's correction none of its #compared.len() strict comparisons with LeWM differs from 0; the least $p$ is #fixed(calc.min(..compared.map(c => c.gain_p_holm)), digits: 2). So we cannot say that DWM is worse. But the interval of the mean, #points(mean.ours), lies far below the paper's
#fixed(mean.reference).

DWM's one lead, on TwoRoom-W, need not come from the world effect: flat TwoRoom has no such effect, and shows the same lead, #points(gain("tworoom")), though with three seeds its interval is wide.
The flat tasks are weak tests even under the strict protocol: a reflex beats LeWM on Reacher, by
#percent(reflex("reacher")) to #percent(cell("reacher", "lewm")), and on TwoRoom, by #percent(reflex("tworoom")) to #percent(cell("tworoom", "lewm")).

#pictured("figure3_strict", placement: auto)[Figure 3 under the strict protocol, where a model is needed.]

== The two heads, and prediction

#let dwms = W.map(task => diagnosed(task, "dwm"))
#let over(above, below) = dwms.map(d => d.at(above) / d.at(below))
#holds(calc.max(..over("world_variance", "pred_variance")) < 0.01 and calc.max(..over("world_norm", "pred_norm")) < 0.25, "a small world head that hardly varies")
#holds(W.all(task => diagnosed(task, "dwm").one_step_error > diagnosed(task, "lewm").one_step_error), "a higher one-step error for DWM")
#holds(W.filter(task => diagnosed(task, "dwm").rollout20_error < diagnosed(task, "lewm").rollout20_error) == ("pusht_w",), "a lower Rollout@20 error for DWM on PushT-W alone")

#let plain-ratio(d) = d.world_variance / d.pred_variance
#holds(dwms.map(d => unit-ratio(d) < 0.1) == (false, true, true), "hand-designed encoders whose world head ignores the action on two tasks")
#holds(plain-ratio(large-dwm) < 0.01 and unit-ratio(large-dwm) > 0.1 and unit-ratio(large-dwm) < 0.15, "a full-size world head just over our limit")

The paper's best evidence is that the world head ignores the action, and this reproduces (@tab:table1). When only the current action changes, z_world has #starred(three(plain-ratio(large-dwm)), pairs) of the variance of $hat(z)$ at the paper scale, and at most #three(calc.max(..dwms.map(plain-ratio))) in the main study.
But no loss fixes the size of z_world, and it stays small: #span(over("world_norm", "pred_norm"), share) of the norm of $hat(z)$ in the main study, and #starred(share(large-dwm.world_norm / large-dwm.pred_norm), pairs) at the paper scale. So we also take the ratio on unit vectors, with a limit of 0.1.
The small ViT (@sec:vit) passes that on all three tasks, with #span(of-vit("dwm").map(unit-ratio), two), where its control has #span(of-vit("same").map(unit-ratio), two). So does the convolutional encoder, with #two(unit-ratio(dwms.at(1))) on Reacher-W and #two(unit-ratio(dwms.at(2))) on TwoRoom-W.
The full-size model is just over the limit, with #starred(two(unit-ratio(large-dwm)), pairs), and only the hand-designed encoder of PushT-W is well over it, with #two(unit-ratio(dwms.first())). Since z_world is small, z_action is nearly the whole prediction, and is not the action's part of it.

#tabled("table1", of: 1, placement: auto, size: 7.5pt)

#let errors = rung("pusht_w").errors
#holds(errors.lewm.zip(errors.dwm, errors.same).all(((lewm, dwm, same)) => calc.max(dwm, same) < lewm), "a ViT on PushT-W whose error the losses lower in every seed")
#holds(of-vit("dwm").zip(of-vit("lewm")).map(((dwm, lewm)) => dwm.one_step_mse < lewm.one_step_mse) == (true, false, false), "a ViT whose error they lower on no other task")

In the main study and at the paper scale, DWM's one-step error is higher than LeWM's (@tab:table2), where the paper has it lower. The exception is the small ViT on PushT-W. There DWM has #three(of-vit("dwm").first().one_step_mse) and LeWM #three(of-vit("lewm").first().one_step_mse), and DWM's is lower in all #errors.lewm.len() seeds; so is its control's, #three(of-vit("same").first().one_step_mse), which has nothing to separate.
After twenty steps the main study's DWM has the lower error on PushT-W alone, in a latent space of its own. An error can be smaller after twenty steps than after
one, since the two are not taken at the same states: late in an episode an arm hangs, or an agent lies along a wall.

#tabled("table2", of: 2, placement: auto)

== New gravities

#let ood = finding("ood").first()
#holds(ood.verdict == "untestable here" and finding("stability").first().verdict == "untestable here", "no test under new gravity")

Under the paper's two new gravities the small models' strict difference is #points(ood.ours), and @fig:figure4 has the paper protocol. LeWM is there too near the rules with no model, at both scales, for
any test to be valid, so we give no verdict. The cosine of z_action across gravities is #two(finding("stability", protocol: "paper").first().ours.value), but z_action is nearly the whole prediction, so that says nothing of a separation.

#pictured("figure4", of: 4, width: 92%, placement: auto)[Planning under new gravity, by the paper protocol.]

== The two losses

#let picked(method) = one("cells", variant: one("runs", method: method, picked: true).variant, split: "validation")
#holds(finding("both_losses").all(f => f.ours.low < 0 and f.ours.high > 0), "ablations that decide nothing")
#holds(picked("dwm").value < picked("lewm").high, "no gain from the search")
#holds(all("cells", experiment: "ablation", protocol: "strict").all(c => c.value < cell("pusht_w", "lewm").value), "a grid below LeWM")
#let idle-data = finding("zero_action").first()
#holds(idle-data.verdict == "inconclusive", "no verdict on idle data")

@tab:table3 has the paper's grid. Under the strict protocol no setting of it beats LeWM on PushT-W, and one seed cannot tell whether either loss matters. Each method also had a search
over four values of λ_sig on Reacher-W, ranked on tuning cases (#linked("search")). Its pick solves #starred(percent(picked("lewm")), picked("lewm").train_seeds) for LeWM and #starred(percent(picked("dwm")), picked("dwm").train_seeds) for DWM. The paper says that idle data in place of the two losses does not help
LeWM. We measure a change of #starred(points(idle-data.ours), idle-data.train_seeds), which is inconclusive.

#tabled("table3", of: 3, placement: auto)

== Ball-in-Cup

#holds(("paper", "strict").all(p => finding("ball_in_cup", protocol: p).first().verdict == "inconclusive"), "an undecided Ball-in-Cup")

DWM minus LeWM is #points(finding("ball_in_cup", protocol: "paper").first().ours) under the paper protocol (@tab:table4), and #points(gain("ball_in_cup")) under the strict one. Neither decides anything.

#tabled("table4", of: 4, placement: auto)

= How much of each gap is the planner's? <sec:costs>

#let searched = numbers.slow_search.sorted(key: s => s.value).last()
#let chosen(task) = one("costs", task: task, chosen: true).cost
#let room = diagnosed("tworoom_w", "lewm")
#let mean-of-both(cost) = (costed("mean", cost).lewm.value + costed("mean", cost).dwm.value) / 2
#holds((searched.power, searched.mix) == (params.cem.slow_power, params.cem.slow_mix) and searched.mix == 0, "slow features as they were chosen on tuning cases, with no mixture")
#holds(W.map(chosen) == ("slow", "nearest", "slow") and params.cem.cost == "goal", "the same choice of a cost for each task")
#holds(calc.abs(room.far_pairs_plain) < 0.1, "a latent distance that saturates")
#holds(costed("reacher_w", "nearest").gain.high > 0 and costed("reacher_w", "slow").gain.high < 0 and costed("tworoom_w", "slow").gain.high < gain("tworoom_w").value, "gaps that move with the cost")
#holds(W.all(task => ("nearest", "slow").all(cost => costed(task, cost).gain_change.low < 0.5 and costed(task, cost).gain_change.high > -0.5)), "changes of a task's gap that are not clearly beyond chance")

The paper's cost is the squared distance between a plan's last latent and the goal's. That distance saturates (@fig:costs). On TwoRoom-W it stops growing at about two tolerances, and among the pairs of frames that are over #fixed(room.far_pairs_true, digits: 0) px apart, its rank correlation with true distance is #two(room.far_pairs_plain).
A plan that ends far from the goal then gives CEM no direction, however well it is predicted. So we plan the same cases again, with the same models, under two other costs. The _nearest step_ takes the least distance along a plan.
_Slow features_ @sfa are the directions of the whitened latent that change least from frame to frame in the training episodes, and their cost divides each squared difference by that change to a power. They need no labels and no network.
Of #numbers.slow_search.len() settings that LeWM tried on tuning cases, the best had the power #searched.power, and none of the paper's cost mixed in.

#pictured("costs", placement: auto)[Latent against true distance, and success with each cost. The first two costs use the same distance.]
#tabled("costs", placement: auto, size: 7.5pt)

*The cost moves success more than DWM does* (@tab:costs). On TwoRoom-W the nearest step changes LeWM's success by #points(costed("tworoom_w", "nearest").lewm_change) points, and slow features by #points(costed("tworoom_w", "slow").lewm_change). No cost is best everywhere.
With one chosen for each task on tuning cases, the mean of both methods goes from #percent(mean-of-both("goal")) to #percent(mean-of-both("chosen")), and DWM minus LeWM is #points(costed("mean", "chosen").gain).

*Both per-task gaps move with the cost.* DWM's lead on TwoRoom-W is #points(costed("tworoom_w", "nearest").gain) under the nearest step, and #points(costed("tworoom_w", "slow").gain) under slow features. Its deficit on Reacher-W shrinks to #points(costed("reacher_w", "nearest").gain) under the first, and grows to #points(costed("reacher_w", "slow").gain) under the second.
So these gaps may tell of the latents' geometry, and not of how well the world's effect is predicted. Five seeds do not say how much of each is the planner's: the interval of every change in a task's gap reaches 0, or nearly. Under no cost is DWM clearly ahead.

= A small ViT, on all three tasks <sec:vit>

#let sizes = params.variants.at(rung("pusht_w").variants.lewm).overrides
#let unheld(protocol) = one("vit", task: "tworoom_w", protocol: protocol, change: "a new action at each step")
#holds(W.map(task => rung(task).learns) == (false, true, true) and not longest.learns, "a ViT that learns all but PushT-W")
#holds(lengths("reacher_w").first().gain.high < 0 and lengths("reacher_w").first().separation.high < 0, "a DWM that learns Reacher-W more slowly")
#holds(unheld("strict").separation.low > 0 and unheld("strict").gain.value < 0, "a DWM between its control and LeWM, with a new action at each step")
#holds(all("vit").all(r => r.gain.low < 0), "no training of the ViT with a clear gain")
#holds(all("vit", task: "pusht_w").all(r => r.r2.values().all(r2 => r2.angle < 0.5)), "a ViT that never holds the angle")

An author could answer that a hand-designed encoder leaves DWM's losses little to shape. So we shrink the paper's model instead: a ViT that learns from scratch and is read at its class token, an MLP projector and heads with BatchNorm, dropout, and
the paper's schedule and loss weights. It has #sizes.encoder.depth block of width #sizes.encoder.width on patches of #sizes.encoder.patch², a latent of #sizes.encoder.latent, heads of #sizes.model.head_hidden units, and a peak rate of #sizes.train.lr, all chosen on LeWM and tuning cases. Beside LeWM and DWM we train a
_control_: DWM whose second view keeps its own action. It has the same head and losses, and nothing to separate.

This model learns Reacher-W and TwoRoom-W, where LeWM is over 15 points above the best rule with no model (@tab:vit). It does not learn PushT-W. It finds the pusher and the block, but not the block's angle, even in #grouped(longest.updates) updates, which is about what we infer for the paper (@fig:vit).
No model whose features are all learned reached that margin there in tuning.

#tabled("vit", placement: auto, size: 7.5pt)
#pictured("vit", placement: auto)[The learned ViT against the length of its training. Below, how well a probe reads each true quantity from the latent.]

*Does DWM help a learned ViT?* Not on the whole. Its gain is #points(rung("reacher_w").gain) on Reacher-W, #points(rung("tworoom_w").gain) on TwoRoom-W and #points(rung("pusht_w").gain) on PushT-W, and #points(vit.gain) on their mean.
Those are after #grouped(rung("pusht_w").updates) updates. DWM learns Reacher-W more slowly: after #grouped(shortest.updates) its gain there is #points(lengths("reacher_w").first().gain).
After #grouped(longest.updates), no task shows a gain: it is #of-rung(lengths("reacher_w").last(), "gain") on Reacher-W, #of-rung(lengths("tworoom_w").last(), "gain") on TwoRoom-W and #of-rung(longest, "gain") on PushT-W. With the paper's kind of data, a new random action at each step, it is #of-rung(unheld("strict"), "gain") on TwoRoom-W.

*Is any gain due to separation?* There is no clear gain to explain, and DWM minus the control is #points(rung("tworoom_w").separation) on TwoRoom-W, #points(rung("reacher_w").separation) on Reacher-W, and #points(vit.separation) on the mean of the three tasks.
Two trainings do set DWM apart from the control. In the shortest on Reacher-W that difference is #of-rung(lengths("reacher_w").first(), "separation"), so separation itself slows the learning there.
With a new action at each step it is #of-rung(unheld("strict"), "separation"), but both are then below LeWM. So three seeds cannot rule out a gain from separation on TwoRoom-W, but nowhere is DWM clearly above both LeWM and the control.

#let stale-cell(task, protocol) = one("cells", experiment: "stale", protocol: protocol, variant: rung(task).variants.lewm)
#holds(W.slice(1).all(task => stale-cell(task, "paper").value > 85) and unheld("paper").success.lewm.value > 75, "a LeWM that stays above the paper's on two tasks")
#let error-of(r, model) = one("diagnostics", variant: r.variants.at(model)).one_step_mse
#holds((shortest, rung("pusht_w"), longest).all(r => error-of(r, "dwm") > error-of(r, "lewm") / 2), "no tenfold gap of errors")

*Can a short or stale LeWM give the paper's?* On PushT-W, LeWM's one-step error after only #grouped(shortest.updates) updates is #two(fresh-error(hurried)), near the paper's, but DWM's is then #two(error-of(shortest, "dwm")).
After #grouped(rung("pusht_w").updates) updates and with stale statistics, LeWM's is #span((trained.least, trained.most), fixed) over its seeds. But this ViT has 60 times the paper's rate, and at the paper's own rate a finished training hardly suffers (@sec:large).
With stale statistics our LeWM still solves #whole(stale-cell("reacher_w", "paper")) of Reacher-W and #whole(stale-cell("tworoom_w", "paper")) of TwoRoom-W under the paper protocol, where the paper has 60% on both. Trained with a new action at each step, it solves
#starred(whole(unheld("paper").success.lewm), unheld("paper").train_seeds) of TwoRoom-W. The paper's 60% is below what idling or random actions give on our rebuilds, so the likeliest cause there is a difference between the tasks.

= Could our tests have seen an effect?

#let stronger(times) = all("weights").filter(w => calc.abs(w.lambda_orth - times * weights.lambda_orth) < 1e-6 and w.lambda_wc > weights.lambda_wc)
#let gradient(run, term) = { let d = one("diagnostics", task: run.task, method: "dwm", variant: run.variant, shift: ""); d.at("gradient_" + term) / d.gradient_pred }
#let grid = all("weights", task: "tworoom_w", experiment: "weights").filter(w => w.lambda_wc <= weights.lambda_wc)
#let signed = fixed.with(sign: true)
#let at(task, times) = stronger(times).find(w => w.task == task).gain
#holds((3, 10).all(times => at("tworoom_w", times).value > 5 and W.slice(0, 2).all(task => at(task, times).value < -5)), "stronger losses that help TwoRoom-W alone")
#holds((3, 10).all(times => stronger(times).map(w => w.gain.value).sum() < 0), "stronger losses that lose on the mean")

*Stronger losses.* After training, the gradient of L_wc is only #span(over("gradient_wc", "gradient_pred"), share) of that of L_pred, so the treatment may just be weak. Stronger weights do move success, so our tests can see an effect of these losses, but it goes both ways (@tab:weights).
At three times the paper's weights, DWM minus LeWM is #points(at("tworoom_w", 3)) on TwoRoom-W, #points(at("reacher_w", 3)) on Reacher-W and #points(at("pusht_w", 3)) on PushT-W. At ten times it is #listed(W.rev().map(task => starred(signed(at(task, 10).value), 1))).
So TwoRoom-W is the one task that these losses can help, and no weight that we tried helps the mean. The paper's grid gives #starred(span(grid.map(w => w.gain.value), signed), 1) there, where all settings are set against the same LeWM.

#tabled("weights", placement: auto, size: 7.5pt)

*The world head.* The paper reads z_world as the latent that the null action would lead to, though no loss says so. We fork the simulator, let it idle, and encode the result (@fig:sweep). As a guess at that latent, z_world has #starred(span(probed("world"), two), 1) times the error of predicting no change.
That shows only that it is small: the zero vector has #starred(span(probed("zero"), two), 1) (@tab:world_head). An MLP does read the future from z_world, with #starred(span(probed("world_mlp"), two), 1) times that error. The positive control, a head of the same shape that is trained on the true futures, reaches #starred(span(probed("state_mlp"), two), 1), so the test can be passed. But the pred head at the null action
has #starred(span(probed("pred"), two), 1) with no fit, and LeWM's has #span(W.map(task => diagnosed(task, "lewm")).map(d => d.null_pred_mse / d.null_still_mse), two). The world head holds the world's effect in a form that needs a decoder, and LeWM already gives it. Ranges are of the main study.

#pictured("sweep", width: 92%, placement: auto)[One history is held, and the current action is turned through a circle. A spot can cover the star from far outside this plane, so only a short bar would make
  z_world the null-action future.]
#tabled("world_head", placement: auto, size: 7.5pt)

#let luck = all("chance")
#holds(luck.all(c => c.on_the_mean < 5), "a design that seldom shows the paper's gain by chance")

*Chance.* The paper has one training of each method, and 50 cases. We set two of our trainings of one method against each other in that design, so that the true gain is 0. The mean over the three tasks reaches #fixed(mean.reference) points in at most
#percent(calc.max(..luck.map(c => c.on_the_mean)), digits: 2) of such studies, and some single task does in up to #percent(calc.max(..luck.map(c => c.on_some_task)), digits: 0). If the authors' trainings vary as ours do, chance can explain one of their three gains, but not their mean.

= Limits and conclusion

This study can show whether the method works as described, whether a test can be passed without a model, and how large a gain the tests could detect. Only PushT-W was trained at the paper's size, with #trainings method, so it cannot rule out a gain on the other tasks that appears only with the paper's frames,
depth and length of training. Our small ViT has one block, and does not learn PushT-W. The tasks are rebuilt from a text, and we have not compared them with the authors'. The main study has five
training seeds on the W tasks, and the ViT three. The other costs were tried on the small hand-designed models alone.

The losses were easy to reproduce from the paper. The tasks were not: data policies, goal sampling and the protocols of the flat tasks are unstated, and a success rate depends on them all.

Within those limits, DWM does not give the gain that the paper reports, and with small models does no better than a control with nothing to separate. Whatever the scale, five checks are cheap and change what such a result means: the success of rules with no model on the same
cases, a second cost for the planner, a control with the same losses, BatchNorm's statistics estimated after training, and a probe for each quantity that the task is judged on.

#text(size: 8.5pt)[*Availability.* `dvc repro` regenerates every figure and table from the records in `data/results`, which were made on #listed(numbers.machines), and those of the recorded run in `paper_scale`. Beside this report are
  each full-size model (#linked("paper_scale_models")), every training's health (#linked("health")), every variant's success (#linked("variants")), and the strict twins of Tables 2 and 3 (#linked("table2_strict"), #linked("table3_strict")).
  Our own additions have their results in #link("../extras/README.md", raw("extras/")). Among them is a third method, which is compared there with the same planner first, since its own is larger.]

#{
  set text(size: 8.5pt)
  show bibliography: set block(spacing: 0.6em)
  bibliography("references.bib", title: "References")
}

#counter(heading).update(0)
#set heading(numbering: "I", supplement: "Appendix")

= Differences from the paper, and tuning <sec:differences>

The first three hold at the cpu scale alone, as does PushT's gentle policy.

- *Encoder.* The main study has two convolutions on Reacher and TwoRoom, and the image moments of learned colour maps on PushT and Ball-in-Cup, where convolutions lose the block's angle. Each subtracts the median training frame.
- *Training.* SIGReg draws #params.loss.directions directions in place of 1,024, and #sizes.loss.directions for the ViT. The peak learning rate is #params.train.lr, over a few passes through more and shorter episodes.
- *Actions.* The data policies and CEM hold each action for a chunk of five steps.
- *Data.* PushT's policy is gentle and stays near the block, where the paper's is "random". LeWM trains flat PushT and TwoRoom on expert data, and we on their W twins' policies. Ball-in-Cup's comes from a scripted catcher.
- *What the data holds.* The paper scale has the weak policy of LeWM's library, on whose data two of its users report 30 to 40% on flat PushT, against about 90% on an expert's @weak. In that scale's TwoRoom-W, most training windows start in a corner, where the drift has carried the agent.
- *Physics.* Reacher-W's gravity acts in the arm's plane. PushT's pusher has a mass while the block touches a wall, since a kinematic one shoots a pinched block along it. At the paper scale that is so in most of PushT-W's frames.
- *LeWM's own code* lowers its learning rate at every update, though its configuration and the DWM paper say at each epoch, as we do at the paper scale. Its planning horizon does not shrink toward a deadline, as ours does. It draws bodies in a lighter colour with an outline, and we draw them flat.
- *Judging.* PushT is judged on the block alone, as in the DWM paper; LeWM's own rule counts the pusher too. The paper gives no protocol for the flat tasks or Ball-in-Cup, so those are our assumptions.

Settings were chosen on tuning episodes, which no evaluation uses: the encoder's width and the epochs on the mean of LeWM and DWM; the predictor, the optimiser, the moments encoder, the ViT, the data policies, the strict
difficulties and the slow features on LeWM alone. Three faults of the small encoders were first seen on evaluation cases, and then mended on other episodes.
`docs/differences.md` counts the runs behind each choice. The simulator control only just passes strict PushT-W: it fell short on a first, smaller sample, after which we fixed the present count, once.

#tabled("table5", of: 5, size: 7.5pt)
#tabled("protocols", size: 7.5pt)
#tabled("validity", size: 7.5pt)

= The evidence on each claim <sec:ledger>

@tab:verdicts has the estimate behind each verdict, and #linked("tests") the paper's z-tests. A verdict takes the interval that Bonferroni's correction gives for the number of claims, and "no difference" means within 5 points.
A success rate is untestable here if its test is not valid (@tab:validity), if no model beats every rule that has none, or if all score 95% or more. The stability of z_action is untestable where z_world has under half of the prediction's norm.
Each part of a claim is judged at the paper scale where that has a valid test and an interval, and otherwise at the cpu scale.

#{
  show figure: set block(breakable: true)
  tabled(
    "verdicts", title: [Claims and evidence], caption: "Brackets hold 95% intervals. ", size: 7pt, columns: (1.1fr, 1.1fr, 0.9fr, 1.4fr, 1.4fr),
    only: ("Claim", "Measure", "Paper (reference)", "Ours, the paper's way", "Ours, strict"),
    stroke: (x, y) => (top: if y < 2 { 0.7pt } else { 0.25pt + gray }, bottom: 0.7pt),
  )
}
