// For an experiment, a partial study, or a run that contradicts the article.
#import "common.typ": *
#show: styled.with("Figures and tables of one run", "A reproduction study of DWM")

#found[This run is an experiment or a part of the study, or its results are not those that the article
  describes. Its report has its figures and tables, and no text.]

#numbers.note Its records were made on #listed(numbers.machines).

#let papers(name) = {
  let number = name.match(regex("^(figure|table)(\\d)$"))
  if number != none { number.captures.last() }
}
#for name in numbers.figures { pictured(name, raw("figures/" + name + ".pdf") + [.], of: papers(name)) }

#show figure: set block(breakable: true)
#for (name, t) in numbers.tables {
  if t.rows.len() > 0 and name not in numbers.views { tabled(name, of: papers(name), size: if t.columns.len() > 7 { 6.5pt } else { 8pt }) }
}
