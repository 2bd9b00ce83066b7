from pathlib import Path

from setuptools import find_packages, setup

setup(
    name="tcm_spacy",
    version="0.1.0",
    description="Structured data from Chinese and Traditional Chinese Medicine clinical text",
    long_description=Path(__file__).with_name("README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    packages=find_packages(include=["tcm_spacy*"]),
    package_data={"tcm_spacy": ["py.typed", "data/**/*", "pipeline/**/*"]},
    entry_points={
        "console_scripts": ["tcm-spacy = tcm_spacy.cli:main"],
        "spacy_factories": ["tcm_spacy = tcm_spacy.registry"],
        "spacy_tokenizers": ["tcm_spacy.Tokenizer.v1 = tcm_spacy.registry.entities:make_tokenizer"],
    },
)
