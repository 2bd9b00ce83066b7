"""Read from a text whether the writer was diagnosed with depression, and how severely."""

import re

from tcm_spacy.components.context import assess
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.sentences import FULL_STOPS

SEVERITIES = ("mild", "moderate", "severe", "unspecified")

# A grade between two counts as the higher one.
_GRADES = {"轻": "mild", "中": "moderate", "重": "severe", "严重": "severe"}
_DEPRESSION = re.compile(
    r"(?:(?P<grade>[轻中重])[度型]|(?P<strong>严重)|(?P<slight>轻微))?的?(?:焦虑症?[和、加与伴]?)?"
    r"(?<!抗)[抑忧]郁(?P<disorder>症|障碍|发作)?(?![药剂]|倾向|情绪|测试|量表|自评|状)"
    r"(?:[(,为是:]{0,2}(?P<later>[轻中重])度(?![焦强失]))?"
)
_SENTENCE_END = re.compile(rf"[{FULL_STOPS};]|(?<!:)\n")
_CLAUSE_START = re.compile(r".*[, ]", re.DOTALL)
_CLINICAL = re.compile(
    r"确诊|诊断|诊为|查出|检查(?:出|是|为|有|说|结果|显示|了)|结果(?:是|为|显示|出来)|复查|复诊"
    r"|[看问][过了].{0,2}医生|(?:医生|大夫|医院)[^,]{0,6}(?:说|判断|判定|认定|告诉|告知|查|看|测)|(?:去|到|在)了?.{0,4}医院"
)
_UNCONFIRMED = re.compile(
    r"感觉|觉得|怀疑|可能|好像|似乎|应该|也许|估计|大概|疑似|是不是|是否|会不会|算不算|有没有|以为|如果"
    r"|担心|怕|希望|不能|无(?![法力])|排除|不是|没有|没得|没[去被]?确诊|未|不像|不算|并非|否认|想去|要不要|怎[么样]|如何"
)
_JUST_DIAGNOSED = re.compile(r"(?:确诊|诊断|查出|(?:检查|医生)说)[为是有出了过的我:]{0,3}$")
_ON_RECORD = re.compile(r"病?史|(?:[是从于在][^,。]{1,6})?(?:确诊|诊断明确)")
_SELF_TEST = re.compile(r"网上|网络|百度|自测|自己(?:做|测)|测试题|在线|手机|软件|app|小程序")
_QUESTION = re.compile(r"了?[吗么嘛]|的?可能|待排|\?|.{0,2}(?:没有?|未)(?:诊断|确诊)")
_LOOK_BACK = 40


def stated_diagnosis(known: Analysis) -> str | None:
    """The severity in the last diagnosis of depression that is stated as a fact.

    It is "unspecified" if no such diagnosis has a grade, and None if there is none. 结果为轻度抑郁
    (the result was mild depression) counts. 感觉有轻度抑郁 (I feel that I have it), an online test
    and a friend's diagnosis do not.
    """
    folded = known.reading.chars
    if "郁" not in folded:
        return None
    confirmed = []
    for mention in _DEPRESSION.finditer(folded):
        start, end = mention.span()
        before = _SENTENCE_END.split(folded[max(start - _LOOK_BACK, 0) : start])[-1]
        grade = mention["grade"] or mention["strong"] or mention["later"]
        stated = "mild" if mention["slight"] else _GRADES.get(grade)
        # A bare 抑郁 is a mood unless it is itself what was diagnosed.
        is_illness = stated or mention["disorder"] or _JUST_DIAGNOSED.search(before)
        on_record = bool(_ON_RECORD.match(folded, end))
        if is_illness and _is_confirmed(before, on_record) and not _QUESTION.match(folded, end):
            confirmed.append((known.reading.span(start, end), stated))
    severity = None
    assertions = assess(known, [span for span, _ in confirmed], prose=True)
    for (_, stated), said in zip(confirmed, assertions, strict=True):
        if said.subject == "patient" and said.reason != "denied":
            severity = stated or severity or "unspecified"
    return severity


def _is_confirmed(before: str, on_record: bool) -> bool:
    evidence = [found.start() for found in _CLINICAL.finditer(before)] or [len(before)] * on_record
    if not evidence or _SELF_TEST.search(before):
        return False
    clause = _CLAUSE_START.match(before)
    # Doubt counts in the mention's own clause, and anywhere after the word that would confirm it.
    return not _UNCONFIRMED.search(before, min(clause.end() if clause else 0, evidence[-1]))
