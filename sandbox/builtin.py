"""The systems and faces that ship with afterwrite."""

from .erp import erp
from .files import files
from .sandbox import Registry

BUILTIN = Registry(
    systems=[erp, files],
    faces=[],
)
