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
    and params.study.methods == ("lewm", "dwm", "compact") and "agents" not in numbers.study,
  "the whole study, at the cpu scale",
)
#holds((weights.lambda_sig, weights.lambda_wc, weights.lambda_orth) == (0.09, 0.3, 0.5), "the paper's loss weights")

#let mean = finding("mean").first()
#let mean-theirs = finding("mean", protocol: "paper").first()
#let gain(task) = one("comparisons", task: task, protocol: "strict", method: "dwm", shift: "").gain
#let theirs(task, method) = cell(task, method, protocol: "paper")
#let null(method, guess) = W.map(task => diagnosed(task, method)).map(d => d.at("null_" + guess + "_mse") / d.null_still_mse)
#let standing(method, experiment: "main") = one("standings", method: method, experiment: experiment).mean
#let two = fixed.with(digits: 2)
#let whole = percent.with(digits: 0)

#holds(mean.ours.low < 0 and mean.ours.high < mean.reference, "a mean gain that is neither clear nor the paper's")
#holds(calc.min(..null("dwm", "world")) > 0.95 and calc.max(..null("dwm", "pred")) < 0.3, "a z_world that misses the null future, and a pred head that does not")
#holds(theirs("tworoom_w", "idle").value > 90 and theirs("reacher_w", "random").value > 50, "tests that idling and random actions pass")
#holds(flat.all(task => theirs(task, "reflex").value > 90), "flat tasks that a reflex passes")
#holds(standing("compact").low > standing("lewm").high, "a Compact that beats LeWM")

#block(inset: (x: 1cm), above: 1.4em)[
  #set text(size: 9.5pt)
  *Abstract.* DWM adds a second head and two losses to LeWM, a world model that plans from pixels, so that it keeps what
  the world does by itself apart from what actions do. Its authors report a gain of #fixed(mean.reference) points of planning
  success on three tasks with such world effects, and release no code. We rebuild the method, the tasks and every
  experiment at a scale that two CPU cores can run, and add controls that have no model, a stricter protocol, and five
  training seeds. We find no gain: DWM less LeWM is #points(mean.ours) points. The world head does
  not learn what happens when nobody acts, though the ordinary head does. As we rebuilt them, several of the paper's tests
  are passed with no model at all. Our frames, encoders and trainings are far smaller than the paper's, so a gain at its size
  is not ruled out. One pipeline regenerates every number of ours.
]

= Introduction

A block slides down a tilted table whether or not anyone pushes it. A world model that is trained only to predict the next
frame has no reason to tell that motion from the motion that its actions cause. Zhang et al. @dwm argue that this
entanglement is why LeWM @lewm plans badly wherever the world moves by itself. Their remedy, DWM, costs nothing at test
time, which makes it attractive to anyone who trains such a model.

We ask whether DWM plans better than LeWM, and whether it does so for the reason given. The second question needs a
measurement that the paper lacks: a simulator can be forked and left to idle, which shows what the world really does alone.
The first needs tests that a world model is required to pass. We find four things.

#found[*No gain at this scale.* The paper reports #fixed(mean.reference) more points of success for DWM than for LeWM on its three
  W tasks, in which the world moves by itself. We measure #points(mean-theirs.ours) under its protocol, and #points(mean.ours) under a
  stricter one. Brackets hold 95% intervals.]
#found[*The world head does not hold the world's effect.* Against the frame that a simulator reaches when nobody acts, its error is
  #span(null("dwm", "world"), two) times that of predicting no change. The ordinary head, given the null action,
  has #span(null("dwm", "pred"), two) times that error, and LeWM has that head too.]
#found[*Common tests are passed with no model.* Under the paper's protocol, doing nothing solves #whole(theirs("tworoom_w", "idle")) of our
  rebuild of TwoRoom-W, and random actions #whole(theirs("reacher_w", "random")) of our Reacher-W. A reflex that reads the true state and heads straight for the goal
  solves #span(flat.map(task => theirs(task, "reflex").value), whole) of flat PushT, Reacher and TwoRoom. We do not know this of the authors' own tasks.]
#found[*Another model does far better.* Compact, a method of ours whose latent is the poses of the bodies that it finds, solves
  #percent(standing("compact")) of the strict W cases, against LeWM's #percent(standing("lewm")) and DWM's #percent(standing("dwm")). It was tuned more than
  they were, and needs a fixed camera and bodies of steady colours.]

= Related work

