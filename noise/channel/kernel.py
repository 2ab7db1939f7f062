"""Passing texts through a channel.

A word's edit is drawn first, and then made with the probability that the level gives. So the rate
is proportional to the level, and an edit that is made at one level is made at all higher ones.

The helpers allocate nothing. `_nrt=False` spares them counting references to the table's arrays.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from noise.buffers import (
    Buffers,
    Bytes,
    Offsets,
    append,
    begins_character,
    decode,
    index,
    longest,
    with_room,
)
from noise.channel.back_off import risk_group
from noise.channel.letter_case import (
    KEEP,
    LOWER,
    UPPER,
    Cases,
    Recasing,
    case_for_text,
    case_for_word,
    count_capitals,
    in_case,
    recase,
)
from noise.channel.runs import Runs
from noise.channel.table import (
    APPEND,
    CHARACTER,
    EDIT_CHARACTERS,
    GAP,
    GARBLED,
    MISSING,
    PREPEND,
    REPLACE,
    RISK,
    WORD,
    WORD_PAIR,
    EditTable,
    edit_for,
    hash_of,
    row_of,
)
from noise.draws import draw, uniform
from noise.kernels import njit
from noise.words import find_words, room_for_words

_BYTES = np.arange(256, dtype=np.uint8)
_SPACE = ord(" ")
_CHOSEN = -1.0  # in place of a character's rate
_DRAWS_A_TRY = 4
# A try leaves its fourth draw free, and characters use 3 and 7.
_WORD_DRAW, _TEXT_DRAW, _GARBLE_DRAW = 11, 15, 19
_LOSS_DRAW, _TEXT_CASE_DRAW, _WORD_CASE_DRAW = 23, 27, 31


class Counts(NamedTuple):
    words: int
    edited: int  # words, apart from their case
    recased: int  # words
    gaps: int
    joined: int  # gaps that were changed
    characters: int  # that were changed


@njit(cache=True, nogil=True)
def transmit(
    texts: Buffers,
    ids: Offsets,
    table: EditTable,
    runs: Runs,
    recasing: Recasing,
    cases: Cases,
    key: np.uint64,
    tries: float,
) -> tuple[Buffers, Counts]:
    """Give the new texts, and count what was changed.

    Each word and gap has `tries` chances of an edit, of which the last may be a fraction.
    """
    slots, firsts, cumulative = table.slots, table.firsts, table.cumulative
    out = np.empty((texts.offsets[-1] - texts.offsets[0]) * 5 // 4, np.uint8)
    offsets, spans = np.zeros(len(ids) + 1, np.int64), room_for_words(texts)
    rates, most = np.empty(longest(texts)), longest(Buffers(table.texts, table.text_starts))
    growth = most * (2 + int(table.characters.max()))  # of one word and its gap
    garbled_row = row_of(slots, hash_of(GARBLED, _BYTES, 0, 0))
    space_row = row_of(slots, hash_of(GAP, _BYTES, _SPACE, _SPACE + 1))
    ascii_rates = np.array([_rate_of(table, _BYTES, n, n + 1) for n in range(128)])
    folded = np.empty(longest(texts), np.uint8)  # the text at hand, in which words are looked up
    recases_words = recasing.upper_words + recasing.other_initials > 0
    size = words = edited = recased = gaps = joined = characters = 0
    for row in range(len(ids)):
        data, state = texts.data[texts.offsets[row] : texts.offsets[row + 1]], draw(key, ids[row])
        last, luck = len(data), draw(state, 0)
        count, has_word, follows_word = find_words(data, 0, last, spans), False, False
        words += count
        if count and uniform(luck, _LOSS_DRAW) < runs.lost * tries:
            edited, characters = edited + count, characters + _length(data, 0, last)
            offsets[row + 1] = size
            continue
        if size + last + growth > len(out):
            out = with_room(out, size + last + growth)
        recase(folded, 0, append(folded, 0, data, 0, last), LOWER, cases)
        is_upper = count_capitals(data, 0, last, cases) > 0
        text_case = case_for_text(recasing, uniform(luck, _TEXT_CASE_DRAW) / tries)
        is_garbled = uniform(luck, _TEXT_DRAW) < runs.garbled * tries
        size = append(out, size, data, 0, spans[0, 0] if count else last)
        for word in range(count):
            start, stop, mark = spans[word, 0], spans[word, 1], size
            if size + last + growth > len(out):
                out = with_room(out, size + last + growth)

            gap_edit = MISSING
            if follows_word:
                before, gap = spans[word - 1, 0], spans[word - 1, 1]
                own = row_of(slots, hash_of(WORD_PAIR, folded, before, stop))
                if own == MISSING:
                    is_space = start == gap + 1 and data[index(gap)] == _SPACE
                    own = space_row if is_space else row_of(slots, hash_of(GAP, data, gap, start))
                chances, attempt = draw(state, 2 * word + 1), 0
                while own > 0 and gap_edit == MISSING and _is_due(chances, attempt, tries):
                    chance = uniform(chances, _DRAWS_A_TRY * attempt + 1)
                    gap_edit, attempt = edit_for(firsts, cumulative, own, chance), attempt + 1
            if gap_edit != MISSING:
                size = _put(out, size, data, start, start, table, gap_edit)
            elif has_word:
                size = append(out, size, data, spans[word - 1, 1], start)

            own = row_of(slots, hash_of(WORD, folded, start, stop))
            unsure = 1.0 if own == MISSING else cumulative[firsts[own]]  # the chance of BACK_OFF
            if uniform(draw(state, 2 * word), _WORD_DRAW) >= runs.sharing:
                luck = draw(state, 2 * word)
            chances, attempt, edit = luck, 0, MISSING
            if is_garbled:
                chance = uniform(draw(state, 2 * word), _GARBLE_DRAW)
                edit = edit_for(firsts, cumulative, garbled_row, chance)
            while edit == MISSING and _is_due(chances, attempt, tries):
                chance = uniform(chances, _DRAWS_A_TRY * attempt + 1)
                if uniform(chances, _DRAWS_A_TRY * attempt + 2) < unsure:
                    edit = _backed_off(folded, start, stop, table, chance, rates, ascii_rates)
                else:
                    edit = edit_for(firsts, cumulative, own, unsure + (1 - unsure) * chance)
                attempt += 1
            begun = size
            if edit == MISSING:
                size = append(out, size, data, start, stop)
            elif table.actions[edit] == EDIT_CHARACTERS:
                _choose(rates[: stop - start], table.characters[edit], draw(chances, 3))
                size = _put_characters(
                    out, size, data, folded, start, stop, table, rates, draw(chances, 7)
                )
            else:
                size = _put(out, size, data, start, stop, table, edit)

            if edit != MISSING:
                characters += _cost(data, start, stop, table, edit)
                _restore_case(out, begun, size, data, start, stop, is_upper, cases)
            case = text_case
            if case == KEEP and recases_words:
                case = case_for_word(
                    recasing, uniform(draw(state, 2 * word), _WORD_CASE_DRAW) / tries
                )
            if case != KEEP:
                changed = recase(out, begun, size, case, cases)
                recased, characters = recased + (changed > 0), characters + changed

            if size == begun:  # a lost word takes its gap with it
                size, characters = mark, characters + (mark < begun)
            elif follows_word:
                gaps, joined = gaps + 1, joined + (gap_edit != MISSING)
            follows_word = size > mark
            has_word, edited = has_word | follows_word, edited + (edit != MISSING)
        if count:
            out = with_room(out, size + last - spans[count - 1, 1])
            size = append(out, size, data, spans[count - 1, 1], last)
        offsets[row + 1] = size
    counts = Counts(words, edited, recased, gaps, joined, characters + joined)
    return Buffers(out[:size], offsets), counts


@njit(cache=True, _nrt=False)
def _restore_case(
    out: Bytes,
    begun: int,
    size: int,
    data: Bytes,
    start: int,
    stop: int,
    is_upper: bool,
    cases: Cases,
) -> None:
    """Give an edited word the capitals of `data[start:stop]`. "I" alone is not upper case."""
    initial = decode(data, start)[0]
    if is_upper or count_capitals(data, start, stop, cases) > 1:
        recase(out, begun, size, UPPER, cases)
    elif begun < size and in_case(initial, LOWER, cases) != initial:
        recase(out, begun, begun + 1, UPPER, cases)


@njit(cache=True, _nrt=False)
def _cost(data: Bytes, start: int, stop: int, table: EditTable, edit: int) -> int:
    """Give the number of characters that an edit changes in this word."""
    if table.characters[edit]:
        return int(table.characters[edit])
    written = _length(table.texts, table.text_starts[edit], table.text_starts[edit + 1])
    return max(written, _length(data, start, stop)) if table.actions[edit] == REPLACE else written


@njit(cache=True, forceinline=True)
def _length(data: Bytes, start: int, stop: int) -> int:
    count = 0
    for at in range(start, stop):
        count += begins_character(data[index(at)])
    return count


@njit(cache=True, forceinline=True)
def _is_due(chances: np.uint64, attempt: int, tries: float) -> bool:
    return uniform(chances, _DRAWS_A_TRY * attempt) < tries - attempt


@njit(cache=True, forceinline=True)
def _row_of_character(slots: NDArray[np.uint64], data: Bytes, start: int, stop: int) -> int:
    row = row_of(slots, hash_of(CHARACTER, data, start, stop))
    return row_of(slots, hash_of(CHARACTER, data, start, start)) if row == MISSING else row


@njit(cache=True, _nrt=False)
def _rate_of(table: EditTable, data: Bytes, start: int, stop: int) -> float:
    row = _row_of_character(table.slots, data, start, stop)
    return float(table.cumulative[table.firsts[row + 1] - 1]) if row else 0.0


@njit(cache=True, _nrt=False)
def _backed_off(
    data: Bytes,
    start: int,
    stop: int,
    table: EditTable,
    chance: float,
    rates: NDArray[np.float64],
    ascii_rates: NDArray[np.float64],
) -> int:
    """Draw the edit of an unknown word, and leave each character's rate at its first byte."""
    risk, at = 0.0, start
    while at < stop:
        point, width = decode(data, at)
        for byte in range(1, width):
            rates[at - start + byte] = 0
        rate = ascii_rates[index(point)] if width == 1 else _rate_of(table, data, at, at + width)
        rates[index(at - start)], risk, at = rate, risk + rate, at + width
    group = risk_group(risk)
    row = row_of(table.slots, hash_of(RISK, _BYTES, group, group + 1))
    edit = edit_for(table.firsts, table.cumulative, row, chance)
    has_nothing_to_edit = edit != MISSING and table.actions[edit] == EDIT_CHARACTERS and not risk
    return MISSING if has_nothing_to_edit else edit


