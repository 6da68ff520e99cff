"""The rules of the check. Each module of this package defines one, as `RULE`."""

from importlib import import_module
from pkgutil import iter_modules

from connote_core.checks.rule import Rule

_FOUND: list[Rule] = [import_module(f"{__name__}.{module.name}").RULE for module in iter_modules(__path__)]
RULES = {rule.name: rule for rule in _FOUND}
