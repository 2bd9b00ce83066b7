import pytest

from tcm_spacy.components.depression.diagnosis import stated_diagnosis
from tcm_spacy.text.analysis import Analysis


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("做了心理评估，结果为轻度抑郁。", "mild"),
        ("医生说是中度抑郁", "moderate"),
        ("妈妈带我去医院，确诊为重度抑郁症", "severe"),
        ("诊断：抑郁发作（中度）", "moderate"),
        ("诊断为重度焦虑和轻度抑郁", "mild"),
        ("诊断为抑郁症，重度焦虑", "unspecified"),
        ("確診中重度抑鬱", "severe"),
        ("去年确诊重度抑郁，这次复查是轻度抑郁", "mild"),
        ("既往有抑郁症病史", "unspecified"),
        ("我怀疑自己病了，去医院查出中度抑郁", "moderate"),
        ("感觉有轻度抑郁", None),
        ("网上测试的结果是重度抑郁", None),
        ("我朋友被确诊为重度抑郁", None),
        ("医生说不是抑郁症", None),
        ("医生说可能是轻度抑郁", None),
        ("去医院能查出抑郁症吗", None),
        ("否认抑郁症病史", None),
        ("母亲有抑郁症病史", None),
        ("确诊糖尿病以后心情很抑郁", None),
        ("医生说要吃抗抑郁药", None),
    ],
)
def test_stated_diagnosis(text, severity):
    assert stated_diagnosis(Analysis(text)) == severity


def test_it_is_on_the_doc_and_is_no_symptom(nlp):
    result = nlp("结果为轻度抑郁")._.depression
    assert (result.stated_diagnosis, result.symptoms) == ("mild", [])
