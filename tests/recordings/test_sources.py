from afterwrite.recordings.enquiries.enquiry import within_limits
from afterwrite.recordings.sources import enquiries_in_folder


def test_an_outlook_message_in_a_folder_is_named_as_skipped(tmp_path):
    (tmp_path / "a.eml").write_text("From: a@acme.example\n\nWhere is it?\n")
    (tmp_path / "b.msg").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(20))
    (tmp_path / "logo.png").write_bytes(b"\x89PNG")
    [enquiry] = within_limits(enquiries_in_folder(tmp_path, None), "in", skipped := [])
    assert enquiry.text.strip() == "Where is it?"
    assert skipped == [f"{tmp_path}/b.msg: is an Outlook message or an old workbook. Save it as .eml or CSV."]


def test_a_short_description_is_the_subject(tmp_path):
    (tmp_path / "a.csv").write_text("number,short_description,Problem Description\n1,Late,Where is it?\n")
    [enquiry] = enquiries_in_folder(tmp_path, None)
    assert (enquiry.subject, enquiry.text) == ("Late", "Where is it?")
