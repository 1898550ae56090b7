// Only sentences that hold for any run belong here. The others come from the *prose.py files.
#let said = json(bytes(sys.inputs.text))
#let tables = json(bytes(sys.inputs.tables))

#set document(title: "A reproduction study of DWM", date: none)
#set page(paper: "a4", margin: (x: 1.9cm, y: 2cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10pt)
#set par(justify: true)
#set heading(numbering: "1.1")
#show heading: set block(above: 1.3em, below: 0.7em)
#show regex("\\b(z|λ|L)_(world|action|wc|orth|sig|pred)\\b"): it => {
  let (base, index) = it.text.split("_")
  [#emph(base)#sub(typographic: false, index)]
}

#show "'s": "’s"
#show regex("\\w+-W\\b"): box

#let caption(title, body) = block(sticky: true, below: 0.6em, text(size: 9pt)[*#title.* #body])
#let rules(last) = (x, y) => (
  top: if y == 0 { 0.7pt } else if y == 1 { 0.4pt },
  bottom: if y == last { 0.7pt },
)

// A plug-in's long description must still wrap.
#let unbroken(cell) = if cell.clusters().len() > 50 { cell } else {
  cell.replace(" ", "\u{a0}").replace("-W", "-\u{2060}W")
}

#let shade = (supported: rgb("#cfe8f7"), contradicted: rgb("#fbdcc4"))

#let tabled(name, long: false) = {
  let t = tables.at(name)
  block(breakable: long, above: 1.3em, below: 1.3em, width: 100%, {
    caption(t.title, t.caption)
    set text(size: if long { 7.5pt } else { 8.5pt })
    set par(justify: false)
    if t.rows.len() == 0 { emph[Not part of this run.] } else {
      align(center, table(
        columns: t.columns.len(),
        align: (x, y) => bottom + if x < t.labels { left } else { right },
        stroke: rules(t.rows.len()),
        fill: (x, y) => if name == "verdicts" and y > 0 {
          shade.at(t.rows.at(y - 1).at(x).split(",").first(), default: none)
        },
        inset: (x: 4.5pt, y: 2.5pt),
        table.header(..t.columns.map(strong)),
        ..t.rows.map(((first, ..rest)) => (
          unbroken(first).replace("\u{a0}(", " ("), // before a unit, which may be long
          ..rest.map(unbroken).map(cell => if name == "health" { cell.replace(",\u{a0}", ", ") } else { cell }),
        )).flatten(),
      ))
    }
  })
}

#let ledger() = {
  let t = tables.ledger
  let lines(cell) = cell.split("; ").map(part => part.replace(", ", ",\u{a0}")).join(linebreak())
  let judged(values, verdict) = table.cell(fill: shade.at(verdict.split(",").first(), default: none), {
    strong(verdict)
    if values != verdict and values != "–" { linebreak() + lines(values) }
  })
  caption(t.title, t.caption)
  set text(size: 8pt)
  set par(justify: false, leading: 0.45em)
  table(
    columns: (1.55fr, 0.85fr, 1.2fr, 1.2fr),
    stroke: (x, y) => (top: if y == 0 { 0.7pt } else { 0.25pt + gray }, bottom: 0.7pt),
    inset: (x: 4pt, y: 3.5pt),
    table.header(..("Claim and measure", ..(3, 4, 6).map(i => t.columns.at(i))).map(strong)),
    ..t.rows.map(r => (
      table.cell(breakable: false)[*#r.at(0)* \ #r.at(1).
        #if r.at(8) != "–" [\ _Changes with the regime:_ #r.at(8).]],
      lines(r.at(3)),
      judged(r.at(4), r.at(5)),
      judged(r.at(6), r.at(7)),
    )).flatten(),
  )
}

#let pictured(name, title, body, width: 100%) = block(breakable: false, above: 1.2em, below: 1.2em, {
  align(center, image("figures/" + name + ".pdf", width: width))
  v(-0.6em)
  text(size: 9pt)[*#title.* #body]
})

#let lesson(title, ..parts) = {
  let said = parts.pos().filter(part => part != "")
  if said.len() > 0 { list.item[*#title* #said.join(" ")] }
}

#align(center)[
  #text(size: 17pt, weight: "bold")[Does separating world effects from actions help a planner?] \
  #v(0.2em)
  #text(size: 12pt)[An independent reproduction study of DWM (Zhang et al., arXiv 2607.18715)]
]

#heading(numbering: none)[Summary]

*#said.answer* DWM [1] adds a training-only head and two losses to LeWM [2], a world model that learns
from pixels and plans with the cross-entropy method (CEM). #said.main_result

*The scale.* #said.scale

#lesson("Some of the paper's tests need no model.", said.no_model)
#lesson("Our own tests, against the same doubt.", said.shortcuts)
#lesson("DWM, task by task.", said.by_task)
#lesson("What it depends on.", said.lesson)
#lesson("What the world head learns.", said.null_future)
#lesson("Another method.", said.compact, said.robustness)
#lesson("When the world changes.", said.recovery, said.premise)

