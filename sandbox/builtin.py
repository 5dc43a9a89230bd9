"""The systems and faces that ship with afterwrite."""

from .sandbox import Registry

BUILTIN = Registry(
    systems=[],
    faces=[],
)
