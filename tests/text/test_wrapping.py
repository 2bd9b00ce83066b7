import random

import pytest

from tcm_spacy.text.folding import fold
from tcm_spacy.text.wrapping import line_starts

NOTE = (
    "患者三天前受凉以后出现咳嗽，咳少量白色黏痰，夜间较重，无恶寒发热，无胸闷气促，在家自服感冒药"
    "两天效果不明显，今天由家人陪同来我院门诊就诊，发病以来精神尚可，饮食和睡眠一般，大小便正常。"
)


@pytest.mark.parametrize("width", range(14, 41, 2))
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_text_wrapped_at_any_width_has_no_lines_of_its_own(width, line_end):
    wrapped = line_end.join(NOTE[at : at + width] for at in range(0, len(NOTE), width))
    assert line_starts(fold(wrapped)) == []


@pytest.mark.parametrize(
    "text",
    [
        "我最近工作压力很大每天加班到很晚一点休息时间都没有\n想自杀",
        "既往史：否认肝炎、结核等传染病史及重大外伤输血史\n高血压12年",
        "患者自述近一周来睡眠尚可，饮食正常，二便调，无发热\n咳嗽。",
        "这学期换了宿舍以后每天从早到晚连一个说话的人都没有\n失眠\n周末回家也不想见任何一个以前的同学或者亲戚",
        "过敏史：无\n发热三天",
    ],
)
def test_a_long_line_that_was_ended_is_no_wrap(text):
    assert line_starts(fold(text)) == [at + 1 for at, char in enumerate(text) if char == "\n"]


@pytest.mark.parametrize(
    "text",
    [
        "否认高血压、\n糖尿病",
        "患者三天前受凉以后在家休息，一般情况良好，否认\n胸痛",
        "患者三天前受凉以后在家休息，一般情况良好，没有咳\n嗽和胸痛",
    ],
)
def test_the_words_at_a_break_can_show_a_wrap(text):
    assert line_starts(fold(text)) == []


def test_the_short_last_line_of_a_paragraph_ends_it():
    wrapped = "\n".join(NOTE[at : at + 20] for at in range(0, 68, 20))[:-6]
    assert line_starts(fold(f"{wrapped}\n{wrapped}")) == [len(wrapped) + 1]


def test_starts_are_in_order_and_follow_a_break():
    chance = random.Random(0)
    for _ in range(300):
        text = "".join(chance.choices(["\n", "\r\n", " ", "、", "。", "无", "咳嗽" * 6, "a"], k=20))
        starts = line_starts(text)
        assert starts == sorted(set(starts))
        assert all(text[start - 1].isspace() for start in starts)