#pictured("figure3_strict", "Planning under the strict protocol", width: 75%)[
  Each bar is a method, and the lines across are the controls on the same cases.
]

#text(size: 9pt)[Brackets hold 95% intervals. Every number of ours is computed from the records in
`data/results`, which were made on #said.machines. The paper's numbers are labelled as such.]

#pagebreak(weak: true)
= What is tested

The _world effect_ is what happens when the agent does nothing. The paper adds such an effect to three standard
tasks, which it then calls W tasks: a block slides down a tilted table, an arm falls, or an agent
drifts. Its thesis is that a model plans better there if it is made to keep that effect apart from the
effect of its actions.

#pictured("figure1", "Figure 1", width: 70%)[
  One episode, and what each model expects of its actions from the history alone. With a simulator,
  the top row leaves the actions out, and a green shadow is the goal: where they really lead.
]

What happens when nobody acts is the world's part, and the rest is the action's. A model must get both
right for its last frame to match the real one. #said.blind_spots

== LeWM and DWM

An encoder φ maps each frame to a latent $z$. From the last few latents and the actions between them,
a predictor $g$ forms a state $r$, which the pred head reads as the next latent $hat(z)$. LeWM trains
on the distance to the encoded next frame $z'$, and on SIGReg, which keeps the latents from collapsing
by holding random projections of a batch to a standard normal:

$ L_"LeWM" = L_"pred" + lambda_"sig" L_"sig", quad L_"pred" = "mean" (hat(z) - z')^2. $

DWM reads $r$ with a second head too, and calls its output z_world and the remainder z_action. Each
of the $B$ windows of a batch is seen twice, the second time with another window's last action, which
gives $tilde(z)_"world"$. With $s_(i j) = cos(z_("world", i), tilde(z)_("world", j)) slash tau$,

$ L_"wc" = -1 / (2 B) sum_i (log e^(s_(i i)) / (sum_j e^(s_(i j))) + log e^(s_(i i)) / (sum_j e^(s_(j i)))),
  quad L_"orth" = "mean" abs(cos(z_"world", z_"action")), $
$ L_"DWM" = L_"LeWM" + lambda_"wc" L_"wc" + lambda_"orth" L_"orth". $

#pictured("figure2", "Figure 2")[
  LeWM in grey, and in orange what DWM adds. Only the grey part plans.
]

The first new term asks z_world to tell states apart while it ignores the current action. The second
asks the two parts to be orthogonal. Both reach the planner only through the encoder and predictor
that they help to shape. To plan, CEM searches for the actions whose predicted last latent is nearest
to that of a goal image, runs the first of them, and plans again.

#pictured("curves", "Training curves")[The terms of each loss, as means over 50 updates.]

#said.curves Each model has a latent space of its own, so a lower curve need not mean a better plan.

== Two protocols and five controls

The _paper protocol_ follows the paper's Appendix A. The _strict protocol_ drops every case that
doing nothing would solve, and on PushT those that some reflexes solve. It judges success at one
deadline, and has offsets, budgets and tolerances of its own. Both use held-out episodes, and five
controls on the same cases: the null action; random actions; a _reflex_, which moves the controlled body
straight to its place in the goal; CEM on the true simulator; and that CEM when it is _blind_, with the
physics of the task's flat twin. Intervals
treat both the cases and the training seeds as samples. Within a task LeWM and DWM share their
episodes, initial weights, batches, number of updates, cases and planner.

= Does DWM plan better?

#pictured("figure3", "Figure 3")[Planning success under the paper protocol.]

A bar means little unless it stands well above the idle, random and reflex lines. #said.no_model

#said.baselines

#tabled("planning_strict")

This table holds the numbers of the figure on page 1. #said.by_task

#tabled("validity")

#said.shortcuts

== New gravities

#pictured("figure4", "Figure 4")[Planning under new gravity, by the paper protocol.]

The models of PushT-W plan under gravities that they never saw. A case keeps its episode's first
state and actions, and its history and goal are simulated under the new gravity. #said.new_gravities

== The loss weights, and other regimes

#tabled("table3_strict")

#said.ablation #said.searched

#pictured("regime", "Regimes")[DWM's gain over LeWM under the strict protocol.]

Each regime changes one thing in the main study, for both methods where it applies to both, and keeps
the paper's loss weights. #said.gains

= What does the world head learn?

The paper reads z_world as the latent that the null action would lead to. No loss says so, and the
paper does not measure it. A simulator can: it is forked, and left to idle.

#pictured("sweep", "An action sweep")[
  One history is held, and the current action is turned through a circle.
]

If z_world ignores the action, its squares lie on one spot while the crosses follow the circles. A spot
can cover the star from far outside this plane, so only a short bar would make it the null-action future. One history proves
nothing, so the next table has all held-out windows. #said.null_future

#tabled("null_future")
#tabled("table2")

#said.later_is_easier

== The claims

#said.tally

