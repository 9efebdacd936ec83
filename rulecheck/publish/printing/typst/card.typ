// The two sides of a poker card.
#import "common.typ": *

#let (card-width, card-height) = (2.5in, 3.5in)
#let full-bleed = 0.125in
// Nothing that matters lies nearer than this to the cut.
#let rim = 0.15in
#let inner = card-width - 2 * rim
#let (head-height, foot-height, padding) = (30pt, 21pt, 7pt)
#let smallest = 6pt

#let remark(card, part) = [#metadata((card.name, part))<remark>]

// One of the short parts, in the largest type that fits.
#let slot(card, part, width, height, largest, side, ..style) = {
  set par(leading: 0.3em)
  let size = size-for(card.at(part), sizes(largest, smallest), width, height - 5pt, ..style)
  if size == none { remark(card, part) }
  let words = text(if size == none { smallest } else { size }, ..style, card.at(part))
  let place = if size == none { top + left } else { horizon + side }
  box(width: width, height: height, clip: size == none, inset: (top: if size == none { 2pt } else { 0pt }), align(place, words))
}

#let head(card, ink) = {
  let badge = 0pt
  if card.corner != "" {
    badge = calc.min(calc.max(measure(text(15pt, weight: "bold", card.corner)).width + 10pt, 25pt), 0.42 * inner)
    let words = slot(card, "corner", badge - 6pt, 25pt, 17pt, center, weight: "bold")
    place(box(width: badge, fill: white, stroke: 0.6pt + luma(60), radius: 12.5pt, align(center, words)))
    badge += 5pt
  }
  let side = if badge == 0pt { center } else { left }
  let is-one-line = measure(text(11pt, weight: "bold", card.title)).width <= inner - badge
  let largest = if is-one-line { 15pt } else { 11.5pt }
  place(dx: badge, dy: -1pt, slot(card, "title", inner - badge, 27pt, largest, side, weight: "bold", fill: ink))
}

// The art above the text. The type shrinks a little, then the art, and then the type as far as it may.
#let panel(card, height) = {
  set par(leading: 0.45em, spacing: 0.75em)
  let width = inner - 2 * padding
  let body = card.body.split("\n").map(par).join()
  let pictures = if card.body == "" { (height,) } else { (108pt, 90pt, 72pt, 54pt) }
  // A few short lines are mostly figures to choose by, and can stand to be large.
  let largest = if measure(text(15pt, body)).width <= width and "." not in card.body { 15pt } else { 12pt }
  let tries = pictures.map(picture => (picture, sizes(largest, 9pt)))
  if card.art == "" { tries = tries.slice(calc.min(1, tries.len() - 1)) + ((0pt, sizes(11pt, smallest)),) } else {
    tries.push((pictures.last(), sizes(8.5pt, smallest)))
  }
  let (picture, size) = (height, 11pt)
  if card.body != "" {
    for (room, choices) in tries {
      picture = room
      size = size-for(card.body, choices, width, height - room - 2 * padding, body: body)
      if size != none { break }
    }
  }
  if card.art != "" {
    let whole = (width: inner, height: card.art-height * 1in)
    let art = place(horizon, block(..whole, image(card.art, ..whole, fit: "cover")))
    place(block(width: inner, height: picture, clip: true, art))
  } else if picture > 0pt {
    // With no art, the name is the picture, so that a card can be read across the table.
    let tint = rgb(card.colour)
    let largest = if card.title.clusters().len() <= 2 { 60pt } else { 30pt }
    let name = lettering(card.title, width, picture - 2 * padding, largest, weight: "bold", fill: tint.darken(62%))
    place(box(width: inner, height: picture, inset: padding, fill: tint.lighten(72%), name))
  }
  if size == none { remark(card, "body") }
  if picture > 0pt { place(dx: 4pt, dy: 4pt, text(7.5pt, fill: luma(50), style: "italic", card.legend)) }
  if card.body != "" {
    let place-of-text = if size == none { left + top } else if size < 9pt { left + horizon } else { center + horizon }
    let words = align(place-of-text, text(if size == none { smallest } else { size }, body))
    place(dy: picture, block(width: inner, height: height - picture, inset: padding, words))
  }
}

#let face(card) = context {
  let ink = rgb(card.ink)
  let height = card-height - 2 * rim - head-height - if card.foot == "" { 0pt } else { foot-height }
  let frame = (width: inner, height: height, radius: 5pt)
  place(dx: rim, dy: rim, block(width: inner, height: head-height, head(card, ink)))
  place(dx: rim, dy: rim + head-height, block(..frame, fill: white, clip: true, panel(card, height)))
  place(dx: rim, dy: rim + head-height, rect(..frame, stroke: 0.6pt + luma(60)))
  if card.foot != "" {
    let words = slot(card, "foot", inner, foot-height, 14pt, center, weight: "bold", fill: ink)
    place(dx: rim, dy: rim + head-height + height + 2pt, words)
  }
}

// Its white border hides a printer's drift from one side of the paper to the other.
#let back(deck) = {
  let colour = rgb(deck.colour)
  let (width, height) = (inner, card-height - 2 * rim)
  place(dx: rim, dy: rim, rect(width: width, height: height, radius: 7pt, fill: colour))
  place(center + horizon, rect(width: width - 10pt, height: height - 10pt, radius: 4pt, stroke: 0.7pt + white))
  for (side, way) in ((top, 1), (bottom, -1)) {
    for (step, size) in ((-1, 6pt), (0, 11pt), (1, 6pt)) {
      let diamond = rotate(45deg, square(size: size, fill: colour.lighten(55%)))
      place(center + side, dx: step * 18pt, dy: way * (46pt - size / 2), diamond)
    }
  }
  place(center + horizon, stack(
    lettering(data.title, width - 26pt, 76pt, 26pt, weight: "bold", fill: white),
    ..if deck.deck != "" { (lettering(deck.deck, width - 26pt, 26pt, 16pt, style: "italic", fill: white),) },
  ))
}

// Either side, at its trimmed size. Its ground reaches past that by `bleed` on each side.
#let side(of, bleed) = block(width: card-width, height: card-height, {
  let size = (
    width: card-width + bleed.left + bleed.right,
    height: card-height + bleed.top + bleed.bottom,
  )
  let ground = place.with(dx: -bleed.left, dy: -bleed.top)
  if "deck" not in of {
    ground(rect(..size, fill: rgb(of.colour)))
    face(of)
  } else if of.art == "" {
    back(of)
  } else {
    let whole = (width: card-width + 2 * full-bleed, height: card-height + 2 * full-bleed)
    let art = place(dx: bleed.left - full-bleed, dy: bleed.top - full-bleed, block(..whole, image(of.art, ..whole, fit: "cover")))
    ground(block(..size, clip: true, art))
  }
})
