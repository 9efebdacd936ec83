// One picture, to see whether it can be shown.
#import "common.typ": *
#image(data.picture, width: 1in, height: 1in)
