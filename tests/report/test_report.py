"""The report and the Jupyter view, in headless Chromium."""

import gc
import io
import shutil
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs

import numpy as np
import pandas as pd
import pytest

from tcm_spacy import mine, show, to_record
from tcm_spacy.core.tables import Extracted
from tcm_spacy.io.tables import Batch
from tcm_spacy.report.charts import histogram
from tcm_spacy.report.page import ReportWriter
from tcm_spacy.report.plain_rules import explained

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

    def open_page(path, address=""):
        page.goto(Path(path).absolute().as_uri() + address)
        return page

    yield open_page
    page.close()
    assert not faults


@pytest.fixture
def book(open_page, mined_book):
    return lambda address="": settled(open_page(mined_book / "report.html", address))


def settled(page):
    """Wait until the page shows what its address names."""
    page.wait_for_function(
        """() => document.body.ariaBusy === "false" && shownHash === location.hash"""
    )
    return page


def click(page, selector):
    page.locator(selector).first.click()
    return settled(page)


def search(page, words):
    page.fill("#search", words)
    return settled(page).inner_text("#count")


def struck(page, text):
    span = page.locator(".text .entity", has_text=text).first
    return "line-through" in span.evaluate("span => getComputedStyle(span).textDecorationLine")


def test_the_record_view(open_page, sample_outputs):
    page = settled(open_page(sample_outputs / "a.html"))
    assert page.inner_text("#totals").startswith("12 条记录")
    assert page.locator("#holding").count() == 0
    assert struck(page, "恶寒") and not struck(page, "咳嗽")
    ends = page.locator(".text :is(.first, .stop, .last)").all_inner_texts()
    assert "黄芩|桑白皮|10g" in "|".join(ends)
    assert page.locator(".elements .heat").count() and page.locator(".elements .rule").count()
    assert search(page, "睡不着") == "3 条记录"  # two of them by its standard name
    click(page, "#list a:has(mark)")
    assert "睡不着" in "".join(page.locator(".text .phrase").all_inner_texts())
    assert "睡眠障碍" in page.inner_text("#viewer")


def test_every_number_lists_as_many_as_it_says(book):
    page = book()
    addresses = page.locator("a[href*='total=']").evaluate_all(
        "links => [...new Set(links.map(link => link.getAttribute('href')))]"
    )
    counts = page.evaluate(
        """async addresses => {
            const finder = await ready;
            return addresses.map(address => new URLSearchParams(address.slice(1))).map(
                one => finder.labelled(one.get("unit"), one.getAll("with"), one.get("of")).length);
        }""",
        addresses,
    )
    assert len(addresses) > 200
    assert counts == [int(parse_qs(address)["total"][0]) for address in addresses]


@pytest.mark.parametrize(
    "view, selector, unit",
    [
        ("study", "svg[aria-label=用药频次] a:has-text('附子') rect", "张处方"),
        ("study", "svg[aria-label=四气] a rect", "药次"),
        ("study", "svg[aria-label=药物共现网络] circle", "张处方"),
        ("study", "#sets a", "张处方"),
        ("study", ".histogram a", "张处方"),
        ("terms", "#top-symptom a", "条记录"),
    ],
)
def test_a_click_shows_the_records_behind_it(book, view, selector, unit):
    page = book(f"#view={view}")
    shown = page.locator(selector).first.evaluate("one => one.closest('a').textContent")
    count = click(page, selector).locator("#list a").count()
    assert count > 1 and str(count) in shown
    assert page.inner_text("#count").startswith(f"{count} {unit}")
    assert page.locator("#viewer mark").count()


def test_search_by_standard_name_script_and_several_words(book, mined_book):
    visits = pd.read_csv(mined_book / "mined_visits.csv")
    page = book("#view=records")
    count = visits[visits.herbs.str.contains("生地黄")].record.nunique()
    for spelling in ("生地黄", "生地", "生地黃"):
        assert search(page, spelling) == f"{count} 条记录"
    assert search(page, "生地黄 柴胡") != "0 条记录"
    assert set(page.locator(".text mark").all_inner_texts()) == {"生地", "柴胡"}
    assert search(page, "附子　乾薑") == "8 条记录"
    assert page.locator(".text mark").all_inner_texts() == ["附子", "干姜"]
    assert search(page, "附子 连翘") == search(page, "(.*") == "0 条记录"


