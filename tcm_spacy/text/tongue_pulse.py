"""A grammar for tongue and pulse findings, whose qualities combine too freely to list."""

import re

# What may stand before a quality: "and", and a word of degree.
_JOIN = "[而且兼带]?(?:略|稍|微|偏|较|尚|甚|颇|仍|转|略带|略显)?"
# The qualities of the tongue body, of its coating and of the pulse.
_BODY = (
    "(?:[淡红绛紫暗黯青赤胖瘦嫩老大小干燥润光白鲜深]|少津|正常"
    "|[有见]?(?:齿[痕印]|瘀[斑点]|裂纹|芒刺))"
)
_COAT = "(?:少津|[薄厚白黄灰黑腻滑润燥干糙腐剥少浊垢净淡焦]|花剥|剥脱|水滑|光剥|正常)"
_BEAT = (
    "(?:[浮沉迟数滑涩虚实长短洪微紧缓弦芤革牢濡弱散细伏促结代疾大小软]"
    "|[有无少乏]力|不齐|和缓|平和|欲绝)"
)
_FINDING = re.compile(
    f"(?P<tongue>舌(?:[象质]:|质|体|色|边尖|尖边|尖|边)?(?:{_JOIN}{_BODY}){{1,6}})"
    f"|(?P<coat>舌?苔[色质根:]?(?:{_JOIN}{_COAT}){{1,6}}|(?:[少无]|[薄厚白黄腻]{{1,3}})苔)"
    f"|(?P<pulse>[两左右六双]?(?<![动静经血筋络心山任督带冲])脉[象来息形]?[见呈:]?"
    f"(?:{_JOIN}{_BEAT}){{1,6}})"
)
_FIRST_CHARS = re.compile("[舌苔脉]")
# The last quality may really start the next word: 脉细|小便黄 is "thin pulse, yellow urine".
_OPENS_NEXT = (
    "小便",
    "大便",
    "小腹",
    "少腹",
    "少气",
    "干咳",
    "干呕",
    "数日",
    "数天",
    "黄芩",
    "白术",
)
_EMPTY_WORDS = re.compile(
    "(?<=舌)[质体色象]|舌(?=苔)|(?<=苔)[色质]|(?<=脉)[象来息形]?[见呈]?|[而且兼:,、]"
)


def findings(chars: str) -> list[tuple[int, int, str]]:
    """Return the start, end and label (TONGUE or PULSE) of each finding in folded text."""
    found: list[tuple[int, int, str]] = []
    done = 0
    for anchor in _FIRST_CHARS.finditer(chars):
        at = anchor.start()
        if at >= done and (match := _FINDING.search(chars, max(done, at - 3), at + 32)):
            start, done = match.span()
            if done - start > 2 and chars.startswith(_OPENS_NEXT, done - 1):
                done -= 1
            found.append((start, done, "PULSE" if match["pulse"] else "TONGUE"))
    return found


def plain_finding(chars: str) -> str:
    """Drop the words that add no meaning: 脉象弦而细 (a wiry and thin pulse) becomes 脉弦细."""
    return _EMPTY_WORDS.sub("", chars)
