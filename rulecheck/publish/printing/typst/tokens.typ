// Tokens to cut out, in groups, and the tracks that some of them are markers on.
#import "common.typ": *
#show: styled.with("tokens")

#set page(
  width: data.paper.first() * 1mm,
  height: data.paper.last() * 1mm,
  margin: (x: 12mm, top: 12mm, bottom: 16mm),
  footer: context text(9pt, fill: grey, data.title + h(1fr) + counter(page).display()),
)
#set par(leading: 1.5mm, spacing: 2.5mm)

#let token(of) = {
  let width = of.width * 1mm
  let style = (fill: rgb(of.colour), stroke: 0.4pt + luma(60))
  let (outline, across, down) = (
    disc: (circle(radius: width / 2, ..style), 0.8, 0.62),
    square: (square(size: width, ..style), 0.88, 0.9),
    hex: (hexagon(width, ..style), 0.85, 0.65),
    bar: (rect(width: width, height: 5mm, ..style), 0.9, 4mm / width),
  ).at(of.shape)
  let words = if of.shape == "bar" { of.words.replace("\n", " ") } else { of.words }
  // A lone sign, such as a chessman, is the whole picture.
  let largest = if words.clusters().len() == 1 { 0.75 * width } else { calc.min(0.3 * width, 16pt) }
  let share = if of.note == "" { 1 } else if of.note.len() < 4 { 0.78 } else { 0.45 }
  box({
    outline
    set text(fill: rgb(of.ink))
    place(center + horizon, stack(
      lettering(words, across * width, share * down * width, largest, weight: "bold"),
      if of.note != "" { lettering(of.note, across * width, (1 - share) * down * width, 8.5pt) },
    ))
  })
}

#let spaces(row) = {
  let width = if row.any(words => words.len() > 5) { 26mm } else { 14mm }
  let space(words) = box(stroke: 0.5pt + luma(60), inset: 1mm, lettering(words, width - 2mm, 12mm, 13pt))
  par(leading: 0pt, row.map(space).join())
}

#let group(of) = {
  block(sticky: true, below: 2.5mm, text(12pt, weight: "bold", of.title) + h(1em) + text(9pt, fill: grey, of.note))
  for row in of.track { spaces(row) }
  par(of.tokens.map(each => (token(each),) * each.count).flatten().join(h(1.5mm, weak: true)))
}

// Small groups share a line.
#let is-small(of) = of.track == () and of.note == "" and of.tokens.map(each => each.count * (each.width + 1.5)).sum() < 90
#for each in data.groups.filter(each => not is-small(each)) {
  block(breakable: each.track == (), below: 7mm, group(each))
}
#par(leading: 7mm, data.groups.filter(is-small).map(each => box(group(each))).join(h(9mm, weak: true)))
