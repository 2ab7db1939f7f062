"""The channel behind the kind `learnt`: how a scanner, a recogniser or a typist changes text.

`pairs.py` reads and checks pairs of right and noisy text, `alignment.py` finds what became of each
word, `learning.py` turns the counts into a table, and `kernel.py` draws from that table.
"""
