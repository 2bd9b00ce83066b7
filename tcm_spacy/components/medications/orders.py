"""Find the words that belong to each drug: its order, the list that it is in, and its route.

An order is the run of numbers, units, times and routes after a name, as in 0.5g 每日3次 口服
(0.5 g three times a day by mouth). Offsets are into folded text.
"""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tcm_spacy.components.medications.words import ROUTES, WORDS
from tcm_spacy.text.patterns import any_of
from tcm_spacy.text.sentences import CLAUSE_ENDS

_LONGEST_ORDER = 120  # characters
_REACH = 40  # how far before a drug its clause is read

_ORDER_WORDS = [*ROUTES, *WORDS["schedule"], *WORDS["unit"], "m", "kg"]
_LATIN = any_of(word for word in _ORDER_WORDS if word.isascii())
_CHINESE = any_of(word for word in _ORDER_WORDS if not word.isascii())
# Orders are typed without spaces (1.5gbidpo), but a run of letters must be ours to its end.
_RUN = re.compile(
    rf"(?:(?:{_LATIN}){{1,5}}(?![a-z])|{_CHINESE}"
    r"|[-0-9一二两三四五六七八九十半½ .·%/×*()~:^²㎡\"“”]"
    r"|(?<=[早中午0-9])、(?=[中午晚]|d[0-9]))*+"
)
_PAUSE = re.compile(r"[,\n]+|[;。]\s*(?=用法|sig|每次)")
# A purpose may stand between a name and its order: 二甲双胍控制血糖,每次0.5g.
_PURPOSE = re.compile(
    rf"[^{CLAUSE_ENDS}、+\n0-9]{{1,8}}(?=,(?:每[次日天晚]|[一1][次日天]|剂量|用法))"
)
_DANGLING = re.compile("(?:[一二两三四九中为由从至到量第连共个各加减改]|调整|剂量|连续)+$")
_DOSING = re.compile("[次片粒克gu]|q[dnw0-9]|id")
_NEVER_SWALLOWED = re.compile("胰岛素|注射|针$")
_ENDS_IN_ROUTE = re.compile(f'{any_of(ROUTES)}[ "“:]*$')
_ROUTE = re.compile(f'(?<!舒)(?!服从|吃饭|[服吃]药[^ :"“]){any_of(ROUTES)}')
# Members of a list that were not recognised as drugs. A verb would begin a new list.
_STRANGERS = rf"(?:[、+](?:(?![停改未予用服滴换])[^{CLAUSE_ENDS}、+\n]){{2,14}}?){{0,4}}?"
_MARKS = r"[\s\"“”()]*"
_JOINER = re.compile(
    rf"物?{_MARKS}{_STRANGERS}(?P<sign>[、,+/]|[和及与或加跟]|以及|或者|联合|加入|配合)?{_MARKS}"
)
_ROUTE_AFTER_LIST = re.compile(
    rf"{_STRANGERS}{_MARKS}等?(?:药物?|全身)?(?P<route>(?!服|吃){any_of(ROUTES)})"
    rf"(?=[{CLAUSE_ENDS}后治化]|$)"
)
_OTHER_NAME = re.compile(r"\([^\d()]{2,8}\)")  # a brand that was not recognised
_CLAUSE = re.compile(rf"[^{CLAUSE_ENDS}\n]*$")
_SOLVENT = re.compile("氯化钠|葡萄糖|盐水|注射用水|^[gn]s$")


@dataclass
class Order:
    """A drug's name is chars[start:end], and its order runs on to `stop`."""

    start: int
    end: int
    stop: int
    lead: int = 0  # where the words before the name start, within its clause
    joined_by: str | None = None  # what joins it to the drug before, if they are in one list
    route: str | None = None
    mixed_with: "Order | None" = None  # the next drug, where the two are in one infusion


