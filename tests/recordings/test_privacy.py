import pytest

from afterwrite.recordings.privacy import Disguise

STAND_IN = "+49 30 23125001"


@pytest.mark.parametrize(
    "number",
    [
        *(
            "030 1234567",
            "030/123 45 67",
            "(030) 12 34 56-78",
            "0171-2345678",
            "01712345678",
            "0 30 / 12 34 56 7",
        ),
        *("+49 (0)30 1234567", "0049 30 1234567", "+49-171-2345678", "+491712345678", "(+49) 171 2345678"),
        *(
            "044 668 18 00",
            "+41 44 668 18 00",
            "079/123.45.67",
            "0041 79 123 45 67",
            "044\u00a0668\u00a018\u00a000",
        ),
        *("+43 1 5123456", "+44 20 7946 0958", "+1 (415) 555-2671", "415-555-2671", "+33 6 12 34 56 78"),
    ],
)
def test_phone_numbers_are_replaced(number):
    assert Disguise().text(f"Erreichbar unter {number}, danke.") == f"Erreichbar unter {STAND_IN}, danke."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tel. 123456", "Tel. {}"),
        ("Tel.030 1234567.", "Tel.{}."),
        ("Telefonnummer: 0301234", "Telefonnummer: {}"),
        ("Am 01.02.2027 030 1234567 anrufen", "Am 01.02.2027 {} anrufen"),
        ("Berlin 10115 030 1234567", "Berlin 10115 {}"),
        ("030 1234567 / +49 30 1234567", "{0} / {0}"),
        ("044 668 18 00 oder +41446681800", "{0} oder {0}"),
        ("0171 2345678 09:30 Uhr", "{} 09:30 Uhr"),
        ("Bestellung 4711,0171 2345678", "Bestellung 4711,{}"),
        ("Order 4711 0171 2345678", "Order 4711 {}"),
        ("079\u2009555\u200912\u200934 or 079\u2011555\u201112\u201134", "{0} or {0}"),
        ("079 555 12 34,079 555 12 34", "{0},{0}"),
        ("https://wa.me/41795551234", "https://wa.me/{}"),
    ],
)
def test_a_number_is_found_among_other_digits(text, expected):
    assert Disguise().text(text) == expected.format(STAND_IN)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Bestellnummer 0301234567",
            "Kunden-Nr.: 0171234567",
            "order #0441234567",
            "PO-0301234567",
            "4500012345",
        ),
        *(
            "Bestellung 302-1234567-1234567",
            "RE-2027-000123",
            "00012345",
            "EAN 0401234567890",
            "01067 Dresden",
        ),
        *(
            "01.02.2027",
            "03.04.27 08:30",
            "2027-01-11T09:00:00+01:00",
            "01/02/2027 - 03/02/2027",
            "08.00-12.00",
        ),
        *("CHF 1'250.50", "1.250,50 €", "+1.250.000,00", "0.123456789", "DE02 1203 0000 0000 2020 51"),
        *("CH93 0076 2011 6238 5295 7", "192.168.001.001", "vom 01.02.-05.02.2027"),
    ],
)
def test_other_numbers_stay(text):
    assert Disguise().text(f"Siehe {text} bitte") == f"Siehe {text} bitte"


def test_an_address_has_one_stand_in_however_it_is_spelled():
    disguise = Disguise()
    text = "<Sales@Müller.example>, ?q=from%3Asales%40müller.example, sales (at) müller.example; "
    text += "hr@müller.example."
    assert disguise.text(text) == (
        "<person1@domain1.example>, ?q=from%3Aperson1@domain1.example, person1@domain1.example; "
        "person2@domain1.example."
    )
    assert disguise.row({"responses": {"hr@müller.example": "accepted"}, "phone": "12 34 56"}) == {
        "responses": {"person2@domain1.example": "accepted"},
        "phone": STAND_IN,
    }


@pytest.mark.parametrize(
    "address",
    [
        "ann.lee at kite-mail.example",
        "ann dot lee AT kite-mail DOT example",
        "ann.lee [at] kite-mail [dot] example",
        "ann.lee{at}kite-mail.example",
        "ann.lee_at_kite-mail.example",
        "ann.lee @ kite-mail.example",
    ],
)
def test_an_address_that_is_spelled_out(address):
    text = Disguise().text(f"Ask {address} (Ann) or ann.lee@kite-mail.example.")
    assert text == "Ask person1@domain1.example (Ann) or person1@domain1.example."


@pytest.mark.parametrize(
    "text",
    ["Have a look at shop.example.", "We meet at 10.30 at noon.", "The docs at shop.example/help say so."],
)
def test_a_place_is_no_address(text):
    assert Disguise().text(text) == text


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *(("Ann, {}", each) for each in ("415 555 2671", "415/555-2671", "(415)555 2671", "1.415.555.2671")),
        ("Ann, {}", "(555) 123-4567"),
        ("Please call me at {}.", "853-7906"),
        ("Sie erreichen mich unter {}.", "12 34 56 78"),
        ("T: {}", "612 34 56 78"),
        ("Ann\nt. {}", "555-201-0134"),
        ("Tlf. {}", "924 11 222"),
        ("{} (cell)", "555-0134"),
    ],
)
def test_numbers_as_people_sign_with_them(text, number):
    assert Disguise().text(text.format(number)) == text.format(STAND_IN)


@pytest.mark.parametrize("when", ["01.02.2027", "2027-02-01", "10.30-11.30", "10:30"])
def test_the_time_for_a_call_stays(when):
    assert Disguise().text(f"Call me on {when}.") == f"Call me on {when}."


def test_a_grouped_number_before_an_address_in_a_signature():
    assert (
        Disguise().text("Ann\n  912 34 567 | ann@kite.example")
        == "Ann\n  +49 30 23125001 | person1@domain1.example"
    )
    assert Disguise().text("91234567 - ann@kite.example").startswith("91234567")
