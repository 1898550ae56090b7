// The look of the report, and its ways to read numbers.json.
#let numbers = json("numbers.json")
#let params = numbers.params

#let styled(title, subtitle, body) = {
  set document(title: title, date: none)
  set page(paper: "a4", margin: (x: 2cm, y: 2cm), numbering: "1")
  set text(font: "Libertinus Serif", size: 10pt)
  set par(justify: true)
  set heading(numbering: "1.1")
  show heading: set block(above: 1.3em, below: 0.7em)
  show regex("\\b(z|λ|L)_(world|action|wc|orth|sig|pred)\\b"): it => {
    let (base, index) = it.text.split("_")
    [#emph(base)#sub(typographic: false, index)]
  }
  show "'s": "’s"
  show regex("\\w+-W\\b"): box
  show figure: set block(above: 1.2em, below: 1.2em)
  show figure.where(kind: table).or(figure.where(kind: "added table")): set figure.caption(position: top)
  show figure.caption: it => block(width: 100%, sticky: it.position == top, align(left, text(size: 8.5pt)[
    *#it.supplement #context it.counter.display(it.numbering).* #it.body
  ]))
  align(center)[
    #text(size: 17pt, weight: "bold", title) \
    #v(0.2em)
    #text(size: 12pt, subtitle)
  ]
  body
}

// Numbers. A run that lacks one, or of which `holds` is false, gets no article.

#let holds(condition, what) = assert(condition, message: what)
#let all(section, of: numbers, ..keys) = of.at(section).filter(
  entry => keys.named().pairs().all(((key, value)) => entry.at(key) == value),
)
#let one(section, ..keys) = {
  let found = all(section, ..keys)
  holds(found.len() > 0, section + " with " + repr(keys.named()))
  found.first()
}
#let cell(task, method, protocol: "strict") = one(
  "cells", task: task, method: method, protocol: protocol, experiment: "main",
)
#let reflex(task, protocol: "strict") = all("cells", task: task, protocol: protocol, experiment: "main").filter(
  c => c.method.starts-with("reflex"),
).sorted(key: c => c.value).last()
#let diagnosed(task, method) = one("diagnostics", task: task, method: method, variant: "", shift: "")
#let finding(key, protocol: "strict") = one("claims", key: key).findings.filter(f => f.protocol == protocol)

#let fixed(x, digits: 1, sign: false) = {
  let whole = str(int(calc.round(calc.abs(x) * calc.pow(10, digits))))
  whole = "0" * calc.max(digits + 1 - whole.len(), 0) + whole
  let size = if digits == 0 { whole } else { whole.slice(0, -digits) + "." + whole.slice(-digits) }
  (if x < 0 and int(whole) > 0 { "−" } else if sign { "+" } else { "" }) + size
}
#let percent(x, digits: 1) = fixed(if type(x) == dictionary { x.value } else { x }, digits: digits) + "%"
#let grouped(x) = fixed(x, digits: 0).clusters().rev().chunks(3).map(array.join).join(",").rev()
#let share(x) = percent(100 * x, digits: 0)
#let points(gain) = {
  let (value, low, high) = (gain.value, gain.low, gain.high).map(fixed.with(sign: true))
  value + " [" + low + ", " + high + "]"
}
#let starred(text, seeds) = if seeds == 1 { text + "*" } else { text }
#let listed(items) = items.join(", ", last: " and ")
#let span(values, shown) = listed((shown(calc.min(..values)), shown(calc.max(..values)))).replace(" and ", " to ")

// A finding stands in the introduction, and in the README as plain text.
#let plain(it) = if type(it) == str { it } else if it.has("text") { it.text } else if it.has("children") {
  it.children.map(plain).join()
} else if it.has("body") { plain(it.body) } else if it.func() == smartquote { "'" } else { " " }
#let found(body) = list.item[#body#metadata(plain(body).trim()) <finding>]

// Figures and tables. One that regenerates the paper's has its number, as `of`. Ours are A1, A2 and so on.

#let source(of) = emph(if of == none [Our addition.] else [Regenerates the paper's.])
#let numbered(kind, name, of) = if of == none {
  (kind: "added " + lower(name), supplement: name, numbering: n => "A" + str(n))
} else {
  (kind: kind, numbering: _ => str(of))
}

#let pictured(name, caption, of: none, width: 100%, placement: none) = [
  #figure(image(name + ".pdf", width: width), caption: [#caption #source(of)], placement: placement, gap: 0.3em, ..numbered(image, "Figure", of))
  #label("fig:" + name)
]

// A table that the report leaves to the folder beside it.
#let linked(name) = link("tables/" + name + ".md", raw("tables/" + name + ".md"))

#let ruled(header, rows, labels: 1, size: 8pt, ..more) = {
  let shade = (supported: rgb("#cfe8f7"), contradicted: rgb("#fbdcc4"), "smaller than claimed": rgb("#fdf0d5"))
  set text(size: size)
  set par(justify: false, leading: 0.45em)
  table(
    columns: header.len(),
    align: (x, y) => (if y == 0 { bottom } else { top }) + if x < labels { left } else { right },
    stroke: (x, y) => (top: if y == 0 { 0.7pt } else if y == 1 { 0.4pt }, bottom: if y == rows.len() { 0.7pt }),
    fill: (x, y) => if y > 0 { shade.at(rows.at(y - 1).at(x).split(",").first(), default: none) },
    inset: (x: 4pt, y: 2.2pt),
    ..more,
    table.header(..header.map(strong)),
    ..rows.flatten().map(cell => if cell.len() < 24 { cell.replace(" ", "\u{a0}") } else { cell.replace(" [", "\u{a0}[") }),
  )
}

#let tabled(name, title: none, caption: none, of: none, only: auto, where: row => true, placement: none, ..more) = {
  let t = numbers.tables.at(name)
  let kept = if only == auto { range(t.columns.len()) } else { only.map(c => t.columns.position(h => h == c)) }
  let (header, ..rows) = (t.columns, ..t.rows.filter(where)).map(row => kept.map(i => row.at(i)))
  let caption = [#if of == none [#if title == none { t.title } else { title }. ]#numbers.notes.fold(if caption == none { t.caption } else { caption }, (text, note) => text.replace(note, ""))#source(of)]
  let body = if rows.len() == 0 [Not part of this run.] else { ruled(header, rows, labels: t.labels, ..more) }
  [#figure(body, caption: caption, placement: placement, ..numbered(table, "Table", of))#label("tab:" + name)]
}
