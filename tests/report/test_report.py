"""The report and the Jupyter view, in headless Chromium."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from tcm_spacy import show, to_record
from tcm_spacy.report import record
from tcm_spacy.report.charts import histogram

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def open_page(browser):
    """Also checks that the page asks for nothing and raises nothing."""
    page = browser.new_page(offline=True)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))

    def open_page(path):
        page.goto(Path(path).absolute().as_uri())
        return page

    yield open_page
    page.close()
    assert not faults


def struck(page, text):
    span = page.locator(".text .entity", has_text=text).first
    return "line-through" in span.evaluate("span => getComputedStyle(span).textDecorationLine")


def test_the_record_view(open_page, sample_outputs):
    page = open_page(sample_outputs / "a.html")
    assert struck(page, "恶寒") and not struck(page, "咳嗽")
    dose = page.locator(".text .quantity", has_text="10g").first
    anchors = dose.get_attribute("data-targets").split()
    herbs = [page.locator(f"[data-anchor='{anchor}']").inner_text() for anchor in anchors]
    assert herbs == ["黄芩", "桑白皮"]
    page.wait_for_selector(".text svg path", state="attached")
    assert page.locator(".text svg path").count() >= 7
    assert page.locator(".elements .heat").count() and page.locator(".elements .rule").count()

    page.fill("#search", "睡不着")
    (link,) = page.locator("#list a:visible").all()
    link.click()
    assert "睡不着" in "".join(page.locator(".text .phrase").all_inner_texts())
    assert "睡眠障碍" in page.inner_text("#viewer")


def test_the_corpus_view(open_page, sample_outputs):
    page = open_page(sample_outputs / "a.html")
    assert page.inner_text("#totals").startswith("12 条记录")
    assert page.locator(".sample:visible").count() == 0
    assert page.locator("#top-herb .bars span").all_inner_texts()[:2] == ["甘草", "7（58.3%）"]
    assert page.locator("#top-symptom i").count() and page.locator("#top-element i").count()
    assert "5 次，中位数 15" in page.locator(".histogram", has_text="茯苓（g）").inner_text()
    assert "甘草—茯苓：3 张处方" in page.locator(".network title").all_text_contents()
    page.locator("#doubtful tr", has_text="4。5克").get_by_role("link").click()
    assert page.inner_text("#viewer h3") == "记录 00108"


def test_a_sample_says_so_and_the_counts_are_of_all(open_page, extract, write_cases):
    cases = write_cases([*(f"头痛{day}天" for day in range(1500)), ""])
    extract(cases, "-o", "a.html", "--report-records", 20)
    page = open_page("a.html")
    assert "1,500 条记录中的 20 条" in page.inner_text("#records .sample")
    shown = [int(key) for key in page.locator("#list b").all_inner_texts()]
    assert len(shown) == 20 and shown == sorted(shown) and shown[-1] > 1000
    assert "1,500（100.0%）" in page.inner_text("#top-symptom")
    assert "文本为空" in page.inner_text("#errors")
    assert Path("a.html").stat().st_size < 50_000


def test_markup_in_a_record_stays_text(open_page, extract, write_cases):
    text = '头痛</template><script>console.log(1)</script><img src="x"> {{ 7 * 7 }} &lt;\n 咳嗽'
    extract(write_cases([text], ['"><i id="mine">']), "-o", "a.html")
    page = open_page("a.html")
    assert page.text_content("#viewer .text") == text
    assert page.locator("img, #mine").count() == 0


def test_the_jupyter_view(open_page, nlp, tmp_path):
    doc = nlp("无咳嗽。黄芩10g。")
    views = [show(doc)._repr_html_(), show(to_record(doc))._repr_html_()]
    (tmp_path / "cells.html").write_text('<meta charset="utf-8">' + "".join(views), "utf-8")
    page = open_page(tmp_path / "cells.html")
    assert page.locator(".text").all_text_contents() == [doc.text] * 2
    assert struck(page, "咳嗽")
    page.wait_for_function("document.querySelectorAll('.text svg path').length === 2")


def test_a_long_record_says_where_it_is_cut(nlp, monkeypatch):
    monkeypatch.setattr(record, "LONGEST_SHOWN", 4)
    html = show(nlp("头痛，咳嗽。黄芩10g。")).html
    assert "共 12 字，此处只显示前 4 字" in html


def test_a_histogram_keeps_every_dose():
    doses = Counter({3: 5, 6: 9, 9: 8, 10: 30, 12: 7, 15: 6, 20: 4, 30: 3, 1.5: 1, 11: 1, 90: 1})
    chart = histogram("黄芪", "g", doses)
    assert chart.bars[:2] == [("1.5", 1), ("3", 5)] and chart.bars[-1] == ("30–90", 4)
    assert sum(count for _, count in chart.bars) == chart.total == 75
    assert chart.median == 10
    assert histogram("黄芪", "g", Counter({6: 1, 9: 1})).median == 7.5
