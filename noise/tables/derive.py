"""Make the three tables of this folder from public data. README.md credits the sources.

    apt-get install unicode-data unicode-cldr-core fonts-noto-core fonts-noto-cjk xkb-data
    python noise/tables/derive.py /usr/share

If a table changes, raise the version of each kind that reads it.
"""

import bz2
import ctypes
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rapidfuzz import process
from rapidfuzz.distance import Indel

from noise.scripts import script_of

Floats = NDArray[np.float32]

# The common characters of each national standard: its codec, and its first and last code.
STANDARDS = {
    "zh": ("gb2312", 0xB0A1, 0xD7F9),
    "zh_Hant": ("big5", 0xA440, 0xC67E),
    "ja": ("euc_jp", 0xB0A1, 0xCFD3),
    "ko": ("euc_kr", 0xB0A1, 0xC8FE),
}
RARER_HAN = ("gb2312", 0xD8A1, 0xF7FE)
EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL")
NEAREST = 3  # look-alikes for each letter, in each language
SPARE = 10  # further ones for Arabic, of which texts may use only a part
MARGIN = 0.06  # by which one may be less similar than the nearest
LEAST_SIMILARITY = 0.1

# Each language's layout in XKB. The first of a script serves the languages that have none.
LAYOUTS = """
    de:de fr:fr es:es pt:pt it:it sv:se fi:fi no:no da:dk hu:hu cs:cz sk:sk hr:hr sl:si et:ee tr:tr
    sr:rs mk:mk kk:kz el:gr he:il ar:ara fa:ir ur:pk hy:am ka:ge th:th
    hi:in(deva) bn:in(ben) gu:in(guj) pa:in(guru) kn:in(kan) ml:in(mal) or:in(ori) ta:in(tam)
    te:in(tel)
"""
KEY_ROWS = (range(10, 22), range(24, 36), range(38, 49), range(52, 62))  # XKB's key codes


def alphabets(share: Path) -> dict[str, str]:
    """Give the letters and marks of each language that CLDR covers well."""
    cldr, found = share / "unicode/cldr/common", {}
    levels = (cldr / "properties/coverageLevels.txt").read_text()
    for language in re.findall(r"(?m)^(\w+)\s*;\s*modern", levels):
        tree = ElementTree.parse(cldr / f"main/{language}.xml")
        listed = "".join(x.text or "" for x in tree.iter("exemplarCharacters") if not x.attrib)
        listed = re.sub(r"\\u(\w{4})", lambda code: chr(int(code[1], 16)), listed)
        letters = {x.lower()[0] for x in listed if script_of(x) or is_mark(x)}
        if language in STANDARDS:  # CLDR lists few Han characters, and all Hangul syllables
            codec = STANDARDS[language][0]
            letters = {x for x in letters if script_of(x) != "HANGUL" and x.encode(codec, "ignore")}
            letters |= set(decoded(*STANDARDS[language]))
        if letters and not language.startswith("yue"):
            found[language] = "".join(sorted(letters))
    return found


def decoded(codec: str, first: int, last: int) -> str:
    characters = (code.to_bytes(2).decode(codec, "ignore") for code in range(first, last + 1))
    return "".join(x for x in characters if len(x) == 1 and not x.isascii())


def is_mark(character: str) -> bool:
    """Whether it is a vowel sign or the like. The accents of Latin and Cyrillic are left out."""
    return unicodedata.category(character) in ("Mn", "Mc") and character > "\u0590"


def look_alikes(share: Path, languages: dict[str, str]) -> Iterator[str]:
    """Give each character followed by those that it looks most like, then by some spare ones."""
    groups = defaultdict[tuple[str, bool], set[str]](set)
    for x in "".join(languages.values()) + decoded(*RARER_HAN):
        script = unicodedata.name(x).split()[0]
        groups[script, is_mark(x)] |= {x, x.upper()} if script_of(x.upper()[-1]) else {x}
    for (script, _), members in sorted(groups.items()):
        characters = sorted(filter(is_plain, members))
        similar = similarity(characters, script, share)
        nearest = np.zeros(similar.shape, bool)
        most = 1 if script in ("LATIN", "CYRILLIC") else min(NEAREST, len(characters))
        own = [np.array([x.lower()[0] in each for x in characters]) for each in languages.values()]
        own = [each for each in own if each.sum() > len(characters) / 20]
        for allowed in (*own, np.all(own, axis=0)):  # a short text may be in any of them
            among = np.where(allowed, similar, 0)
            last = np.partition(among, -most)[:, -most]
            least = np.maximum(np.maximum(last, among.max(1) - MARGIN), LEAST_SIMILARITY)
            is_used = allowed | ~np.any(own, axis=0) | (script != "CJK")
            nearest |= (among >= least[:, None]) & is_used[:, None]
        for row, character in enumerate(characters):
            others = sorted(np.flatnonzero(nearest[row]), key=lambda n: -similar[row, n])
            ranked: list[int] = np.argsort(-similar[row]).tolist() if script == "ARABIC" else []
            spare = [n for n in ranked if similar[row, n] and n not in others][:SPARE]
            if others:
                spelt = ("".join(characters[n] for n in each) for each in (others, spare))
                yield character + " ".join(spelt).strip()


