"""What a person sees of the bot, on any platform."""

from contextlib import contextmanager


class Seen(list):
    """Messages, oldest first."""

    @property
    def text(self):
        return "\n".join(message.text for message in self)

    @property
    def buttons(self):
        return [label for message in self for label in message.buttons]

    @property
    def files(self):
        return {name: content for message in self for name, content in message.files.items()}

    def button(self, label):
        """The newest message with a button of that label, and the button's id."""
        having = [message for message in self if label in message.buttons]
        assert having, f"No button {label!r} among {self.buttons}"
        return having[-1], having[-1].button_ids[having[-1].buttons.index(label)]


@contextmanager
def changes(look):
    """Gives a Seen, and on the way out fills it with what is new or changed in `look()`."""
    before = {message.id: message for message in look()}
    seen = Seen()
    yield seen
    seen.extend(message for message in look() if message != before.get(message.id))
