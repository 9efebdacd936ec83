// Each page of a board is a window on the whole drawing.
#import "common.typ": *
#show: styled.with("boards")

#let drawing(board, column, row) = {
  let unit = board.unit * 1mm
  let (left, top, width, height) = board.box
  let spot((x, y)) = ((x - left) * unit, (y - top) * unit)
  let around(point, size, body) = {
    let (x, y) = spot(point)
    place(dx: x - size / 2, dy: y - size / 2, box(width: size, height: size, place(center + horizon, body)))
  }
  let is-near((x, y)) = (
    calc.abs(x - left - (column + 0.5) * width / board.across) < width / board.across / 2 + 1
      and calc.abs(y - top - (row + 0.5) * height / board.down) < height / board.down / 2 + 1
  )
  let edge = 0.7pt + luma(50)
  let outline(fill) = (
    squares: rect(width: unit, height: unit, fill: fill, stroke: edge),
    hexes: hexagon(unit, fill: fill, stroke: edge),
    map: circle(radius: unit / 2, fill: fill, stroke: 1.2pt + luma(50)),
  ).at(board.form)
  block(width: width * unit, height: height * unit, {
    for link in board.links {
      let (start, control, end) = link.curve.map(spot)
      let thick = calc.min(0.2 * unit, 3mm)
      let paint = if link.colour == "" { luma(190) } else { rgb(link.colour) }
      for stroke in (thick + 1.2pt + luma(60), thick + paint) {
        place(curve(curve.move(start), curve.quad(control, end), stroke: stroke))
      }
    }
    for seam in board.seams {
      let (start, end) = seam.map(spot)
      place(line(start: start, end: end, stroke: (paint: grey, thickness: 1.2pt, dash: "dashed")))
    }
    for each in board.places.filter(each => is-near(each.at)) {
      around(each.at, unit, outline(rgb(each.colour)))
      if each.words != "" {
        let words = lettering(each.words, 0.74 * unit, 0.6 * unit, 0.19 * unit, weight: "bold", fill: rgb(each.ink))
        around(each.at, unit, words)
      }
    }
    for link in board.links.filter(link => link.figure != "") {
      let size = calc.min(0.55 * unit, 8mm)
      around(link.at, size, circle(radius: size / 2, fill: white, stroke: edge))
      around(link.at, size, lettering(link.figure, 0.8 * size, 0.8 * size, 0.75 * size, weight: "bold"))
    }
    for (words, x, y) in board.labels {
      let label = if board.form == "map" {
        box(fill: white.transparentize(20%), outset: 1.5pt, text(calc.min(0.42 * unit, 18pt), weight: "bold", words))
      } else { text(calc.min(0.3 * unit, 14pt), fill: grey, words) }
      around((x, y), 8 * unit, label)
    }
  })
}

#for board in data.boards {
  let (width, height) = (if board.turned { data.paper.rev() } else { data.paper }).map(length => length * 1mm)
  let (part-width, part-height) = (board.box.at(2) / board.across, board.box.at(3) / board.down).map(
    length => length * board.unit * 1mm,
  )
  let is-split = board.across * board.down > 1
  for row in range(board.down) {
    for column in range(board.across) {
      page(width: width, height: height, margin: data.margin * 1mm, {
        let which = if is-split [ · row #(row + 1) of #board.down, column #(column + 1) of #board.across: trim and join]
        place(top + left, text(9pt, fill: grey, board.caption + which))
        place(center + horizon, dy: 4mm, block(
          width: part-width,
          height: part-height,
          clip: is-split,
          stroke: if is-split { (paint: grey, thickness: 0.3pt, dash: "dashed") },
          place(top + left, dx: -column * part-width, dy: -row * part-height, drawing(board, column, row)),
        ))
      })
    }
  }
}
