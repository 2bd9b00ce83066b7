from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent

# docs/install.md lists the releases that the tests run on.
EXTRAS = {
    "train": [
        "build>=1.2",
        "gensim>=4.4,<5",
        "scikit-learn>=1.9,<2",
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
    *("hypothesis", "setuptools>=77", "import-linter", "mypy~=2.5.0", "pytest", "ruff~=0.17.8"),
    *("jieba", "openpyxl", "playwright", "pypdfium2", "spacy-pkuseg", "xlwt"),
]

# spaCy finds a registered name here when tcm_spacy has not been imported yet.
ENTRY_POINTS = """
[console_scripts]
tcm-spacy = tcm_spacy.cli:main

[spacy_factories]
tcm_spacy = tcm_spacy.components

[spacy_architectures]
tcm_spacy.CaseNetwork.v1 = tcm_spacy.components.cases:make_case_network
tcm_spacy.PhraseEncoder.v1 = tcm_spacy.components.depression:make_phrase_encoder
tcm_spacy.BiLSTMCRF.v1 = tcm_spacy.components.entities:make_bilstm_crf
tcm_spacy.BiLSTMSoftmax.v1 = tcm_spacy.components.entities:make_bilstm_softmax
tcm_spacy.SiameseCapsules.v1 = tcm_spacy.components.intent:make_siamese_capsules
tcm_spacy.LightCapsules.v1 = tcm_spacy.components.intent:make_light_capsules
tcm_spacy.PooledClassifier.v1 = tcm_spacy.components.intent:make_pooled_classifier
tcm_spacy.RPAGRU.v1 = tcm_spacy.components.quantities:make_rpa_gru
tcm_spacy.GATM.v1 = tcm_spacy.components.quantities:make_gatm
tcm_spacy.SAML.v1 = tcm_spacy.components.syndrome:make_saml
tcm_spacy.SAML.v2 = tcm_spacy.components.syndrome:make_saml_on_findings
tcm_spacy.CharTransformer.v1 = tcm_spacy.core.encoders:char_transformer
tcm_spacy.SharedTransformer.v1 = tcm_spacy.core.encoders:shared_transformer
tcm_spacy.CharTransformerListener.v1 = tcm_spacy.core.encoders:char_transformer_listener
tcm_spacy.SideBySide.v1 = tcm_spacy.core.encoders:make_side_by_side
tcm_spacy.CharEmbed.v1 = tcm_spacy.core.encoders:make_char_embed

[spacy_readers]
tcm_spacy.CaseCorpus.v1 = tcm_spacy.components.cases:make_case_corpus
tcm_spacy.DepressionLessons.v1 = tcm_spacy.components.depression:make_lesson_reader
tcm_spacy.DepressionTexts.v1 = tcm_spacy.components.depression:make_text_reader
tcm_spacy.IntentCorpus.v1 = tcm_spacy.components.intent:make_intent_corpus
tcm_spacy.QuantityCorpus.v1 = tcm_spacy.components.quantities:make_quantity_corpus
tcm_spacy.SyndromeCorpus.v1 = tcm_spacy.components.syndrome:make_syndrome_corpus
tcm_spacy.EntityMixture.v1 = tcm_spacy.components.entities:make_entity_mixture
tcm_spacy.Mixture.v1 = tcm_spacy.training:make_mixture

[spacy_scorers]
tcm_spacy.case_scorer.v1 = tcm_spacy.components.cases:make_case_scorer
tcm_spacy.entity_scorer.v1 = tcm_spacy.components.entities:make_entity_scorer

[spacy_batchers]
tcm_spacy.EvenBatches.v1 = tcm_spacy.components.intent:make_even_batches

[spacy_callbacks]
tcm_spacy.CopyCharVectors.v1 = tcm_spacy.components.intent:make_copy_char_vectors
tcm_spacy.prepare_fine_tuning.v1 = tcm_spacy.components.entities:make_prepare_fine_tuning
tcm_spacy.rehearse_entities.v1 = tcm_spacy.components.entities:make_rehearse_entities
tcm_spacy.forget_vocabulary.v1 = tcm_spacy.training:make_forget_vocabulary

[spacy_misc]
tcm_spacy.characters_of_example.v1 = tcm_spacy.components.cases:make_character_count
tcm_spacy.QuantityWord2Vec.v1 = tcm_spacy.components.quantities:make_quantity_word2vec

[spacy_tokenizers]
tcm_spacy.Tokenizer.v1 = tcm_spacy.components.tokenizer:make_tokenizer
"""

setup(
    name="tcm_spacy",
    version="0.1.0",
    description="Structured data from Chinese and Traditional Chinese Medicine clinical text",
    long_description=(ROOT / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license_expression="MIT AND LicenseRef-Research-Only-Weights",
    license_files=["LICENSE"],
    python_requires=">=3.11",
    packages=find_packages(include=["tcm_spacy*"]),
    package_data={"tcm_spacy": ["py.typed", "**/data/**/*", "pipeline/**/*"]},
    install_requires=[
        "spacy>=3.8.21,<3.9",
        "thinc>=10.0,<10.1",
        "torch>=2.11",
        "ahocorasick-rs>=1.0.3,<2",
        "efficient-apriori>=2.0.6,<3",
        "entmax>=1.3,<2",
        "filelock>=4.7",
        "jinja2>=3.1",
        "networkx>=3.6,<4",
        "numpy>=2.4",
        "olefile>=0.47",
        "onnx>=1.24,<2",
        "onnxruntime>=1.32,<2",
        "opencc>=1.4.2,<2",
        "pandas>=3.1,<4",
        "pint>=0.25",
        "psutil>=7.2",
        "pyarrow>=27",
        "pydantic>=2.14,<3",
        "python-calamine>=0.12,<1",
        "rjieba>=0.2.2,<0.3",
        "safetensors>=0.8",
        "striprtf>=0.0.35",
        "scipy>=1.17",
        "threadpoolctl>=3.8",
        "tqdm>=4.70",
        "typer>=0.36",
        "xlrd>=2.0",
        "xlsxwriter>=3.3,<4",
    ],
    extras_require=EXTRAS,
    entry_points=ENTRY_POINTS,
)
