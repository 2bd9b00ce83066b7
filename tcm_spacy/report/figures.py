"""A study's figures as SVG, and its network as GraphML.

Chinese stays text, with a list of fonts of which Windows, macOS and Linux each have one. So a
figure can be edited for a paper, and the report can make links of its bars and nodes.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import networkx as nx
from scipy.cluster.hierarchy import dendrogram

from tcm_spacy.io.matrix import commonest
from tcm_spacy.mining import comparisons
from tcm_spacy.mining.comparisons import CHANGE_KINDS, SIGNIFICANT, Comparison
from tcm_spacy.mining.frequencies import PROPERTIES
from tcm_spacy.mining.network import DRAWN_HERBS
from tcm_spacy.mining.study import Study
from tcm_spacy.mining.visits import COMPARED_KINDS
from tcm_spacy.report.addresses import address, label, property_name, with_herbs
from tcm_spacy.report.charts import network
from tcm_spacy.report.templates import as_xml, chinese, render

NAMES = (
    "herb_frequencies", "herb_doses", "herb_nature", "herb_flavour", "herb_meridian",
    "herb_network", "herb_clusters", "herbs_by_finding", "herb_changes", "herbs_by_group",
)  # fmt: skip

_ROWS = 30  # in a chart of herbs or of odds ratios
_GROUPS = 10  # columns of the table of groups
_ROW_HEIGHT = 20  # pixels; the templates use the same


def described(row: Comparison) -> tuple[str, str]:
    """What was compared, and with which herb: "新见 咳嗽" and "加 桔梗"."""
    event, change = CHANGE_KINDS.get(row.kind, (row.kind, ""))
    term = chinese(row.term) if row.kind == "group" else row.term
    return f"{chinese(event)}：{term}", f"{chinese(change)} {row.herb}".strip()


def evidence_for(row: Comparison) -> str:
    """The address of the prescriptions that have both the term and the herb."""
    event, change = CHANGE_KINDS.get(row.kind, (row.kind, ""))
    if change:
        labels = [label(event, row.term), label(change, row.herb)]
        return address("visits", row.prescriptions, labels)
    among = "tested_by_group" if row.kind == "group" else "tested"
    return with_herbs(row.prescriptions, [row.herb], label(row.kind, row.term), among=among)


def favoured(rows: Sequence[Comparison]) -> list[Comparison]:
    """The comparisons in which the herb is commoner with the term, the surest first."""
    more = (row for row in rows if row.share > row.other_share)
    return sorted(more, key=lambda row: (row.p_adjusted, row.p))


def by_kind(rows: Sequence[Comparison]) -> dict[str, list[Comparison]]:
    """Shown together, the many symptoms would crowd out the few syndromes."""
    kinds: dict[str, list[Comparison]] = {kind: [] for kind in COMPARED_KINDS}
    for row in rows:
        kinds.setdefault(row.kind, []).append(row)
    return {kind: its_rows for kind, its_rows in kinds.items() if its_rows}


# What the templates of the figures and of the report may call.
HELPERS: dict[str, Any] = {
    **{
        "address": address,
        "label": label,
        "with_herbs": with_herbs,
        "described": described,
        "by_kind": by_kind,
    },
    **{
        "evidence_for": evidence_for,
        "favoured": favoured,
        "limits": comparisons,
        "log": math.log10,
    },
}


def drawn(study: Study, *, linked: bool = False) -> Iterator[tuple[str, str]]:
    """Each of NAMES with its SVG. One that is `linked` is for the report, and can be clicked."""
    basis = f"{chinese(study.settings.visits + '_visits')}，{study.total:,} 张处方"

    def svg(template: str, **values: Any) -> str:
        values |= {"study": study, "basis": basis, "linked": linked, "step": _ROW_HEIGHT}
        return as_xml(render(f"figures/{template}.svg", **values, **HELPERS))

    top = study.frequencies[:_ROWS]
    bars = [(r.herb, r.prescriptions, r.share, with_herbs(r.prescriptions, [r.herb])) for r in top]
    note = f"共 {len(study.frequencies):,} 味，显示前 {len(top)} 味"
    yield "herb_frequencies", svg("bars", title="用药频次", note=note, bars=bars, width=560)
    grams = {row.herb: row for row in study.dose_summaries if row.unit == "g"}
    yield "herb_doses", svg("doses", rows=[grams[r.herb] for r in top if r.herb in grams])
    for name in PROPERTIES:
        yield f"herb_{name}", svg("bars", width=370, **_profile(study, name))
    herbs = Counter({row.herb: row.prescriptions for row in study.frequencies[:DRAWN_HERBS]})
    pairs = [((pair.herb, pair.other), pair.prescriptions) for pair in study.pairs if pair.drawn]
    nodes, edges = network(pairs, herbs)
    core = [row.herb for row in study.core]
    yield "herb_network", svg("network", nodes=nodes, edges=edges, core=core)
    yield "herb_clusters", svg("clusters", branches=_branches(study))
    for name, title, tested, among in (
        ("herbs_by_finding", "证候、症状与用药", study.by_finding, "tested"),
        ("herb_changes", "症状变化与加减", study.by_change, "follow_ups"),
    ):
        count = study.compared[among]
        rows = [row for row in favoured(tested) if row.p_adjusted < SIGNIFICANT]
        note = f"{chinese(among)}，{count:,} 张；{len(tested):,} 项比较中，"
        note += f"用得更多且校正后 P<{SIGNIFICANT} 的有 {len(rows):,} 项"
        kinds = by_kind(rows).values()
        most = _ROWS // max(len(kinds), 1)
        shown = [row for kind in kinds for row in kind[:most]]
        note += f"，每类至多显示 {most} 项" * (len(shown) < len(rows))
        yield name, svg("odds", title=title, note=note, rows=shown)
    groups = sorted(commonest(study.groups)[:_GROUPS])
    cells = {(row.group, row.herb): row for row in study.group_frequencies}
    yield "herbs_by_group", svg("groups", groups=groups, herbs=top, cells=cells)


def _profile(study: Study, name: str) -> dict[str, Any]:
    rows = [row for row in study.profiles if row.property == name]
    bars = [
        (r.value, r.uses, r.share, address("uses", r.uses, [label("counted")], of=of))
        for r in sorted(rows, key=lambda row: -row.uses)
        for of in [label(property_name(name), r.value)]
    ]
    note = f"合计 {sum(row.uses for row in rows):,} 药次"
    return {"title": chinese(property_name(name)), "bars": bars, "note": note}


def _branches(study: Study) -> list[tuple[list[float], list[float], int | None]]:
    """Each fork of the tree: its four corners as rows and as distances, and its cluster if any."""
    if not study.clusters:
        return []
    tree = dendrogram(study.tree, no_plot=True)
    branches = []
    for places, distances in zip(tree["icoord"], tree["dcoord"], strict=True):
        rows = [(place - 5) / 10 for place in places]  # SciPy puts its leaves at 5, 15, 25…
        upper, lower = (study.clusters[round(rows[end])].cluster for end in (0, -1))
        branches.append((rows, distances, upper if upper == lower else None))
    return branches


def write_graphml(study: Study, path: Path) -> None:
    """Every pair of `herb_pairs`, for Gephi or Cytoscape. `weight` is the shared prescriptions."""
    graph = nx.Graph(visits=study.settings.visits, prescriptions=study.total)
    paired = {name for pair in study.pairs for name in pair[:2]}
    clusters = {row.herb: row.cluster for row in study.clusters}
    core = {row.herb for row in study.core}
    for row in study.frequencies:
        if row.herb in paired:
            graph.add_node(
                as_xml(row.herb), label=as_xml(row.herb), prescriptions=row.prescriptions,
                core=row.herb in core, cluster=clusters.get(row.herb, 0),
            )  # fmt: skip
    for pair in study.pairs:
        ends = as_xml(pair.herb), as_xml(pair.other)
        graph.add_edge(*ends, weight=pair.prescriptions, lift=pair.lift, drawn=pair.drawn)
    nx.write_graphml_xml(graph, path, named_key_ids=True)