def test_each_visit_shows_its_findings_and_changes(book):
    page = book("#view=records&record=1")
    first, second = page.locator(".visit").all()
    assert "畏寒" in first.locator(".findings").inner_text()
    assert first.locator(".added, .removed").count() == 0
    assert "2018-01-10" in second.locator("h4").inner_text()
    assert "好转" in second.locator(".findings").inner_text()
    assert second.locator(".added").all_inner_texts() == ["加 酸枣仁 15 g"]
    assert second.locator(".inherited").count() == first.locator(".prescription li").count() == 7
    assert book("#view=records&record=2").locator(".visit .removed").count() == 1


def test_reload_and_back_keep_the_view(book):
    page = click(book(), "#sets a")
    click(page, "#list a:nth-child(3)")
    before = page.inner_text("#viewer h3"), page.inner_text("#count")
    page.reload()
    assert (settled(page).inner_text("#viewer h3"), page.inner_text("#count")) == before
    page.go_back()
    assert settled(page).inner_text("#viewer h3") != before[0]
    page.go_back()
    assert settled(page).locator("#sets").is_visible()


def test_a_printed_record_stands_alone_in_its_colours(book):
    pdfium = pytest.importorskip("pypdfium2")
    page = book("#view=records&record=1")
    document = pdfium.PdfDocument(io.BytesIO(page.pdf(format="A4", print_background=False)))
    text = "".join(sheet.get_textpage().get_text_range() for sheet in document)
    assert "赵某" in text and "酸枣仁" in text and "钱某" not in text
    sheet, scale = document[0], 3
    pixels = sheet.render(scale=scale, rev_byteorder=True).to_numpy()[..., :3].astype(int)

    def has_colour(word, colour, above):
        """Whether the colour is behind the first place of the word, or just above it."""
        letters = sheet.get_textpage()
        start, count = letters.search(word).get_next()
        (left, bottom, _, top), right = (
            letters.get_charbox(start),
            letters.get_charbox(start + count - 1)[2],
        )
        high, low = (top + 9, top + 1) if above else (top, bottom)
        rows = slice(*(int((sheet.get_height() - y) * scale) for y in (high, low)))
        area = pixels[rows, int(left * scale) : int(right * scale)]
        return (np.abs(area - colour).max(axis=2) < 40 * above + 4).any()

    herb, ink = (0xD3, 0xEF, 0xC4), (0x1B, 0x5F, 0xA8)
    assert has_colour("党参", herb, above=False) and has_colour("党参", ink, above=True)
    assert not has_colour("水煎服", ink, above=True)


def test_a_sample_says_so_and_holds_all_that_needs_checking(open_page, tmp_path):
    lists = ["黄芪15g 白术10g"] * 600
    lists[555:557] = "上方加防风", "黄芪15g 当归4。5克"
    with pytest.warns(UserWarning, match="counts all 600 records and holds 22"):
        mine(pd.DataFrame({"处方": lists}), tmp_path / "a.html", report_records=20)
    page = click(settled(open_page(tmp_path / "a.html")), "svg[aria-label=用药频次] a rect")
    assert "只收录其中 22 条" in page.inner_text("#holding")
    assert page.inner_text("#count").startswith("共 599 张处方，本文件收录其中 21 张处方")
    click(page, "nav a:has-text('待核对')")
    assert page.locator("#doubts a").all_inner_texts() == ["556", "557"]
    assert "未计入用药统计" in click(page, "#doubts a").inner_text(".place")


