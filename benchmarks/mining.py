"""Time `tcm-spacy mine` on a table of made-up prescriptions. Run it on Linux or macOS.

python benchmarks/mining.py [PRESCRIPTIONS] [lists|visit_herbs]
"""

import csv
import random
import resource
import subprocess
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from tcm_spacy.text.lexicon import builtin_lexicon


def names(label: str, count: int) -> list[str]:
    terms = builtin_lexicon().terms.values()
    return list(dict.fromkeys(term.normal for term in terms if term.label == label))[:count]


def visits(count: int) -> Iterator[tuple[int, int, str, list[str], list[tuple[str, int]]]]:
    """Two visits a patient. Each has most of one of 60 formulas, and four more of 500 herbs."""
    draw = random.Random(0)
    herbs, syndromes, symptoms = names("HERB", 500), names("SYNDROME", 60), names("SYMPTOM", 150)
    zipf = list(accumulate(1 / (rank + 3) for rank in range(len(herbs))))
    formulas = [draw.choices(herbs, cum_weights=zipf, k=11) for _ in syndromes]
    for number in range(count):
        kind = random.Random(number // 2).choices(range(60), cum_weights=zipf[:60])[0]
        given = [herb for herb in formulas[kind] if draw.random() < 0.85]
        given += draw.choices(herbs, cum_weights=zipf, k=4)
        dosed = [(herb, draw.choice([3, 6, 9, 10, 12, 15, 30])) for herb in dict.fromkeys(given)]
        yield number // 2 + 1, number % 2 + 1, syndromes[kind], draw.sample(symptoms, 3), dosed


def write_table(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        if path.stem == "lists":
            rows.writerow(["id", "visit", "医生", "证型", "症状", "处方"])
            for case, visit, syndrome, symptoms, herbs in visits(count):
                listed = "、".join(f"{herb}{dose}g" for herb, dose in herbs)
                rows.writerow(
                    [case, visit, f"医生{case % 8}", syndrome, "、".join(symptoms), listed]
                )
        else:
            rows.writerow(["record", "id", "visit", "医生", "normal", "dose", "unit", "grams"])
            for case, visit, _, _, herbs in visits(count):
                keys = [case, case, visit, f"医生{case % 8}"]
                rows.writerows([*keys, herb, dose, "g", dose] for herb, dose in herbs)


def main(count: str = "100000", layout: str = "lists") -> None:
    with TemporaryDirectory() as folder:
        table, out = Path(folder, f"{layout}.csv"), Path(folder, "out")
        write_table(table, int(count))
        command = ["-m", "tcm_spacy.cli", "mine", str(table), "--by", "医生", "-o", str(out)]
        subprocess.run([sys.executable, *command], check=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"{used.ru_utime + used.ru_stime:.1f} CPU seconds, {megabytes:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