*Planning in a learned latent space.* DINO-WM @dinowm predicts the features of a frozen, pretrained encoder. PLDM @pldm trains encoder and
predictor together, with several terms against collapse, and LeWM @lewm does so with one. All three search for actions whose predicted latent ends near
that of a goal image. Later work changes what the latent keeps. Delta-JEPA @delta requires that the action can be read from the latent's
change. MotionJEPA @motion shows that LeWM fails on a floor whose texture is new in each episode, and repairs that with
embeddings of image differences.

*Separating world from action.* DWM learns the separation, with a head that must ignore the current action. Dueling World Models @dueling get one with no training,
by subtracting a prediction's mean over actions. FlowMo-WM @flowmo infers a hidden drift from a long history, and defines its effect against the prediction with no
such context. Our results side with those two: the world's effect can be read from the ordinary predictor.

*Audits.* CLEAR-LeWM @clear runs LeWM's published checkpoints on cases that do not start solved, with tighter rules and a random policy beside each score, and finds
much lower rates. Our strict protocol has the same aim. It adds rules that do more than act at random, and a simulator that is blind to the world effect.

@tab:published sets published rates beside ours. They do not compare: the others train on 224² frames, on PushT and TwoRoom from expert data, and each source has its own cases,
tolerances and moment of judgement. The spread of LeWM's own rows shows how much of a rate is its protocol. We know @dinowm @pldm @delta from others' accounts, and @dueling @flowmo from their abstracts.

#let ours(name, method, protocol) = (name, "this study", ..flat.map(task => fixed(cell(task, method, protocol: protocol).value, digits: 0)))
#figure(
  ruled(("Model and test", "Source", "PushT", "Reacher", "TwoRoom"), labels: 2, (
    ("DINO-WM", "LeWM's paper", "74", "79", "100"),
    ("PLDM", "LeWM's paper", "78", "78", "97"),
    ("LeWM", "LeWM's paper", "96", "86", "87"),
    ("LeWM, strict rules", "CLEAR-LeWM", "79", "36", "24"),
    ("LeWM, textured floor", "MotionJEPA", "4", "5", "29"),
    ours("LeWM, paper protocol", "lewm", "paper"),
    ours("LeWM, strict protocol", "lewm", "strict"),
    ours("Reflex, paper protocol", "reflex", "paper"),
  )),
  kind: table,
  caption: [Success in percent on the flat tasks. The first five rows are published figures, as a reference. #source(none)],
) <tab:published>

= What we test

== Tasks

The _world effect_ is what happens when the agent does nothing. The paper adds one to three standard tasks: gravity slides PushT's block @pusht, gravity pulls Reacher's
arm @dmc, and a drift carries TwoRoom's agent. It calls these the W tasks, and keeps their flat twins and Ball-in-Cup @dmc as further tests. We rebuilt all seven from its
description (@fig:tasks; @tab:table5 has the physics). One reading had to change: along the axis that the paper gives, Reacher's gravity is parallel to both hinges and
moves nothing, so ours acts in the arm's plane.

#pictured("tasks")[Each task from one start, and after a while in which nobody acts. The last column is PushT-W with both kinds of clutter. Models see these frames at #params.tasks.pusht_w.encoder.image_size².]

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

#pictured("figure2", of: [Figure 2], width: 88%)[LeWM in grey, and in orange what DWM adds. Only the grey part plans.]

== Scale

We keep the paper's latent of #params.tasks.pusht_w.encoder.latent, its MLP heads and its loss weights. The rest is smaller: frames of #params.tasks.pusht_w.encoder.image_size² for its 224², a
small encoder for its ViT, #params.model.depth predictor blocks of width #params.model.width for its 6 of 192, and #params.cem.samples CEM samples for its 300. A training takes a
minute or two of one core. Within a task LeWM and DWM share their episodes, initial weights, batches, number of updates, cases and planner. Most shared settings were chosen on
LeWM, which may favour it; @sec:differences lists them, and the other differences from the paper.

== Protocols, controls and statistics

A _case_ is a start from a held-out episode, and a goal image. The _paper protocol_ follows the paper's Appendix A. The _strict protocol_ differs in three ways: it drops every
case that doing nothing would solve, and on PushT those that some reflexes solve; it always judges success at one deadline, never at any step; and it has its own
offsets, budgets and tolerances (@tab:protocols). So the two protocols' rates do not compare, and a strict rate is no reproduction of a figure in the paper.

