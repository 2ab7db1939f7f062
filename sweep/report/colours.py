"""The colours of all pages and figures. Each has one meaning, and the rest of a page is grey.

They are Okabe and Ito's, with three dark ones added, and colour-blind readers can tell them apart.
A shape or a word always says what a colour says.
"""

TRUE = "#0072B2"  # blue: the true label, the text before noise, and a score on those
DIRTY = "#D55E00"  # orange: a wrong label, what the noise added, and a score against dirty labels
NOISY = "#000000"  # a score on noisy test text
TROUBLE = "#B00020"  # red: a failure or a warning
GREY = "#666666"

# Green, purple, pink, brown, light blue, yellow and dark green. Later models differ by dashes.
MODELS = ("#009E73", "#4B0092", "#CC79A7", "#661100", "#56B4E9", "#E69F00", "#004D40")