#tabled("verdicts")

= Beyond the paper

#if said.recipe.len() > 0 [
  == Compact

  Compact learns from the same pixels and actions, and is sized to train and to plan in at most twice
  DWM's time. We claim none of its parts as new.

  #list(..said.recipe)

  #tabled("standings")

  #said.compact The row with the paper's planner is what its model alone is worth. #said.parts

  #tabled("parts")

  Compact was tuned for longer than LeWM and DWM, whose architecture is the paper's. Its lead shows
  what this budget allows, and is no test of their losses.
]

#if said.clutter != "" [
  == Clutter

  Discs that move by themselves and touch nothing are world effects that do not matter, which the
  paper does not test. A floor whose texture is new in each episode fills a frame with what never
  changes. Each method trains and plans with one or the other in view. #said.clutter #said.robustness

  #tabled("clutter")
]

#if said.shifts != "" [
  == When the world changes

  Each model gets the same few clips in which nobody acts, or episodes of the data policy, from a world
  with other physics. The encoder stays as it is. _Tune_ trains the whole predictor, much as AdaJEPA [5]
  does during planning, and is the control. _Push_ learns the change as an action $u(z)$ that is added to
  every real one. _World_ trains DWM's world head alone and keeps z_action, which is what the paper's
  premise suggests. The default, _auto_, takes whichever best predicts held-out experience, and leaves
  the model as it is unless that is clearly better.

  #tabled("shifts")

  #pictured("adaptation", "Adaptation")[Success under each shift, against the amount of experience.]

  #said.shifts A line that climbs to its arrowhead has won everything back. #said.recovery #said.premise

  #tabled("adaptation")
]

#if said.recipe.len() == 0 and said.shifts == "" [This run has neither Compact nor adaptation.]

= Conclusion

#said.answer #said.limits #said.compact

Whatever the scale, three checks are cheap and change what a result means: the success of rules
with no model on the same cases, a probe for each quantity that the task is judged on, and a forked
simulator for any claim about what the world does alone.

#heading(numbering: none)[References]

#text(size: 9pt, enum(
  numbering: "[1]",
  [Y.-G. Zhang, T. Du, Q. Zhang and Y. Wang. DWM: Separating World Effects from Actions in Latent World Models. arXiv 2607.18715.],
  [L. Maes, Q. Le Lidec, D. Scieur, Y. LeCun and R. Balestriero. LeWorldModel: Stable End-to-End Joint-Embedding Predictive Architecture from Pixels. arXiv 2603.19312.],
  [C. Finn et al. Deep Spatial Autoencoders for Visuomotor Learning. arXiv 1509.06113.],
  [D. Pathak, P. Agrawal, A. A. Efros and T. Darrell. Curiosity-driven Exploration by Self-supervised Prediction. arXiv 1705.05363.],
  [Y. Wang, O. Bounou, Y. LeCun and M. Ren. AdaJEPA: An Adaptive Latent World Model. arXiv 2606.32026.],
  [N. Vyas et al. SOAP: Improving and Stabilizing Shampoo using Adam. arXiv 2409.11321.],
))

#pagebreak()
#counter(heading).update(0)
#set heading(numbering: "A.1")
#text(size: 15pt, weight: "bold")[Appendix]

= The ledger of claims

#ledger()

= Differences from the paper, and tuning

#list(..said.differences)

#tabled("table5")

PushT is from Chi et al. (2023), and Reacher and Ball-in-Cup from the DeepMind Control Suite. All defaults were chosen on tuning episodes,
which no evaluation uses: the encoder's width and the epochs on the mean of LeWM and DWM; the
predictor, the optimiser, PushT's encoder, the data policies, the strict difficulties and the shifts on LeWM alone,
which may favour it; the rates of adaptation on Compact alone. #said.tuning

#tabled("search")
#tabled("protocols")

= More on planning

#tabled("planning_paper")
#tabled("idle_fails")
#tabled("reflexes")
#tabled("distances")
#pictured("tolerance", "Success against tolerance")[
  The share of the strict protocol's episodes that end within each distance of the goal. Where two
  curves cross, the better method depends on where the line is drawn.
]
#tabled("with_pusher")
#tabled("choices")
#pictured("figure4_strict", "Figure 4, strict")[
  Planning under new gravity, by the strict protocol. #said.new_gravities
]
#tabled("table3")
#tabled("zero_action")
#tabled("table4")
#tabled("table4_strict")
#tabled("regime")

= Tests

#block(sticky: true)[
  Repeats of a case are not new trials, and a planner seed does not vary the model. So beside the
  paper's z-test stands an interval that treats both the cases and the training seeds as samples.
]

#tabled("tests_paper", long: true)
#tabled("tests_strict", long: true)

= More diagnostics

#tabled("table1")
#tabled("table2_companion")
#tabled("stability")
#tabled("loss_terms")

#said.pulls

#tabled("world_share")

= Health

#block(sticky: true, said.health)

#tabled("camera")
#tabled("health", long: true)
