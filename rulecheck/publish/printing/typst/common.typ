// What every template shares. A designer's words arrive as strings in `data`, and a string is never markup.

#let data = json(bytes(sys.inputs.data))
#let fonts = ("Libertinus Serif", "DejaVu Sans Mono", "New Computer Modern Math")
#let grey = luma(105)

#let styled(name, body) = {
  // With no date, the same rules give the same bytes.
  set document(title: data.title + ": " + name, date: none)
  set text(font: fonts)
  body
}

// A run of characters that a line cannot break inside.
#let unbroken = regex("[^\\s/\\-–—\\p{Han}\\p{Hiragana}\\p{Katakana}\\p{Hangul}\\p{Thai}]+")

// Whether `body`, which shows `words`, fits a box. It needs a context.
#let fits(body, words, size, width, height, ..style) = (
  measure(text(size, ..style, body), width: width).height <= height
    and words
      .matches(unbroken)
      .filter(word => word.text.len() * size > width)
      .all(word => measure(text(size, ..style, word.text)).width <= width)
)

// The largest of the sizes at which the words fit, or none. It needs a context.
#let size-for(words, sizes, width, height, body: auto, ..style) = (
  sizes.find(size => fits(if body == auto { words } else { body }, words, size, width, height, ..style))
)

// From `largest` down to `smallest`, in steps of about a twelfth.
#let sizes(largest, smallest) = {
  let size = largest
  while size > smallest * 1.03 {
    (size,)
    size *= 0.92
  }
  (smallest,)
}

// Words in the middle of a box, as large as they fit.
#let lettering(words, width, height, largest, smallest: 4pt, ..style) = context {
  set par(leading: 0.35em)
  let size = size-for(words, sizes(largest, smallest), width, height, ..style)
  let shown = text(if size == none { smallest } else { size }, ..style, words)
  box(width: width, height: height, clip: size == none, place(center + horizon, shown))
}

// With a corner at the top. `width` is from flat to flat.
#let hexagon(width, ..style) = {
  let side = width / calc.sqrt(3)
  let east = ((width / 2, 0pt), (width, side / 2), (width, 1.5 * side))
  polygon(..east, ..east.map(((x, y)) => (width - x, 2 * side - y)), ..style)
}
