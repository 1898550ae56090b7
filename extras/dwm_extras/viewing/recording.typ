#let found = json("numbers.json")
#let first = found.models.first()

#set document(title: found.name, date: none)
#set page(paper: "a4", margin: (x: 1.9cm, y: 1.8cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10pt)
#set table(stroke: none, inset: (x: 4pt, y: 2.5pt))
#show heading: set block(above: 1.2em, below: 0.6em)
#show "'s": "’s"

#let percent(x) = str(calc.round(100 * x))
#let rate((value, low, high)) = [#percent(value)% \[#percent(low), #percent(high)\]]
#let ratio(estimate) = {
  let (value, low, high) = estimate.map(x => calc.round(x, digits: if x < 0.1 { 3 } else { 2 }))
  [#value \[#low, #high\]]
}

= What was learned from #found.name

#for model in found.models [- *#model.label* #model.verdict.]

This rests on #first.windows windows of #first.episodes held-out #if first.episodes == 1 [episode] else [episodes],
seen at #found.size², and on one training of each method. Brackets are 95% intervals over episodes.
#if first.episodes < 8 [With so few they are over parts of episodes, and are too narrow.]

#if found.notes.len() > 0 [
  == The data
  #set text(size: 9pt)
  #table(columns: (auto, 1fr), ..found.notes.pairs().map(((topic, note)) => (emph(topic), note)).flatten())
]

== Prediction and planning

#table(
  columns: 5,
  table.hline(),
  table.header(..("", "Error", "Actions ignored", "Recorded plan first", "By habit").map(strong)),
  table.hline(stroke: 0.4pt),
  ..found.models.map(m => (m.label, ratio(m.error.at(m.quoted)), ratio(m.blind_error.at(m.quoted)), rate(m.rank), rate(m.blind_rank))).flatten(),
  table.hline(),
)

The _error_ is that of the latent #first.horizons.at(first.quoted) #found.unit ahead, over that of predicting no change. Each method has
its own latent, so read it beside _actions ignored_: a regression from the same history, with no later action.
_Recorded plan first_ is how often the planner's cost puts it above what another episode did from the history that
looks most alike, for reaching the recorded future. A model that ignores the actions gets 50%. _Habit_ picks the plan that
usually follows such a history, and never sees the goal.

#align(center, image("errors.png", height: 4.6cm, fit: "contain"))

== The world's share of the motion

How much of the latent's motion would have happened had nobody acted. Momentum counts as the world's.

#for model in found.models [- *#model.label:* #model.share_in_words.]

#block(breakable: false)[
  == Imagined beside true frames

  The first held-out episode, from where it first moves. Each model sees it up to the first column, and then gets only
  actions: the recorded ones, or the null action. What it imagines is shown by the training frames whose latents are
  nearest, which are of other episodes. The first column shows how near they can come.

  #align(center, image("frames.png", height: 0.6cm + 2.3cm * (1 + 2 * calc.min(found.models.len(), 4)), width: 100%, fit: "contain"))
]
