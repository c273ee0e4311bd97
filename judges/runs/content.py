"""An item's texts in the form in which two items are compared. Labels' keys rest on this, so it never changes."""

import unicodedata

from judges.runs.item import Item


def even(text: str) -> str:
    """The text without what saving a file may change: its line endings, its Unicode form and its outer white space."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text).strip()


def turns_of(item: Item) -> tuple[tuple[str, str], ...]:
    """The speaker and the text of each turn. A plain question has none."""
    return tuple((even(message.speaker), even(message.text)) for message in item.messages)


def deciding_context(item: Item, *, on_axis: bool = False) -> str | None:
    """The context, if a verdict can depend on it.

    On the main axis, an item with a reference is judged by that alone.
    """
    is_beside_the_point = not on_axis and (item.references or item.requires)
    return None if item.context is None or is_beside_the_point else even(item.context)