Five controls run on the same cases: the null action; random actions; a _reflex_, which reads the true state and moves the controlled body straight to its place in the goal; CEM
on the true simulator; and that CEM when it is _blind_, with the physics of the flat twin. A test of a W task counts as valid if the simulator passes it, and neither the blind
one nor a rule with no model comes near (@tab:validity has the thresholds).

The paper's three seeds vary the planner alone. Ours vary the training, and an interval treats both the cases and the seeds as samples, with Student's $t$ for each. Differences are paired by case and
seed. Every verdict follows from one rule (@sec:ledger). A dagger marks a model whose latent has collapsed, predicts no better than no change, or lacks a
quantity that the task is judged on.

= Results

== Which tests need a model?

#let simulated = theirs("pusht_w", "simulator")
#let valid = all("validity", protocol: "strict", shift: "")
#holds(valid.all(test => test.failures == ()), "strict W tests that are valid")
#holds(W.slice(1).all(task => theirs(task, "lewm").value > 95 and theirs(task, "dwm").value > 95), "models at the ceiling of the paper protocol")
#holds(theirs("pusht_w", "lewm").value < numbers.reference.success.pusht_w.lewm and simulated.value < 90, "a hard PushT-W")
#holds(flat.slice(1).all(task => cell(task, "reflex").value > cell(task, "lewm").value), "a reflex that beats LeWM on flat tasks")

Under the paper protocol our LeWM does not give the paper's numbers (@fig:figure3). It solves #percent(theirs("reacher_w", "lewm")) of Reacher-W and
#percent(theirs("tworoom_w", "lewm")) of TwoRoom-W, where the paper has #whole(numbers.reference.success.reacher_w.lewm) and #whole(numbers.reference.success.tworoom_w.lewm), and DWM is at the ceiling with it.
The controls say why. In our TwoRoom-W the drift carries the agent to a wall, where most goals lie, so idling solves #whole(theirs("tworoom_w", "idle")). In our Reacher-W a pass
near the goal at any step counts, so random actions solve #whole(theirs("reacher_w", "random")). PushT-W is hard for another reason: the block must still be at its goal long after it could first get there, and CEM on the true simulator
solves only #calc.round(simulated.value * simulated.cases / 100) of the #simulated.cases cases that it ran, and LeWM #percent(theirs("pusht_w", "lewm")). The paper reports no such controls, and its rates suggest that its tasks
differ from ours in ways that it does not state. What we can say is that its description admits tests that measure nothing.

#pictured("figure3", of: [Figure 3], placement: auto)[Planning under the paper protocol. A bar means little unless it stands well above the idle, random and reflex lines.]

The three strict W tests are valid (@tab:validity), so claims about planning rest on them. The flat tasks remain weak even so: the reflex beats LeWM on strict Reacher, by
#percent(cell("reacher", "reflex")) to #percent(cell("reacher", "lewm")), and on strict TwoRoom, by #percent(cell("tworoom", "reflex")) to #percent(cell("tworoom", "lewm")).

#tabled("validity", placement: auto)

== Does DWM plan better?

#let compared = all("comparisons", protocol: "strict", method: "dwm")
#let regimes = all("regimes").filter(regime => regime.variant != "")
#let picked(method) = one("cells", variant: one("runs", method: method, picked: true).variant, split: "validation")
#let ood = finding("ood").first()
#holds(compared.all(c => c.gain_p_holm > 0.05), "no comparison that survives Holm's correction")
#holds(regimes.len() > 1 and regimes.all(regime => regime.gain.low < 0), "no regime in which DWM clearly gains")
#holds(finding("both_losses").all(f => f.ours.low < 0 and f.ours.high > 0), "ablations that decide nothing")
#holds(picked("dwm").value < picked("lewm").high and ood.verdict == "untestable here", "no gain from the search, and no test under new gravity")

Not here (@fig:figure3_strict, @tab:planning_strict). DWM less LeWM is #points(gain("pusht_w")) on PushT-W, #points(gain("reacher_w")) on Reacher-W and #points(gain("tworoom_w")) on
TwoRoom-W. After Holm's correction none of its #compared.len() strict comparisons with LeWM differs from 0; the least $p$ is #fixed(calc.min(..compared.map(c => c.gain_p_holm)), digits: 2). The interval of the mean, #points(mean.ours), lies far below the paper's
#fixed(mean.reference), so these tests would have shown a gain of that size.

#pictured("figure3_strict", of: [Figure 3, under the strict protocol], placement: auto)[Planning where a model is needed.]
#tabled("planning_strict", placement: auto)

