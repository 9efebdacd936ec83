// The rulebook or the reference, in two columns under a masthead.
#import "common.typ": *
#show: styled.with(data.part)

#let accent = rgb("#27405f")
#let (page-width, page-height) = data.paper.map(length => length * 1mm)
#let (side-margin, gutter) = (14mm, 7mm)
#let full-width = page-width - 2 * side-margin
#let column-width = (full-width - gutter) / 2
// The size of a picture's pixel, and the least that leaves its lettering easy to read.
#let pixel = 0.066pt * data.size * if data.part == "reference" { 0.9 } else { 1 }
#let least-pixel = 0.82 * pixel

// Under a taller one, Typst lets a picture in a column run off the page.
#let tallest-float = 0.33 * page-height

#let anchor(name) = label("anchor:" + name)

// Given no height, a picture would be cropped to whatever room is left on the page.
#let drawn(picture, width) = {
  let size = (width: width, height: width * picture.height / picture.width)
  box(..size, image(picture.file, alt: picture.words, ..size))
}

#let inline(pieces) = for piece in pieces {
  if type(piece) == str {
    piece
  } else if piece.is == "strong" {
    strong(inline(piece.of))
  } else if piece.is == "em" {
    emph(inline(piece.of))
  } else if piece.is == "code" {
    raw(piece.of)
  } else if piece.is == "anchor" {
    [#metadata(none)#anchor(piece.name)]
  } else if piece.is == "picture" {
    drawn(piece, calc.min(piece.width * pixel, 0.8 * column-width))
  } else if piece.where == "web" {
    link(piece.to, underline(inline(piece.of)))
  } else if piece.where == "here" and piece.to in data.anchors {
    link(anchor(piece.to), text(fill: accent, inline(piece.of)))
  } else if piece.where == "site" and piece.to.starts-with("rulings") {
    emph(inline(piece.of))
  } else {
    inline(piece.of)
  }
}

// A wide thing floats across both columns, and leaves word of where it has gone.
#let floats = counter("floats")
#let spanning(noun, body) = floats.step() + context {
  let name = label("float:" + str(floats.get().first()))
  place(auto, scope: "parent", float: true, clearance: 10pt, [#metadata(none)#name#body])
  context par(emph(link(name)[See the wide #noun on page #locate(name).page().]))
}

#let is-wide(node) = (
  data.part == "rulebook" and node.is == "pictures" and node.of.any(each => each.width * least-pixel > column-width)
)
// A picture that is too tall to float is shown small in its place, and full size at the back.
#let is-plate(node) = is-wide(node) and node.of.map(each => each.height).sum() * pixel > tallest-float
#let plate-label(node) = label("plate:" + node.of.first().file)

#let captioned(node) = block(breakable: node.of.len() > 1, above: 0.7em, below: 0.8em, width: 100%, layout(room => {
  set align(center)
  set text(costs: (widow: 0%, orphan: 0%))
  let fitted(each) = calc.min(each.width * pixel, room.width, 0.8 * page-height * each.width / each.height)
  node.of.map(each => drawn(each, fitted(each))).join(" ")
  if node.caption != () { block(above: 4pt, text(0.92em, inline(node.caption))) }
}))

