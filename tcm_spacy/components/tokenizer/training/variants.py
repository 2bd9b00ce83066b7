"""Build `text/data/variants.tsv`, the old and look-alike forms of standard characters."""

import bz2
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from opencc import OpenCC

from tcm_spacy.text.folding import VARIANTS
from tcm_spacy.training.command import run

_HEADER = """\
# A standard character, then the radicals and old forms that are read as it.
# Built by tcm_spacy.components.tokenizer.training.variants from OpenCC (Apache-2.0) and the Unicode
# Character Database, © Unicode, Inc., under the terms at https://www.unicode.org/license.txt.
"""
# Unihan's relations between characters, the closest first.
_RELATIONS = ("kZVariant", "kSemanticVariant", "kSpoofingVariant")
_REGIONS = ("tw2t", "hk2t", "jp2t")


def _char(code: str) -> str:
    return chr(int(code.removeprefix("U+").partition("<")[0], 16))


def _unihan(folder: Path, part: str) -> Iterator[tuple[str, str, str]]:
    with bz2.open(folder / f"Unihan_{part}.txt.bz2", "rt", encoding="utf-8") as lines:
        for line in lines:
            if line.startswith("U+"):
                code, field, value = line.rstrip().split("\t")
                yield _char(code), field, value


def _radicals(folder: Path) -> Iterator[tuple[str, str]]:
    """Each radical and stroke, with the character that looks the same."""
    for line in (folder / "EquivalentUnifiedIdeograph.txt").read_text("utf-8").splitlines():
        codes, _, same = line.partition("#")[0].partition(";")
        if same:
            bounds = [int(code, 16) for code in codes.split("..")]
            yield from ((chr(code), _char(same)) for code in range(bounds[0], bounds[-1] + 1))


def main(unicode_folder: Path, output: Path = VARIANTS) -> None:
    """Read Unicode's files as Debian's `unicode-data` package has them in /usr/share/unicode."""
    simplify = OpenCC("t2s").convert
    regions = [OpenCC(name).convert for name in _REGIONS]
    # A character of China's standard list or of GB 2312 is a word of its own, and is never folded.
    fields = [row[:2] for row in _unihan(unicode_folder, "OtherMappings")]
    listed = {char for char, field in fields if field == "kTGH"}
    standard = listed | {char for char, field in fields if field == "kGB0"}
    related: defaultdict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for char, field, value in _unihan(unicode_folder, "Variants"):
        for variant in value.split():
            related[char, field][_char(variant)] = variant.count("<") + variant.count(",")

    def standard_form(char: str) -> str | None:
        choices = [{region(char): 0} for region in regions]
        for sources_of in choices + [related[char, field] for field in _RELATIONS]:
            forms = [(sources, simplify(form)) for form, sources in sources_of.items()]
            forms = [form for form in forms if form[1] in listed and form[1] <= "\uffff"]
            # Where dictionaries differ most of them decide, and a tie leaves the character alone.
            best = {form for sources, form in forms if sources == max(forms)[0]}
            if len(best) == 1:
                return best.pop()
        return None

    variants: defaultdict[str, str] = defaultdict(str)
    for radical, char in _radicals(unicode_folder):
        variants[simplify(char)] += radical
    for char in map(chr, range(0x3400, 0xA000)):
        if simplify(char) not in standard and (form := standard_form(char)):
            variants[form] += char
    rows = (f"{form}\t{chars}\n" for form, chars in sorted(variants.items()) if form <= "\uffff")
    output.write_text(_HEADER + "".join(rows), "utf-8", newline="\n")


if __name__ == "__main__":
    run(main)