*Loss weights.* No setting of the paper's grid beats LeWM on PushT-W (@tab:table3_strict; @tab:table3 has the paper protocol), and one seed cannot tell whether either loss matters. Each method also had a search
over four values of λ_sig on Reacher-W, ranked on tuning cases. Its pick solves #percent(picked("lewm")) for LeWM and #percent(picked("dwm")) for DWM. Idle data in place of the two losses does not help
LeWM either, as the paper says: the change is #points(finding("zero_action").first().ours).
#holds(all("cells", experiment: "ablation", protocol: "strict").all(c => c.value < cell("pusht_w", "lewm").value), "a grid below LeWM")
#holds(finding("zero_action").first().ours.low < 0, "idle data that does not help")

#tabled("table3_strict", of: [Table 3, under the strict protocol], placement: auto)

*Other models.* A null result may belong to one architecture, so we changed ours in #regimes.len() ways, for both methods where it applies to both (@fig:regime). DWM less LeWM runs from
#span(regimes.map(regime => regime.gain.value), fixed.with(sign: true)), and no interval lies above 0. Each regime has only one or two seeds.

#pictured("regime", placement: auto)[DWM's gain over LeWM with a smaller latent, a ViT, residual heads, or its losses at every position. The ViT has one block, and on PushT-W a width of only #params.tasks.pusht_w.encoder.width.]

*New gravities.* Under the paper's two new gravities the difference is #points(ood.ours) (@fig:figure4, @fig:figure4_strict). LeWM is there too near the rules with no model for
the test to be valid, so we give no verdict.

#let cluttered = all("clutter", method: "dwm")
#let kept(method) = all("clutter", method: method).map(e => e.value / e.clean)
#holds(cluttered.len() > 0 and cluttered.all(e => e.gain.low < 0), "clutter in which DWM does not clearly gain")
#holds(calc.max(..kept("lewm"), ..kept("dwm")) < 0.3, "clutter that defeats LeWM and DWM")

*Clutter.* Discs that move by themselves and touch nothing are world effects that do not matter, which the paper does not test. A floor whose texture is new in each episode is the opposite:
much to see that never moves. Trained under either, LeWM and DWM keep at most #share(calc.max(..kept("lewm"), ..kept("dwm"))) of their success (@tab:clutter). DWM rescues nothing, but with both
near zero the test cannot rank them. Their small encoders count on a plain background, so this says little about a ViT at the paper's size.

#tabled("clutter", placement: auto)

== What does the world head learn?

#let dwms = W.map(task => diagnosed(task, "dwm"))
#let over(above, below) = dwms.map(d => d.at(above) / d.at(below))
#holds(calc.max(..over("world_variance", "pred_variance")) < 0.01 and calc.max(..over("world_norm", "pred_norm")) < 0.25, "a small world head that hardly varies")
#holds(W.all(task => diagnosed(task, "dwm").one_step_error > diagnosed(task, "lewm").one_step_error), "a higher one-step error for DWM")
#holds(W.filter(task => diagnosed(task, "dwm").rollout20_error < diagnosed(task, "lewm").rollout20_error) == ("pusht_w",), "a lower Rollout@20 error for DWM on PushT-W alone")

The paper's own diagnostic reproduces: when only the current action changes, z_world has under a hundredth of the variance of $hat(z)$ (@tab:table1). But no loss fixes the scale of
z_world, and it stays near the origin, with #span(over("world_norm", "pred_norm"), share) of the norm of $hat(z)$. On unit vectors the ratio of variances is
#span(over("world_unit_variance", "pred_unit_variance"), two). So z_action is nearly the whole prediction, and is not the action's part of it.

#tabled("table1", of: [Table 1], placement: auto, size: 7.5pt)

The paper reads z_world as the latent that the null action would lead to. No loss says so either. We fork the simulator, let it idle, and encode the result. @fig:sweep shows one
history, and @tab:null_future all held-out windows. As a guess at that latent, z_world is about as good as the present one, or worse. A fitted linear map helps it, but not to the level of the pred head at the null action, with which
LeWM has #span(null("lewm", "pred"), fixed.with(digits: 3)) of the error of no change. To learn what the world does alone, give the ordinary head the null action.
#holds(null("dwm", "world_mapped").zip(null("dwm", "pred")).all(((a, b)) => a > b), "a mapped z_world that is worse than the pred head")

#pictured("sweep", width: 92%, placement: auto)[One history is held, and the current action is turned through a circle. A spot can cover the star from far outside this plane, so only a short bar would make
  z_world the null-action future.]