@njit(cache=True, _nrt=False)
def _choose(rates: NDArray[np.float64], count: int, state: np.uint64) -> None:
    """Mark so many characters, each drawn in proportion to its rate."""
    for number in range(count):
        total, chosen = 0.0, MISSING
        for rate in rates:
            total += max(rate, 0.0)
        left = uniform(state, number) * total
        for place in range(len(rates)):
            if rates[place] > 0 and left >= 0:
                chosen, left = place, left - rates[place]
        if chosen != MISSING:
            rates[chosen] = _CHOSEN


@njit(cache=True, _nrt=False)
def _put_characters(
    out: Bytes,
    size: int,
    data: Bytes,
    folded: Bytes,
    start: int,
    stop: int,
    table: EditTable,
    rates: NDArray[np.float64],
    state: np.uint64,
) -> int:
    """Write a word with an edit of each character that is marked in `rates`."""
    copied = start
    for at in range(start, stop):
        if rates[at - start] == _CHOSEN:
            size, copied = append(out, size, data, copied, at), at + decode(data, at)[1]
            row = _row_of_character(table.slots, folded, at, copied)
            chance = uniform(state, at - start) * table.cumulative[table.firsts[row + 1] - 1]
            edit = edit_for(table.firsts, table.cumulative, row, chance)
            size = _put(out, size, data, at, copied, table, max(edit, table.firsts[row]))
    return append(out, size, data, copied, stop)


@njit(cache=True, _nrt=False)
def _put(
    out: Bytes, size: int, data: Bytes, start: int, stop: int, table: EditTable, edit: int
) -> int:
    """Write `data[start:stop]` as an edit leaves it."""
    if table.actions[edit] == APPEND:
        size = append(out, size, data, start, stop)
    size = append(out, size, table.texts, table.text_starts[edit], table.text_starts[edit + 1])
    return append(out, size, data, start, stop) if table.actions[edit] == PREPEND else size
