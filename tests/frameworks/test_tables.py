"""The manual's tables about agent frameworks say what the examples do."""

import pytest

from tests.frameworks.measuring import HEADS, NAMES, PAGE, rows, with_table


@pytest.mark.extended
@pytest.mark.parametrize("framework", NAMES)
def test_the_mended_example_passes_and_the_manual_has_the_measured_rows(framework, tmp_path):
    measured = [row for lines in rows(framework, tmp_path).values() for row in lines]
    page = PAGE.read_text().splitlines(keepends=True)
    assert measured == [row for row in page if row.startswith(f"| {NAMES[framework][0]} |")]


@pytest.mark.parametrize("name", HEADS)
def test_a_table_fills_only_its_own_place_also_when_that_is_empty(name):
    page = PAGE.read_text()
    emptied = with_table(page, name, "")
    assert len(emptied.splitlines()) < len(page.splitlines())
    assert with_table(emptied, name, "| new |\n").replace("| new |\n", "", 1) == emptied
