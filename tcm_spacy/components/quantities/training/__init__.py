"""The link corpus, the parser treebank and evaluation for measurements."""
