"""The colours of all pages and figures. Each has one meaning, and the rest of a page is grey.

The light ones are Okabe and Ito's, and the dark ones stay apart from those in simulations of colour
blindness. A shape or a word always says what a colour says.
"""

TRUE = "#0072B2"  # blue: the true label, the text before noise, and a score on those
DIRTY = "#D55E00"  # orange: a wrong label, what the noise added, and a score against dirty labels
NOISY = "#000000"  # a score on noisy test text
TROUBLE = "#B00020"  # red: a failure or a warning
GREY = "#666666"

# Green, purple, yellow, brown, light blue, pink and dark green. The first ones differ most.
MODELS = ("#009E73", "#4B0092", "#E69F00", "#661100", "#56B4E9", "#CC79A7", "#004D40")