def find_orders(
    chars: str, names: Sequence[tuple[int, int]], new_lines: Container[int] = ()
) -> list[Order]:
    """The order of each drug.

    Args:
        chars: Folded text, in which a line break between two Chinese characters is gone.
        names: The start and end of each drug's name, in the order of the text.
        new_lines: The starts of those names that began a line.
    """
    ceilings = [start for start, _ in names[1:]] + [len(chars)]
    orders = [
        Order(start, end, _order_end(chars, end, ceiling, ceiling in new_lines))
        for (start, end), ceiling in zip(names, ceilings, strict=False)
    ]
    floor = 0
    for order in orders:
        clause = _CLAUSE.search(chars, max(floor, order.start - _REACH), order.start)
        order.lead = clause.start() if clause else order.start
        floor = order.stop
    for before, order in pairwise(orders):
        is_near = order.start - before.stop < _LONGEST_ORDER
        if order.start in new_lines and (before.stop > before.end or order.stop > order.end):
            is_near = is_near and chars[before.stop : order.start].strip() in ("、", "+")
        joiner = _JOINER.fullmatch(chars, before.stop, order.start) if is_near else None
        if joiner and (joiner["sign"] or order.start - before.stop < 4):
            order.joined_by = joiner["sign"] or " "
            pair = (chars[one.start : one.end] for one in (before, order))
            if order.joined_by in ("+", "加", "加入") and any(map(_SOLVENT.search, pair)):
                before.mixed_with = order
    _give_routes(chars, orders)
    return orders


def _order_end(chars: str, end: int, ceiling: int, ends_line: bool) -> int:
    limit = min(ceiling, end + _LONGEST_ORDER)
    brand = _OTHER_NAME.match(chars, end, limit)
    stop = _trimmed_run_end(chars, brand.end() if brand else end, limit)
    while True:
        purpose = _PURPOSE.match(chars, stop, limit)
        pause = _PAUSE.match(chars, purpose.end() if purpose else stop, limit)
        if pause is None:
            return stop
        after = _trimmed_run_end(chars, pause.end(), limit)
        is_whole = after == len(chars) or (
            after < ceiling and chars[after] in f"{CLAUSE_ENDS}、+\n"
        )
        # A clause that runs into a name belongs to that name: ,每晚服用… (and takes … each night).
        leads_on = after == ceiling or _ENDS_IN_ROUTE.search(chars, pause.end(), after)
        is_whole = is_whole or (after == ceiling and ends_line)
        is_dosing = _DOSING.search(chars, pause.end(), after)
        if after == pause.end() or not (is_whole or (is_dosing and not leads_on)):
            return stop
        stop = after


def _run_end(chars: str, start: int, limit: int) -> int:
    run = _RUN.match(chars, start, limit)
    return run.end() if run else start


def _trimmed_run_end(chars: str, start: int, limit: int) -> int:
    """The end of a run, less what only begins the next word: the 中 (noon) of 中药 (herbs)."""
    end = _run_end(chars, start, limit)
    dangling = _DANGLING.search(chars, max(start, end - 6), end)
    return dangling.start() if dangling and chars[end : end + 1].isalpha() else end


def _routes_in(chars: str, start: int, end: int) -> list[str]:
    return [
        ROUTES[found[0]]
        for found in _ROUTE.finditer(chars, start, end)
        if not found[0].isascii() or _is_in_order(chars, found.start())
    ]


def _is_in_order(chars: str, at: int) -> bool:
    """Whether Latin letters are part of an order: im is not in imrt, and iv期 is a stage."""
    start = at
    while start and "a" <= chars[start - 1] <= "z" and at - start < 12:
        start -= 1
    end = _run_end(chars, start, at + 20)
    return end > at and not chars.startswith(("iv期", "iv度", "iv级"), at)


def _give_routes(chars: str, orders: Sequence[Order]) -> None:
    """A route after a name is its own. One before a list, or after its last name, is shared."""
    shared = None
    for order in orders:
        before = _routes_in(chars, order.lead, order.start)
        shared = before[-1] if before else shared if order.joined_by else None
        own = _routes_in(chars, order.end, order.stop)
        is_foreign = shared == "oral" and _NEVER_SWALLOWED.search(chars[order.start : order.end])
        order.route = own[0] if own else None if is_foreign else shared
        last = _ROUTE_AFTER_LIST.match(chars, order.stop, order.stop + _REACH)
        if (
            last
            and not order.route
            and (order.stop == order.end or not last[0].startswith(("、", "+")))
        ):
            order.route = ROUTES[last["route"]]
    for order, after in reversed(list(pairwise(orders))):
        # In 阿司匹林100mg qd、胰岛素10u皮下注射 each drug has an order of its own.
        is_bare = not re.search("[qb次日]|tid", chars[order.end : order.stop])
        if order.mixed_with or (is_bare and after.joined_by in ("、", "和", "及", "与")):
            order.route = order.route or after.route