def test_a_doubt_leads_to_its_place(open_page, extract, write_cases):
    text = "头痛。\n" * 150 + "处方：黄芪15克，当归4。5克，白术10克。" + "头痛。\n" * 50
    extract(write_cases(["咳嗽", text, ""]), "-o", "a.html", model="tcm_spacy")
    page = settled(open_page("a.html", "#view=doubts"))
    assert "文本为空" in page.inner_text("#errors")
    place = click(page, "#doubts a").locator(".place")
    assert place.inner_text() == "4。5克"
    assert 50 < place.bounding_box()["y"] < page.viewport_size["height"]


def test_markup_in_a_record_stays_text(open_page, extract, write_cases):
    text = '头痛</script><script>console.log(1)</script><img src="x"> {{ 7 * 7 }} &lt;\n 咳嗽'
    extract(write_cases([text], ['"><i id="mine">']), "-o", "a.html")
    page = settled(open_page("a.html"))
    assert search(page, "<img") == "1 条记录"
    assert page.text_content("#viewer .text") == text
    assert page.locator("img, #mine").count() == 0


def test_the_jupyter_view(open_page, nlp, tmp_path):
    doc = nlp("无咳嗽。黄芩10g。")
    views = [show(doc)._repr_html_(), show(to_record(doc))._repr_html_()]
    (tmp_path / "cells.html").write_text('<meta charset="utf-8">' + "".join(views), "utf-8")
    page = open_page(tmp_path / "cells.html")
    assert page.locator(".text").all_text_contents() == [doc.text] * 2
    assert struck(page, "咳嗽")
    assert page.locator(".text .line").all_inner_texts() == ["黄芩", "10g"] * 2


def test_rules_are_plain_and_never_rest_on_each_other():
    rules = {"肺": "肺 ⇐ 咳嗽", "痰": "痰 ⇐ 苔腻 ∧ [肺]", "脾": "脾 ⇐ [湿]", "湿": "湿 ⇐ [脾]"}
    sentences = explained(rules)
    assert sentences["痰"] == "规则：记录中有“苔腻”，并且已判出证素“肺”，提示证素“痰”。"
    assert sentences["脾"] == sentences["湿"] and sentences["脾"].startswith("没有")


def test_a_histogram_keeps_every_dose():
    doses = Counter({3: 5, 6: 9, 9: 8, 10: 30, 12: 7, 15: 6, 20: 4, 30: 3, 1.5: 1, 11: 1, 90: 1})
    chart = histogram("黄芪", "g", doses)
    bars = [bar[:2] for bar in chart.bars]
    assert bars[:2] == [("1.5 g", 1), ("3 g", 5)] and bars[-1] == ("30–90 g", 4)
    assert sum(count for _, count in bars) == chart.total == 75
    assert chart.median == 10
    assert histogram("黄芪", "g", Counter({6: 1, 9: 1})).median == 7.5


def test_medications_codes_and_time_are_shown(open_page, nlp, tmp_path):
    text = "既往有高血压病史。诊断：2型糖尿病。口服二甲双胍0.5g，每日三次。已停用阿司匹林。"
    (tmp_path / "a.html").write_text('<meta charset="utf-8">' + show(nlp(text)).html, "utf-8")
    page = open_page(tmp_path / "a.html")
    rows = [row.split() for row in page.locator(".medications tr").all_inner_texts()]
    assert rows[1:] == [["二甲双胍", "0.5", "g", "3", "口服", "在用"], ["阿司匹林", "已停"]]
    assert page.inner_text(".findings .past").startswith("既往 高血压")
    assert "E11" in page.inner_text(".findings")


def test_a_report_keeps_nothing_in_memory_for_each_record(nlp, tmp_path):
    found = to_record(
        nlp("头痛，舌红。处方：黄芪15克，当归4。5克。二诊：头痛已止。上方加防风6克。")
    )
    with closing(ReportWriter(tmp_path / "a.html", most_records=10)) as report:
        blocks = []
        for first in range(1, 2000, 500):
            report.write(Batch([Extracted(n, str(n), found) for n in range(first, first + 500)]))
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    assert blocks[-1] - blocks[0] < 750  # for 1,500 records
