"""Run the quantity grammar on the Chinese specs of Microsoft's Recognizers-Text.

python benchmarks/numerals.py assets/corpora/quantity/recognizers_text [--show]
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import typer

from tcm_spacy.components.quantities.grammar import find_quantities
from tcm_spacy.text.folding import fold
from tcm_spacy.text.numerals import CHINESE_NUMERALS

Bounds = tuple[float | None, float | None]

# Kinds that clinical text does not use, told by their form alone.
LEFT_OUT = {
    "fractions": r"(?<!^百)分之|/|又|分的",
    "dozens, pairs and discounts": "[打双对折成]|百分点",
    "powers and k, M, G suffixes": r"\^|[0-9] ?[kmgtb]$|[0-9] ?[kmgt] ?%",
    "a hundred million and above": "[亿兆]|万万",
    "Arabic digits with 十, 百 or 千": "[0-9] ?[十百千拾佰仟]|[十百千万] ?[0-9]",
    "digit by digit, as in years": "^负?[零〇一二三四五六七八九壹贰叁肆伍陆柒捌玖]{2,}(?:点|$)",
    "vague or archaic numerals": "几|半百|^零十",
    "no zero before the point (read as doubtful)": r"^-?\.",
    "spaces inside a number or sign": r"< =|[^\W] +[^\W]|[.,-] +[0-9]|[0-9] +[.,]",
}
LEFT_OUT_RANGES = {
    "ordinals, and 万 with a count of times": "第|万次",
    "equalities": "^(?:等于|=|相等于)",
    "two conditions, or a comparison in prose": "[且并但,比或]|最多.*最少"
    "|[大小高低][于过].*[大小高低][于过]",
}


def _expected(value: str) -> Bounds:
    if value[0] in "([":
        low, high = (float(side) if side else None for side in value[1:-1].split(","))
        return low, high
    return float(value.rstrip("%")), None


def _read(text: str, model: str) -> Bounds | None:
    """What the grammar makes of the text as the value of a test."""
    if model != "PercentModel" and not re.search("百分之|%", text):
        # The unit goes after the last number: 五百多mmol/l, 20mmol/l以上.
        text = re.sub(
            f"(.*[0-9半{CHINESE_NUMERALS}][多余]?)(?=以|之?间|$)", r"\1mmol/l", text, count=1
        )
    found = find_quantities(f"碱剩余{text}")
    if len(found) != 1 or not isinstance(value := found[0].value, float):
        return None
    if (found[0].unit_code or "").startswith("10*4"):
        value *= 1e4
    return (None, value) if found[0].comparator in ("<", "≤") else (value, found[0].value_max)


def _same(found: Bounds | None, wanted: Bounds) -> bool:
    rounded = [[side and round(side, 8) for side in pair] for pair in (found or (), wanted)]
    return rounded[0] == rounded[1]


def _cases(folder: Path) -> Iterator[tuple[str, str, str]]:
    for model in ("NumberModel", "PercentModel", "NumberRangeModel"):
        for case in json.loads((folder / f"{model}.json").read_text("utf-8-sig")):
            for result in case["Results"]:
                yield model, fold(result["Text"]).strip(), result["Resolution"]["value"]


def main(folder: Path, show: bool = False) -> None:
    passed: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for model, text, value in _cases(folder):
        kinds = LEFT_OUT | (LEFT_OUT_RANGES if model == "NumberRangeModel" else {})
        kind = {"PercentModel": "percent", "NumberRangeModel": "range"}.get(model)
        kind = kind or ("decimal" if "." in value else "integer")
        left_out = [name for name, form in kinds.items() if re.search(form, text)]
        kind = f"left out: {left_out[0]}" if left_out else kind
        total[kind] += 1
        if not left_out:
            right = _same(found := _read(text, model), _expected(value))
            passed[kind] += right
            if show and not right:
                print(f"{text}: wanted {value}, read {found}")
    for kind, count in sorted(total.items(), key=lambda item: item[0].startswith("left")):
        print(f"{kind:56} {count if kind.startswith('left') else f'{passed[kind]}/{count}'}")


if __name__ == "__main__":
    typer.run(main)
