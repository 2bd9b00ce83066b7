"""The charts, as SVG, so that the reader's own fonts draw the Chinese names."""

import math
from collections.abc import Sequence
from typing import Any

from tcm_spacy.components.depression.cohort import Cohort
from tcm_spacy.report.templates import as_xml, render

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#f0e442", "#777777")

_RADIUS = 190


def _svg(template: str, **values: Any) -> str:
    return as_xml(render(template, **values))


def rates_chart(cohort: Cohort, groups: Sequence[str]) -> str:
    """A bar and its interval for each class in each group; of many groups, the largest."""
    largest = set(sorted(groups, key=lambda group: -cohort.sizes[group])[: len(COLOURS)])
    series = [cohort.rates(group) for group in groups if group in largest]
    highest = max(rate.high for rates in series for rate in rates)
    return _svg(
        "cohort/rates.svg",
        classes=cohort.classes,
        series=series,
        colours=COLOURS,
        tenths=math.ceil(10 * highest),
        left_out=len(groups) - len(series),
    )


def network_chart(cohort: Cohort) -> str:
    """Classes on a circle: a node's area follows its records, a line's weight the Jaccard index."""
    most = max(cohort.totals.values(), default=1)
    nodes = {}
    for index, category in enumerate(cohort.classes):
        angle = 2 * math.pi * index / len(cohort.classes)
        nodes[category] = {
            "x": _RADIUS * math.sin(angle),
            "y": -_RADIUS * math.cos(angle),
            "radius": max(28 * math.sqrt(cohort.totals[category] / most), 2),
            "records": cohort.totals[category],
        }
    pairs = cohort.pairs()
    strongest = max((pair.jaccard for pair in pairs), default=1)
    return _svg("cohort/network.svg", nodes=nodes, pairs=pairs, strongest=strongest)
