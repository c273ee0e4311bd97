"""The queue from which raters take items. Importing this package loads SQLModel."""

from adjudication.queue.order import Filters
from adjudication.queue.queue import DEFAULT_OVERLAP, Progress, Queue
from adjudication.queue.saves import OwnLabel
from adjudication.queue.sheet import Sheet, check_sheet, write_sheet
from adjudication.queue.task import Task

__all__ = ["DEFAULT_OVERLAP", "Filters", "OwnLabel", "Progress", "Queue", "Sheet", "Task", "check_sheet", "write_sheet"]