#tabled("null_future", placement: auto)

Nor do the losses improve prediction: DWM's one-step error is higher than LeWM's on all three W tasks (@tab:table2), where the paper has it lower. After twenty steps it is lower on PushT-W alone, in a latent space of its own. An error can be smaller after twenty steps than after
one, since the two are not taken at the same states: late in an episode an arm hangs, or an agent lies along a wall.

#tabled("table2", of: [Table 2], placement: auto)

== The paper's claims

#let final = numbers.claims.map(c => c.verdicts.at(if c.findings.any(f => f.protocol == "strict") { "strict" } else { "paper" }))
#let count(verdict) = final.filter(v => v == verdict).len()

We drew #final.len() claims from the paper, Ball-in-Cup's (@tab:table4) among them. By the strict verdict, or the only one that a claim has, #count("supported") are supported, #count("contradicted") contradicted,
#count("inconclusive") inconclusive and #count("untestable here") untestable here (@tab:verdicts). These are verdicts on our rebuild, at our scale.

#tabled("verdicts", placement: auto)

= What does help

#let faults = all("cameras", method: "compact", variant: "").map(c => c.kept.values()).flatten()
#let won(kind, count) = one("won_back", method: "compact", way: "auto", kind: kind, count: count)
#let premise = one("adapted_leads", method: "dwm", way: "world")
#holds(W.all(task => cell(task, "compact").low > cell(task, "lewm").value), "a Compact that beats LeWM on each W task")
#holds(standing("compact", experiment: "planner").low > standing("lewm").high, "a Compact that wins with LeWM's planner too")
#holds(all("won_back", method: "dwm").all(e => e.worst.value < 0), "adaptations that can do harm")
#holds(all("adapted_leads", method: "dwm").all(e => e.gain.low < 0), "a DWM that adapts no better than LeWM")

*Compact.* Compact learns from the same pixels and actions, and is sized to take at most twice DWM's time. It finds the colours of the moving bodies from motion alone, learns how much of each
pixel they cover, and takes the moments of those maps as their poses, much as Finn et al. @finn take positions. Its latent is those poses plus a small learned correction. An MLP predicts it, trained with SOAP @soap.
We claim none of these parts as new. It beats LeWM on each W task (@tab:planning_strict; @fig:figure1 shows what each model expects), and with LeWM's smaller planner it still solves
#percent(standing("compact", experiment: "planner")) of them. @tab:parts has its ablations. It keeps at least #share(calc.min(..faults)) of its success through each of four camera faults (@tab:camera), and
#span(kept("compact"), share) in clutter. It was tuned for those conditions and the others were not, so its lead shows what the budget allows, and is no test of their losses.

#tabled("parts", placement: auto)

*When the physics change.* A model that keeps the world's effect apart should need less experience of a changed world. We give each model a few clips in which nobody acts, or a few episodes, under five
shifts, and keep its encoder (@fig:adaptation, @tab:adaptation). _Tune_ trains the whole predictor, as AdaJEPA @adajepa does while planning. _Push_ learns the change as an action that is added to every real one.
_World_ trains DWM's world head alone, as the paper's premise suggests; against LeWM's tuning it is #points(premise.gain) points. With little experience each of them can do harm. For Compact, _auto_ takes whichever method best predicts held-out experience, or none.
It wins back #whole(won("clips", 32).share) of the lost success from 32 idle clips and #whole(won("episodes", 256).share) from 256 episodes, and its worst change is #points(won("clips", 32).worst).
Those means hide a spread: TwoRoom-W ends above where it began, and under PushT-W's strong gravity little comes back.
#let recovered(task) = all("cells", experiment: "adapt", task: task, method: "compact", variant: "auto-episodes-256").map(c => c.value)
#holds(calc.min(..recovered("tworoom_w")) > cell("tworoom_w", "compact").value and calc.max(..recovered("pusht_w")) < cell("pusht_w", "compact").value / 2, "adaptation that mends TwoRoom-W and not PushT-W")

= Limits and conclusion

This study can show whether the method works as described, whether a test can be passed without a model, and how large a gain the tests could detect. It cannot rule out a gain that appears only with the paper's frames,
encoder and length of training. On PushT our encoder has so few weights that DWM's losses can reshape it little. The tasks are rebuilt from a text, and we have not compared them with the authors'. The main results have five
training seeds, flat PushT has one and the other tasks three; an asterisk marks what rests on one.

