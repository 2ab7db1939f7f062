"""The channel behind the kind `learnt`: how a scanner, a recogniser or a typist changes text.

`pairs.py` reads and checks pairs of right and noisy text, `alignment.py` finds what became of each
word, `back_off.py` covers the words that the pairs lack, and `runs.py` says how errors cluster.
`letter_case.py` keeps case apart from the other errors.
`learning.py` turns all that into the table of `table.py`, from which `kernel.py` draws.
"""
