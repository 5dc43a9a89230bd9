"""The generated reference is current, and the routes that it is made from name real operations."""

from afterwrite.sandbox.builtin import BUILTIN
from tests.support.reference import COMMAND, PAGE, render


def test_the_reference_is_current():
    current = PAGE.read_text(encoding="utf-8") == render()
    assert current, f"{PAGE.name} is stale. Regenerate it: {COMMAND}"


def test_routes_name_real_operations():
    named = {name for face in BUILTIN.faces for route in face.routes for name in route.operations}
    assert named <= BUILTIN.catalog.operations.keys()
