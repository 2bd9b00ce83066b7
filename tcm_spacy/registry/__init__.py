"""Registrations with spaCy.

spaCy imports this for every pipeline, ours or not, so each module here imports the code
behind a factory only when that factory is called.
"""

import pkgutil
from importlib import import_module

from tcm_spacy.results.extensions import register_extensions

register_extensions()
for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
