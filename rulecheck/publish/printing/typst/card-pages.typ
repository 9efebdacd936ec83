// Nine faces on a page and their backs on the next, mirrored for a sheet that turns on its long edge.
#import "card.typ": *
#show: styled.with("cards")

#let (width, height) = data.paper.map(length => length * 1mm)
#let (left-edge, top-edge) = ((width - 3 * card-width) / 2, (height - 3 * card-height) / 2)
#let spill = 1mm
#set page(width: width, height: height, margin: 0pt)

#let at(column, row, body) = place(dx: left-edge + column * card-width, dy: top-edge + row * card-height, body)

// Ticks in the margins, and a cross at each corner, since a printer may not reach the margins.
#let cut-marks(spots) = {
  let tick = line.with(stroke: 0.3pt)
  let rows = spots.last().last() + 1
  for column in range(4) {
    at(column, 0, place(tick(start: (0pt, -spill), end: (0pt, -top-edge))))
    at(column, rows, place(tick(start: (0pt, spill), end: (0pt, top-edge))))
  }
  for row in range(rows + 1) {
    at(0, row, place(tick(start: (-spill, 0pt), end: (-left-edge, 0pt))))
    at(3, row, place(tick(start: (spill, 0pt), end: (left-edge, 0pt))))
    for column in range(4) {
      for stroke in (0.9pt + white, 0.3pt + black) {
        at(column, row, place(line(start: (-1.5mm, 0pt), end: (1.5mm, 0pt), stroke: stroke)))
        at(column, row, place(line(start: (0pt, -1.5mm), end: (0pt, 1.5mm), stroke: stroke)))
      }
    }
  }
}

#let lay(spots, sides) = for ((column, row), each) in spots.zip(sides) {
  let free(across, down) = if (column + across, row + down) in spots { 0pt } else { spill }
  let bleed = (left: free(-1, 0), right: free(1, 0), top: free(0, -1), bottom: free(0, 1))
  at(column, row, side(each, bleed))
}

#for slots in data.cards.chunks(9) {
  let spots = range(slots.len()).map(slot => (calc.rem(slot, 3), calc.quo(slot, 3)))
  page(lay(spots, slots.map(array.first)) + cut-marks(spots))
  page(lay(spots.map(((column, row)) => (2 - column, row)), slots.map(array.last)))
}
