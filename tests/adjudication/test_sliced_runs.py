"""A slice has the labels and the sample of the run that it is cut from."""

import pytest

from adjudication import draw, estimate, stored_samples
from adjudication.queue import Queue
from adjudication.sampling import Population
from judges import load_run
from judges.runs.slicing import Clause, sliced
from judges.store import open_store
from tests.support.labels import flat_rows, invented_run, label_next, truths


def tagged(write, name, seed, size=300):
    run = invented_run(size, seed)
    return write(name, [row | item.tags for row, item in zip(flat_rows(run), run.items, strict=True)])


def test_a_sample_of_the_whole_is_one_of_the_slice(cli, write):
    path = tagged(write, "run.jsonl", 0)
    with open_store() as store:
        queue = Queue(store, [load_run(path)])
        inside = sum(queue.reveal(key)[0].item.category == "a" for key in label_next(queue, "ann", 100))
    audited = cli("audit", path, "--where", "category=a", "--json")
    [found] = audited.json["runs"]
    assert (found["basis"], found["items"], found["labelled"]) == ("sample", 150, inside)
    assert audited.json["labels"]["people"] == inside
    assert "not-a-sample" not in audited.codes


def test_a_slice_is_reviewed_in_the_order_of_the_whole(write):
    path = tagged(write, "run.jsonl", 0)
    whole = load_run(path)
    with open_store() as store:
        queue = Queue(store, [load_run(path, where=["category=b"])])
        served = [queue.reveal(key)[0].item.id for key in label_next(queue, "ann", 20)]
    [sample] = stored_samples([whole]).values()
    assert served == [one for one in sample.order if int(one[1:]) % 2][:20]
    assert sample.order == draw(whole).order


def test_the_gap_of_a_slice_rests_on_the_sample_of_pairs(cli, write):
    paths = tagged(write, "a.jsonl", 1, 40), tagged(write, "b.jsonl", 2, 40)
    with open_store() as store:
        label_next(Queue(store, list(map(load_run, paths))), "ann", 1000)
    a, b = (truths(load_run(path, where=["category=a"])) for path in paths)
    first, second = ({item.id: item.answer for item in load_run(path).items} for path in paths)
    differing = [one for one in a if first[one] != second[one]]
    for order, sign in ((paths, 1), (paths[::-1], -1)):
        found = cli("compare", *order, "--where", "category=a", "--json").json["corrected"]
        assert found["value"] == pytest.approx(sign * sum(b[one] - a[one] for one in differing) / 20)


def test_labels_without_texts_serve_a_slice_but_not_another_condition(cli, write):
    items = [{"id": f"q{n}", "score": 1, "half": n // 5, "dose": 0} for n in range(10)]
    path = write("run.jsonl", [*items, *(item | {"score": 0, "dose": 1} for item in items)])
    labels = write("labels.csv", "id,rater,label\n" + "".join(f"q{n},ann,wrong\n" for n in range(10)))
    assert cli("labels", "import", labels, "--run", path, "--where", "dose=0", "--where", "half=0").status == 0
    for dose, labelled in ((0, 5), (1, 0)):
        found = cli("audit", path, "--where", f"dose={dose}", "--where", "half=1", "--json").json
        assert found["runs"][0]["labelled"] == labelled


@pytest.mark.slow
def test_the_corrected_score_of_a_slice_covers():
    """The slice cuts across every stratum, and has a lower score than the whole."""
    run = invented_run(600)
    for number, item in enumerate(run.items):
        item.tags["kept"] = number % 3 == 0 or (number % 3 == 1 and not item.tags["truth"])
    part = sliced(run, [Clause.parse("kept=true")])
    population, known = Population(part), truths(part)
    truth, covered = sum(known.values()) / len(known), 0
    for seed in range(200):
        labels = {one: known[one] for one in draw(run, seed).order[:120] if one in known}
        low, high = estimate(population.draw(seed), labels).interval
        covered += low <= truth <= high
    assert covered >= 186
