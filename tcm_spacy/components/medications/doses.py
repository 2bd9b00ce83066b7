"""Work out a drug's dose and schedule from the measurements in its order."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tcm_spacy.components.medications.orders import Order
from tcm_spacy.components.medications.words import WORDS
from tcm_spacy.components.quantities.results import Measurement
from tcm_spacy.text.folding import fold
from tcm_spacy.text.patterns import any_of

_DAYS = {"/d": 1, "/wk": 7, "/mo": 30}
_UNIT = re.compile(
    rf"(?P<base>{any_of(WORDS['unit'])})"
    r"(?:(?P<body>/(?:m\^?[2²]|㎡|kg))?(?P<daily>/[d日天])?(?:/次|/[早中晚])?)"
)
_COUNTED = frozenset("片粒丸袋支包滴喷吸揿贴枚瓶颗#")
_MOMENT = "早上|早晨|上午|中午|下午|晚上|晚间|睡前|[早中午晚晨]"
# What stands just before an amount.
_AT_A_TIME = re.compile("(?:每|[一1])次[口服用 :]*$")
_IN_A_DAY = re.compile("(?:每|[一1])[日天][口服用量共 :]*$")
_AT_A_MOMENT = re.compile(rf"(?:{_MOMENT})(?:[餐饭][前后]?)?[口服用 :]*$")
# In d150mg nothing says where the day of the cycle ends and the dose begins.
_CYCLE_DAY = re.compile(r"(?<![qi/])d(?:\d+[-~]d?)?$")
_CHANGED_TO = re.compile("[加减增量少整改][至到为](?:每[次日天]|隔日)? ?$")
_MOMENTS = re.compile(rf"(?:(?:{_MOMENT})[、 ]?){{2,4}}")
_ONCE_A_DAY = re.compile("每[晚早晨夜]|每[日天][早晚晨]|睡前")
_DECIMAL = re.compile(r"\d+\.\d")
_BY_MEAL = re.compile(r"(\d+)(?:i?u)?-(\d+)(?:i?u)?-(\d+)(?:i?u)?(?:-(\d+))? ?(i?u|单位)")


class Amount(NamedTuple):
    """A measurement, with its offsets in the folded text."""

    start: int
    end: int
    row: Measurement


class Dosing(NamedTuple):
    dose: float | None = None
    dose_max: float | None = None
    unit: str | None = None
    daily_dose: float | None = None
    per_day: float | None = None
    per_day_max: float | None = None


def read_dosing(chars: str, order: Order, amounts: Sequence[Amount]) -> Dosing:
    """The dosing of one drug, from the measurements that belong to it."""
    doses = [amount for amount in amounts if _is_dose(chars, amount)]
    words = chars[order.lead : order.start] + "|" + chars[order.end : order.stop]
    per_day, per_day_max = _times_a_day(words, amounts)
    if meals := _BY_MEAL.search(chars, order.end, order.stop):  # insulin: 8-6-6U
        parts = [float(part) for part in meals.groups()[:4] if part]
        return _through_the_day(parts, meals[5].upper())
    timed = [dose for dose in doses if _follows(_AT_A_MOMENT, chars, dose) or _ends_timed(dose)]
    if len(timed) > 1 and len({fold(_unit(dose) or "") for dose in timed}) == 1:
        values = [dose.row.value for dose in timed if isinstance(dose.row.value, float)]
        if len(values) == len(timed):
            return _through_the_day(values, _unit(timed[0]))
    chosen = _single_dose(chars, order, doses)
    if chosen is None or not isinstance(value := chosen.row.value, float):
        return Dosing(per_day=per_day, per_day_max=per_day_max)
    top, unit = chosen.row.value_max, _unit(chosen)
    if not _is_daily(chars, order, chosen):
        return Dosing(value, top, unit, None, per_day, per_day_max)
    if per_day is None and unit in _COUNTED and value <= 1 and top is None:
        per_day = 1.0  # 每日1片: one tablet a day is not taken in parts
    if per_day is None or per_day_max or top:
        return Dosing(None, None, unit, None if top else value, per_day, per_day_max)
    return Dosing(round(value / max(per_day, 1), 6), None, unit, value, per_day)


def _through_the_day(parts: Sequence[float], unit: str | None) -> Dosing:
    dose = parts[0] if len(set(parts)) == 1 else None
    return Dosing(dose, None, unit, round(sum(parts), 6), float(len(parts)))


def _is_dose(chars: str, amount: Amount) -> bool:
    row = amount.row
    if row.kind not in ("measure", "target", "change"):
        return False
    if row.kind == "change" and not _follows(_CHANGED_TO, chars, amount):
        return False
    if _follows(_CYCLE_DAY, chars, amount):
        return False
    # Grams often go unwritten (0.5 tid), but a whole number may be part of the name (诺和锐30).
    return bool(_UNIT.fullmatch(fold(row.unit))) if row.unit else "." in row.text


def _unit(amount: Amount) -> str | None:
    """The unit as typed, without the 次 (time) or the day that it is given for."""
    typed = amount.row.unit
    parts = _UNIT.fullmatch(fold(typed or ""))
    return typed[: max(parts.end("base"), parts.end("body"))] if typed and parts else None


def _follows(pattern: re.Pattern[str], chars: str, amount: Amount) -> bool:
    return bool(pattern.search(chars, max(0, amount.start - 10), amount.start))


def _ends_timed(amount: Amount) -> bool:
    return (amount.row.unit or "").endswith(("/早", "/中", "/晚"))


def _is_daily(chars: str, order: Order, amount: Amount) -> bool:
    parts = _UNIT.fullmatch(fold(amount.row.unit or ""))
    if (parts and parts["daily"]) or _follows(_IN_A_DAY, chars, amount):
        return True
    is_bare = not chars[order.end : amount.start].strip() and chars[amount.end : order.stop] == ""
    return is_bare and bool(_IN_A_DAY.search(chars, order.lead, order.start))


def _single_dose(chars: str, order: Order, doses: Sequence[Amount]) -> Amount | None:
    """The amount that is taken, or None where the text gives only a strength or several doses."""
    for marked in (_CHANGED_TO, _AT_A_TIME):
        if found := [dose for dose in doses if _follows(marked, chars, dose)]:
            return found[-1]
    # Beside a number of tablets, a weight is their strength. Beside a weight, a dose by body
    # size is how it was reckoned.
    counted = [dose for dose in doses if _unit(dose) in _COUNTED]
    plain = [dose for dose in doses if "/" not in (_unit(dose) or "")]
    doses = counted or plain or doses
    if not doses:
        return None
    first = doses[0]
    alike = {str(dose.row.value) for dose in doses if _unit(dose) == _unit(first)}
    is_strength = not counted and (
        chars.endswith(("规格", "规格:"), 0, first.start)
        or (
            chars[first.start - 2 : first.start] in ("片(", "囊(")
            and chars.startswith(")", first.end)
        )
    )
    return None if is_strength or len(alike) > 1 else first


def _times_a_day(words: str, amounts: Sequence[Amount]) -> tuple[float | None, float | None]:
    for *_, row in amounts:
        # 0.2/日 is a day's dose in grams, and no number of times.
        if (
            row.kind == "frequency"
            and isinstance(row.value, float)
            and not _DECIMAL.match(row.text)
        ):
            # In 每日1.5g,分3次 (1.5 g a day, in three doses) the period stands apart.
            is_split = re.search(r"(?:[每一1][日天]|/[d日天]).*分[^次]{1,3}次", words)
            if days := _DAYS.get(row.unit_code or "") or (1 if is_split else None):
                return round(row.value / days, 4), row.value_max and round(row.value_max / days, 4)
    if "三餐" in words:
        return 3.0 + ("睡前" in words), None
    if moments := _MOMENTS.search(words):
        count = len(re.findall(_MOMENT, moments[0].replace("晚上睡前", "睡前")))
        if count > 1 and not moments[0].endswith("睡前"):
            return float(count), None
    if "隔日" in words or "隔天" in words:
        return 0.5, None
    return (1.0 if _ONCE_A_DAY.search(words) else None), None
