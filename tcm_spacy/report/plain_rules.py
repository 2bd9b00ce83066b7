"""The rules behind syndrome elements, as Chinese sentences."""

from collections.abc import Mapping


def _conditions(rule: str) -> tuple[list[str], list[str]]:
    """The findings and the other elements in a rule such as 肺 ⇐ 咳嗽 ∧ [痰]."""
    conditions = rule.partition(" ⇐ ")[2].split(" ∧ ")
    elements = [name for name in conditions if name.startswith("[") and name.endswith("]")]
    return [name for name in conditions if name not in elements], [name[1:-1] for name in elements]


def in_words(rule: str) -> str:
    """肺 ⇐ 咳嗽 becomes "the record has 咳嗽 (cough), which suggests 肺 (lung)"."""
    findings, elements = ("".join(f"“{name}”" for name in names) for names in _conditions(rule))
    reasons = [f"记录中有{findings}"] * bool(findings) + [f"已判出证素{elements}"] * bool(elements)
    return f"{'，并且'.join(reasons)}，提示证素“{rule.partition(' ⇐ ')[0]}”。"


def explained(rules: Mapping[str, str | None]) -> dict[str, str]:
    """A sentence for each element of a record. Rules that rest on each other explain nothing."""
    grounded = {name for name, rule in rules.items() if not rule}
    for _ in rules:
        grounded |= {n for n, rule in rules.items() if rule and {*_conditions(rule)[1]} <= grounded}
    return {
        name: f"规则：{in_words(rule)}"
        if rule and name in grounded
        else "没有可作依据的规则，仅由模型根据上面着色的词判断。"
        for name, rule in rules.items()
    }
