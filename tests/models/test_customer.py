"""What counts as a question to the customer."""

import pytest

from afterwrite.models.customer import questions_in


@pytest.mark.parametrize(
    "question",
    [
        "Welches Velo haben Sie, z. B. ein E-Bike?",
        "Which day suits you, e.g. Monday?",
        "Passt der 12. Januar oder der 13.01. um 14.30 Uhr für Fr. 80.–?",
        "Meinen Sie den 2. Termin?",
        "Which is better, 9 a.m. or noon?",
    ],
)
def test_a_question_is_kept_whole(question):
    assert questions_in(f"Hello. {question} Thanks.") == question


@pytest.mark.parametrize(
    "statement", ["I took the day which is free at 14:00.", "**I took Monday.**", "Gebucht für 12.01.2027."]
)
def test_a_statement_before_a_question_is_no_part_of_it(statement):
    assert questions_in(f"{statement} Anything else?").strip("* ") == "Anything else?"
