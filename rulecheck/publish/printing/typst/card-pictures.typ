// A page for each side, with bleed.
#import "card.typ": *
#show: styled.with("cards")
#set page(width: card-width + 2 * full-bleed, height: card-height + 2 * full-bleed, margin: full-bleed, fill: white)

#let bleed = (left: full-bleed, right: full-bleed, top: full-bleed, bottom: full-bleed)
#data.sides.map(each => side(each, bleed)).join(pagebreak())
