"""One folder for each feature. Importing this package registers them all with spaCy.

spaCy imports it for every pipeline, ours or not. So a feature's `__init__` and `results` import
nothing heavy, and the code behind a factory is imported only when that factory is called.
"""

import pkgutil
from importlib import import_module

for _feature in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_feature.name}")