#let pictures(node, depth) = if depth > 0 or not is-wide(node) {
  captioned(node)
} else if not is-plate(node) {
  spanning("picture", captioned(node))
} else {
  let larger = context emph(link(plate-label(node))[The picture is larger on page #locate(plate-label(node)).page().])
  captioned(node)
  align(center, text(0.92em, larger))
}

#let tabulated(node, depth) = context {
  set text(0.92em)
  set par(justify: false)
  let (head, ..rows) = node.of.map(row => row.map(inline))
  let caption = if node.caption != () { block(sticky: true, below: 4pt, text(1.09em, inline(node.caption))) }
  let whole = caption + table(
    align: left,
    columns: head.len(),
    inset: (x: 3.5pt, y: 3pt),
    stroke: none,
    fill: (_, row) => if row == 0 { accent } else if calc.even(row) { accent.lighten(93%) },
    table.header(..head.map(cell => text(fill: white, weight: "bold", cell))),
    ..rows.flatten(),
  )
  let can-float = depth == 0 and measure(whole, width: full-width).height < tallest-float
  let kept = block.with(breakable: rows.len() > 12)
  if not node.is-wide { kept(whole) } else if can-float { spanning("table", whole) } else {
    // Its words must not run into each other.
    kept(text(calc.max(0.5, calc.min(0.85, column-width / measure(whole).width * 1.3)) * 1em, whole))
  }
}

#let blocks(nodes, depth) = for (at, node) in nodes.enumerate() {
  if node.is == "paragraph" {
    // A line that leads in to a list or a picture stays with it.
    let leads-in = nodes.at(at + 1, default: node).is in ("list", "pictures", "table")
    if leads-in and depth == 0 { block(sticky: true, par(inline(node.of))) } else { par(inline(node.of)) }
  } else if node.is == "heading" {
    heading(level: calc.max(1, node.level - 1), inline(node.of))
  } else if node.is == "list" {
    let items = node.of.map(item => blocks(item, depth + 1))
    if node.is-flat {
      for (at, item) in items.enumerate() { block((if node.start == none [• ] else [#(node.start + at). ]) + item) }
    } else if node.start == none {
      list(tight: false, ..items)
    } else {
      enum(tight: false, start: node.start, ..items)
    }
  } else if node.is == "aside" {
    let style = (fill: accent.lighten(94%), stroke: (left: 1.5pt + accent.lighten(45%)), inset: (x: 5pt, y: 4pt))
    block(width: 100%, ..style, text(0.92em, blocks(node.of, depth + 1)))
  } else if node.is == "pictures" {
    pictures(node, depth)
  } else if node.is == "table" {
    tabulated(node, depth)
  } else if node.is == "listing" {
    raw(block: true, node.of)
  } else {
    line(length: 100%, stroke: 0.4pt + grey)
  }
}

#set page(
  width: page-width,
  height: page-height,
  margin: (x: side-margin, top: 14mm, bottom: 17mm),
  columns: 2,
  footer: context text(8pt, fill: grey, data.title + h(1fr) + counter(page).display("1 / 1", both: true)),
)
#set columns(gutter: gutter)
#set text(data.size * 1pt, hyphenate: false)
#set par(leading: 0.5em, spacing: 0.8em)
#set list(spacing: 0.66em, body-indent: 0.45em, marker: text(fill: accent)[•])
#set enum(spacing: 0.66em, body-indent: 0.45em, full: true, numbering: (..path) => {
  let pattern = ("1.", "a.", "i.").at(calc.rem(path.pos().len() - 1, 3))
  text(fill: accent, weight: "bold", numbering(pattern, calc.max(1, path.pos().last())))
})
#show heading: set text(fill: accent)
#show heading: set block(above: 1.15em, below: 0.55em)
#show heading.where(level: 1): it => block(
  width: 100%,
  stroke: (bottom: 0.8pt + accent),
  inset: (bottom: 3.5pt),
  text(1.45 * data.size * 1pt, it.body),
)
#show heading.where(level: 2): set text(1.15 * data.size * 1pt)

// The title, and the paragraph after it, which gives the goal.
#let (name, ..rest) = data.body
#let has-lead = rest != () and rest.first().is == "paragraph"
#place(top, scope: "parent", float: true, clearance: 11pt, block(
  width: 100%,
  fill: accent,
  radius: 4pt,
  inset: (x: 12pt, y: 11pt),
  {
    set text(fill: white)
    show link: it => { show text: set text(fill: white); it }
    par(text(if data.part == "rulebook" { 28pt } else { 18pt }, weight: "bold", inline(name.of)))
    if has-lead { block(above: 9pt, par(text(1.15em, inline(rest.first().of)))) }
  },
))
#blocks(rest.slice(int(has-lead)), 0)
#for node in rest.filter(is-plate).dedup(key: node => node.of.first().file) {
  page(columns: 1)[#metadata(none)#plate-label(node)#captioned(node)]
}
