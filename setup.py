import re
from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent
_REGISTERED = re.compile(r'@registry\.(\w+)\("(tcm_spacy\.[\w.]+)"\)\ndef (\w+)')


def registered(kind: str) -> list[str]:
    """An entry point for each function that tcm_spacy/registry puts in this spaCy registry."""
    return [
        f"{name} = tcm_spacy.registry.{path.stem}:{function}"
        for path in sorted(ROOT.glob("tcm_spacy/registry/*.py"))
        for registry, name, function in _REGISTERED.findall(path.read_text("utf-8"))
        if registry == kind
    ]


# Each lower bound is the release that the tests run on.
EXTRAS = {
    "train": [
        "build>=1.2",
        "python-calamine>=0.12",
        "gensim>=4.4,<5",
        "scikit-learn>=1.9,<2",
        "scipy>=1.17",
    ],
    "transformers": [
        "sentence-transformers>=6.3,<7",
        "spacy-transformers>=2.0.3,<3",
        "transformers>=5.17,<6",
    ],
    "spark": ["pyspark>=4.3,<5"],
}
EXTRAS["dev"] = [
    *(requirement for extra in EXTRAS.values() for requirement in extra),
    *("hypothesis", "import-linter", "mypy~=2.5.0", "pytest", "ruff~=0.17.8"),
    *("jieba", "playwright", "spacy-pkuseg", "xlwt"),
]

setup(
    name="tcm_spacy",
    version="0.1.0",
    description="Structured data from Chinese and Traditional Chinese Medicine clinical text",
    long_description=(ROOT / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    packages=find_packages(include=["tcm_spacy*"]),
    package_data={"tcm_spacy": ["py.typed", "data/**/*", "pipeline/**/*"]},
    install_requires=[
        "spacy>=3.8.21,<3.9",
        "thinc>=10.0,<10.1",
        "torch>=2.11",
        "ahocorasick-rs>=1.0.3,<2",
        "charset-normalizer>=3.5,<4",
        "entmax>=1.3,<2",
        "jinja2>=3.1",
        "networkx>=3.6,<4",
        "numpy>=2.4",
        "opencc>=1.4.2,<2",
        "openpyxl>=3.1.5,<4",
        "pandas>=3.1,<4",
        "pint>=0.25",
        "pyarrow>=27",
        "pydantic>=2.14,<3",
        "rjieba>=0.2.2,<0.3",
        "safetensors>=0.8",
        "threadpoolctl>=3.5",
        "tqdm>=4.70",
        "typer>=0.35",
        "xlrd>=2.0",
        "xlsxwriter>=3.3,<4",
    ],
    extras_require=EXTRAS,
    entry_points={
        "console_scripts": ["tcm-spacy = tcm_spacy.cli:main"],
        "spacy_factories": ["tcm_spacy = tcm_spacy.registry"],
        **{
            f"spacy_{kind}": registered(kind)
            for kind in ("tokenizers", "architectures", "readers", "callbacks", "batchers", "misc")
        },
    },
)
