"""Says what sways a judge of pairs."""

from collections.abc import Iterator

from judges.scoring.habits import Habits
from judges.wording import count, percent, percent_range
from judges_app.views.page import Grid


def habits_table(habits: Habits) -> Grid:
    rows = {
        "consistent": ("says the same in both orders", habits.consistent),
        "first": ("picks the answer shown first", habits.first),
        "longer": ("picks the longer answer", habits.longer),
    }
    return Grid(
        ["the judge", "how often", "95% interval"],
        [
            [words, percent(share), percent_range(habits.intervals.get(name))]
            for name, (words, share) in rows.items()
            if share is not None
        ],
        note="Ties are left out where it picks. The longer answer may well be the better one, which an audit can tell."
        if habits.longer is not None
        else "",
    )


def order_notes(habits: Habits) -> Iterator[str]:
    if habits.one_order and not habits.both_orders:
        yield "Only one order of the answers was judged, so a liking for the first cannot be told from a better answer."
    elif habits.one_order:
        yield f"Only one order of the answers was judged for {count(habits.one_order, 'pair')}."
