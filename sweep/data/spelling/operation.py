"""Spell-checking as an operation, so that it is keyed, sharded and stored as noise is."""

import re
from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa

from noise.context import Context
from noise.draws import Draws
from noise.letters import letters_of
from noise.operation import Noised, Operation, Rate
from sweep.study.values import Language
from trainables.pretrained import ENGLISH, encoder_for

_LETTERS = {"en": re.compile("[a-z]{3,}"), "ru": re.compile("[а-яё]{3,}")}
_SPACES = re.compile(r"(\s+)")
# With its apostrophes and combining marks, so that "isn't" and "naïve" are not taken apart.
_WORD = re.compile(r"\w[\w\u0300-\u036f]*(?:['’`´]\w+)*")
_NO_PROSE = re.compile(r"[\d@#_=\\]|^\W*/\w|\w[./:]+\w|&\w+;")  # numbers, addresses, paths, tags
_SENTENCE_END = re.compile(r"[.!?…]\W*$")


@dataclass(frozen=True)
class SpellCheck(Operation):
    """Corrects misspelt words one by one. Case, numbers and punctuation stay as they were."""

    language: Language

    kind = "spellcheck"
    version = 1
    changes = "text"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        """Correct each text, and count the words that changed. The level plays no part."""
        texts, changed, words = [], 0, 0
        for text in table["text"].to_pylist():
            text, own_changed, own_words = spell_checked(text, self.language)
            texts.append(text)
            changed, words = changed + own_changed, words + own_words
        column = table.schema.get_field_index("text")
        corrected = table.set_column(column, "text", pa.array(texts, pa.large_string()))
        return Noised(corrected, {"corrected_words": Rate(changed, words)})


def language_of(texts: list[str]) -> Language | None:
    """Give the language of these texts, if it is one that we can spell-check."""
    if encoder_for(texts) == ENGLISH:
        return "en"
    whole = " ".join(texts).lower()
    is_cyrillic = 2 * sum(map(len, _LETTERS["ru"].findall(whole))) > sum(map(str.isalpha, whole))
    return "ru" if is_cyrillic and not letters_of(texts) else None


def spell_checked(text: str, language: str) -> tuple[str, int, int]:
    """Give the corrected text, how many of its words were changed, and how many it has."""
    pieces, opens, changed, words = _SPACES.split(text), True, 0, 0
    for place in range(0, len(pieces), 2):
        if piece := pieces[place]:
            pieces[place], opens = _corrected(piece, opens, language)
            changed, words = changed + (pieces[place] != piece), words + 1
    return "".join(pieces), changed, words


@lru_cache(maxsize=2**20)
def _corrected(piece: str, opens: bool, language: str) -> tuple[str, bool]:
    """Correct a run of characters between spaces, which `opens` a sentence or does not.

    Gives the corrected run, and whether the next one opens a sentence.
    """
    from sweep.data.spelling.speller import likeliest_word

    def mended(match: re.Match[str]) -> str:
        word, lower = match[0], match[0].lower()
        if not _LETTERS[language].fullmatch(lower):
            return word
        if word == lower:
            return likeliest_word(word, language)
        # Any other capital marks a name or an acronym.
        return likeliest_word(lower, language).capitalize() if opens and word.istitle() else word

    corrected = piece if _NO_PROSE.search(piece) else _WORD.sub(mended, piece)
    return corrected, bool(_SENTENCE_END.search(piece[-20:]))
