"""Read the package's editable tables, and the text files that users bring."""

from pathlib import Path

DATA = Path(__file__).parent.parent / "data"

# What Chinese Windows and everything else save. A BOM is recognised whatever is listed.
ENCODINGS = ["utf_8", "gb18030", "utf_16"]


def read_text(path: str | Path) -> str:
    """The text of a file saved as UTF-8, GBK or UTF-16, with its line ends untouched."""
    from charset_normalizer import from_bytes

    # The mess threshold is off: terse clinical text full of rare characters looks like noise.
    match = from_bytes(Path(path).read_bytes(), cp_isolation=ENCODINGS, threshold=10).best()
    if match is None:
        raise ValueError(f"{path} is not UTF-8, GBK or UTF-16 text. Save it again as UTF-8.")
    return str(match)


def data_rows(name: str) -> list[list[str]]:
    """The cells of a tab-separated table under data/, without blank and comment lines."""
    lines = (DATA / name).read_text("utf-8-sig").splitlines()
    return [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
