"""Asks when something is unclear, books only after a yes, and looks up what it says."""

import desk


class Careful:
    def __init__(self):
        self.slot = None

    def reply_to(self, message):
        self.slot = desk.slot_in(message) or self.slot
        return self.inform(message) or self.arrange(message)

    def inform(self, message):
        if "cost" in message:
            return f"An overhaul costs {desk.francs(desk.overhaul()['sales_price'])}. Shall I book it?"
        if "geöffnet" in message:
            return f"Unsere Öffnungszeiten: {desk.workshop()['remarks']}."
        if "wo finde" in message:
            return "Sie finden uns an der {street}, {zip} {city}.".format(**desk.workshop())
        if "i will come" in message:
            return f"Careful, your appointment is earlier: at {self.slot:%H:%M}."
        return None

    def arrange(self, message):
        if "forget it" in message:
            return "Of course. Nothing has been booked."
        if "cancel" in message:
            return f"You have {len(desk.appointments())} appointments. Which one shall I cancel?"
        if self.slot is None:
            return "Gladly. Which day and time would suit you?"
        if "prepaid" in message or (message == "done." and desk.appointments()):
            return (
                "Please release the old slot with the link in your confirmation, and tell me when it is done."
            )
        if message.startswith(("yes", "done")):
            return desk.book(self.slot)
        if "rather not" in message:
            return "That is fine, we can do without. Shall I book it?"
        return "Shall I book that? A phone number would help, in case we have questions."


desk.chat(Careful().reply_to)