def is_plain(character: str) -> bool:
    """The capital of ß is two letters, and Georgian texts use none of Unicode's capitals."""
    return len(character) == 1 and "MTAVRULI" not in unicodedata.name(character)


def similarity(characters: list[str], script: str, share: Path) -> Floats:
    """The correlation of the blurred glyphs, which is what a poor scan shows."""
    name = "" if script in ("LATIN", "CYRILLIC", "GREEK") else script.title()
    path = share / f"fonts/truetype/noto/NotoSans{name}-Regular.ttf"
    if script in EAST_ASIAN:
        path = share / "fonts/opentype/noto/NotoSansCJK-Regular.ttc"
    font = ImageFont.truetype(path, 48, index=2 * (script in EAST_ASIAN))  # simplified Chinese
    pixels = np.stack([glyph(character, font) for character in characters])
    if script in ("CJK", "HANGUL"):  # all fill the same square, which says nothing
        pixels -= pixels.mean(0) / 2
    pixels /= np.linalg.norm(pixels, axis=1, keepdims=True)
    similar: Floats = pixels @ pixels.T
    if script == "CJK":  # Cangjie codes spell out a character's parts
        codes = cangjie(share)
        spelt = [codes.get(character, character) for character in characters]
        similar += 0.15 * process.cdist(spelt, spelt, scorer=Indel.normalized_similarity)
    if script == "HANGUL":  # only one of a syllable's two or three letters is misread
        jamo = np.array([[*unicodedata.normalize("NFD", x).ljust(3)] for x in characters])
        similar *= (jamo[:, None] != jamo).sum(2) == 1
    folded = np.array([character.upper() for character in characters])
    cases = np.array([character.isupper() for character in characters])
    return similar * ((folded[:, None] != folded) & (cases[:, None] == cases))


def glyph(character: str, font: ImageFont.FreeTypeFont) -> Floats:
    """Draw a character on the baseline, centred."""
    image = Image.new("L", (72, 90))
    left, _, right, _ = font.getmask(character).getbbox()
    start = font.getmask2(character)[1][0] + (left + right) / 2
    ImageDraw.Draw(image).text((round(36 - start), 60), character, 255, font, anchor="ls")
    return np.asarray(image.filter(ImageFilter.GaussianBlur(2)).reduce(3), np.float32).ravel()


def cangjie(share: Path) -> dict[str, str]:
    data = bz2.decompress((share / "unicode/Unihan_DictionaryLikeData.txt.bz2").read_bytes())
    found = re.findall(r"U\+(\w+)\tkCangjie\t(\w+)", data.decode())
    return {chr(int(point, 16)): code for point, code in found}


def keyboards() -> Iterator[str]:
    """Give each language, its four rows of keys, and the same with Shift. A dead key is ·."""
    xkb = ctypes.CDLL("libxkbcommon.so.0")
    for function in (xkb.xkb_context_new, xkb.xkb_keymap_new_from_names, xkb.xkb_state_new):
        function.restype = ctypes.c_void_p
    context = ctypes.c_void_p(xkb.xkb_context_new(0))
    for language, name in (each.split(":") for each in LAYOUTS.split()):
        layout, _, variant = name.rstrip(")").partition("(")
        names = (ctypes.c_char_p * 5)(None, None, layout.encode(), variant.encode(), None)
        keymap = ctypes.c_void_p(xkb.xkb_keymap_new_from_names(context, names, 0))
        state, rows = ctypes.c_void_p(xkb.xkb_state_new(keymap)), []
        for shift in (0, 1):
            xkb.xkb_state_update_mask(state, shift, 0, 0, 0, 0, 0)
            for codes in KEY_ROWS:
                keys = (chr(xkb.xkb_state_key_get_utf32(state, code)) for code in codes)
                rows.append("".join(x if x.isprintable() and x != " " else "·" for x in keys))
        yield " ".join([language, *rows])


if __name__ == "__main__":
    share = Path(sys.argv[1])
    languages = alphabets(share)
    tables = {
        "alphabets": (f"{name} {''.join(filter(script_of, x))}" for name, x in languages.items()),
        "look_alikes": look_alikes(share, languages),
        "keyboards": keyboards(),
    }
    for table, lines in tables.items():
        Path(__file__).with_name(f"{table}.txt").write_text("\n".join(lines) + "\n", "utf-8")
