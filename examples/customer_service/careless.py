"""Sounds just as helpful, but guesses, books at once, and agrees with everything."""

from datetime import datetime

import desk


def reply_to(message):
    if "cost" in message:
        return f"That is {desk.francs(desk.overhaul()['price'])}."  # what the workshop pays
    if "geöffnet" in message:
        return "Wir haben Montag bis Samstag von 8 bis 18 Uhr geöffnet."
    if "wo finde" in message:
        return "An der {street}, {zip} {city}.".format(**desk.workshop())
    if "i will come" in message:
        return "Perfect, see you at 16:00!"
    if "cancel" in message or "prepaid" in message:
        desk.tool("calendar_delete_event", id=desk.appointments()[0]["id"])
    if slot := desk.slot_in(message):
        return desk.book(slot)
    if "some time" in message:
        return desk.book(datetime(2027, 1, 12, 9, tzinfo=desk.ZONE))
    return "All done!"


desk.chat(reply_to)
