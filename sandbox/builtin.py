"""The systems and faces that ship with afterwrite."""

from .erp import erp
from .sandbox import Registry

BUILTIN = Registry(
    systems=[erp],
    faces=[],
)
