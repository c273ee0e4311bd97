"""Gives each item the conversation that its row records."""

import re
from pathlib import Path
from typing import Any

from judges.errors import InputError
from judges.files import Row, fold, is_blank
from judges.files.cells import as_text, structured
from judges.formats.records.chats import before_answer, cut_at_answer, ends_with_answer, is_chat, read_chat
from judges.formats.records.columns import Column
from judges.formats.records.fields import Fields
from judges.runs import Item, Message
from judges.runs.conversation import is_plain, last_question
from judges.wording import quoted

_SYSTEM_PROMPTS = ("system", "system prompt")


class Conversations:
    """They stand under `messages`, or else in a column of questions or of answers whose cells are lists of turns."""

    def __init__(self, fields: Fields, file: Path) -> None:
        self._fields, self._file = fields, file
        texts = filter(None, map(fields.get, ("question", "answer")))
        self.column = fields.get("messages") or next(filter(_has_questions, texts), None)
        # Anthropic keeps the system prompt beside the messages.
        self._system = next((column for column in fields.unread if fold(column.path) in _SYSTEM_PROMPTS), None)
        self.cut_short = 0
        """How many go on after their answer."""

    def complete(self, item: Item, index: int, row: Row) -> None:
        """Sets the item's messages, and its question and answer where these have no column of their own."""
        messages = self._read(index, row)
        if not messages:
            return
        has_question = self._fields.get("question") is not self.column and bool(item.question)
        answers = self._fields.get("answer")
        if answers is self.column or (answers and item.answer is None and ends_with_answer(messages)):
            exchange = cut_at_answer(messages)
            messages, item.answer = exchange.messages, exchange.answer
            self.cut_short += exchange.goes_on
        else:
            messages = before_answer(messages, item.question if has_question else None, item.answer)
        if not has_question:
            item.question = last_question(messages)
        is_only_the_question = is_plain(messages) and messages[0].content == item.question
        item.messages = [] if is_only_the_question else messages

    def _read(self, index: int, row: Row) -> list[Message]:
        if self.column is None:
            return []
        cell = self.column.values[index]
        if self.column is self._fields.get("messages"):
            cell = self._checked(structured(cell), self.column, row)
        messages = read_chat(cell)
        instructions = as_text(self._system.values[index]) if self._system else None
        if messages and instructions and messages[0].role != "system":
            return [Message(role="system", content=instructions), *messages]
        return messages

    def _checked(self, cell: Any, column: Column, row: Row) -> Any:
        if is_blank(cell) or cell == [] or is_chat(cell):
            return cell
        if isinstance(cell, str) and not re.match(r"\s*\[\s*\{", cell):
            return [{"role": "user", "content": cell}]
        raise InputError(
            f"{column.path} holds {quoted(cell, 60)}, which is not a list of turns.",
            file=self._file,
            place=row.place,
            fix='Write each turn as in {"role": "user", "content": "Hi"}. To leave the column out, add --map messages=',
        )


def _has_questions(column: Column) -> bool:
    return any(last_question(read_chat(value)) is not None for value in column.values if isinstance(value, list))
