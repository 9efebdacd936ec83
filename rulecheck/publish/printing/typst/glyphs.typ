// A page for each character, to see which of them some font has.
#import "common.typ": *
#set text(font: fonts)
#set page(width: 2em, height: 2em, margin: 0pt)
#data.characters.map(text).join(pagebreak())