The losses were easy to reproduce from the paper. The tasks were not: data policies, goal sampling and the protocols of the flat tasks are unstated, and a success rate depends on them all.

Within those limits, DWM plans no better than LeWM, and its world head is not the world's effect. Whatever the scale, three checks are cheap and change what such a result means: the success of rules with no model on the same
cases, a probe for each quantity that the task is judged on, and a forked simulator for any claim about what the world does alone.

#text(size: 8.5pt)[*Availability.* `dvc repro` regenerates every figure and table from the records in `data/results`, which were made on #listed(numbers.machines). The folder `paper/tables` also has the z-tests, each model's health,
  and the other tables that are too long to print.]

#{
  set text(size: 8.5pt)
  show bibliography: set block(spacing: 0.6em)
  bibliography("references.bib", title: "References")
}

#pagebreak()
#counter(heading).update(0)
#set heading(numbering: "A.1", supplement: "Appendix")

= Differences from the paper, and tuning <sec:differences>

- *Encoder.* Two convolutions on Reacher and TwoRoom, and the image moments of learned colour maps on PushT and Ball-in-Cup, where convolutions lose the block's angle. Each subtracts the median training frame.
- *Training.* SIGReg draws #params.loss.directions directions in place of 1,024. The peak learning rate is #params.train.lr, over a few passes through more and shorter episodes (@fig:curves).
- *Actions.* The data policies and CEM hold each action for a chunk of five steps.
- *Data.* PushT's policy is gentle and stays near the block, where the paper's is "random". LeWM trains flat PushT and TwoRoom on expert data, and we on their W twins' policies. Ball-in-Cup's comes from a scripted catcher.
- *Physics.* Reacher-W's gravity acts in the arm's plane. PushT's pusher has a mass while the block touches a wall, since a kinematic one shoots a pinched block along it.
- *Judging.* PushT is judged on the block alone, as in the DWM paper; LeWM's own rule counts the pusher too. The paper gives no protocol for the flat tasks or Ball-in-Cup, so those are our assumptions. @fig:tolerance shows how
  success depends on the tolerance.

Settings were chosen on tuning episodes, which no evaluation uses: the encoder's width and the epochs on the mean of LeWM and DWM; the predictor, the optimiser, the moments encoder, the data policies, the strict
difficulties and the shifts on LeWM alone; and the adaptation methods on Compact alone. Two faults of the moments and keypoint encoders were first seen on evaluation cases, and mended on tuning cases before all models were trained again. The removal of colour noise from faulty frames was added after LeWM had lost over a tenth of its success to noise on evaluation cases.
`docs/differences.md` counts the runs behind each choice. The simulator control only just passes strict PushT-W: it fell short on a first, smaller sample, after which we fixed the present count, once.

#tabled("table5", of: [Table 5])
#tabled("protocols", size: 7.5pt)

= The evidence on each claim <sec:ledger>

@tab:ledger has the estimate behind each verdict.

#{
  show figure: set block(breakable: true)
  tabled(
    "ledger", title: [Claims and evidence], size: 7pt, columns: (1.1fr, 1.1fr, 0.9fr, 1.4fr, 1.4fr, 0.7fr),
    only: ("Claim", "Measure", "Paper (reference)", "Ours, the paper's way", "Ours, strict", "Changes with the regime"),
    stroke: (x, y) => (top: if y < 2 { 0.7pt } else { 0.25pt + gray }, bottom: 0.7pt),
  )
}

= Further figures and tables

#pictured("figure1", of: [Figure 1], width: 62%)[One episode, and what each model expects of its actions from the history alone. The top row leaves the actions out, and a green shadow is where they really lead.]
#pictured("figure4", of: [Figure 4], width: 90%)[Planning under new gravity, by the paper protocol.]
#pictured("figure4_strict", of: [Figure 4, under the strict protocol], width: 90%)[Planning under new gravity.]
#tabled("table3", of: [Table 3])
#tabled("table4", of: [Table 4])
#pictured("curves", width: 90%)[The terms of each loss, as means over 50 updates. Each model has a latent space of its own, so a lower curve need not mean a better plan.]
#pictured("tolerance", width: 90%)[The share of episodes that end within each distance of the goal. Where two curves cross, the better method depends on where the line is drawn.]
#tabled("camera", size: 7.5pt)
#pictured("adaptation", width: 90%)[Success under each shift, against the amount of experience. A line that climbs to its arrowhead has won everything back.]
#tabled("adaptation", size: 7.5pt)
