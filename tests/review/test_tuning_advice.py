import shlex

import judges
from tests.support.pupils import Pupil, vague_run


def test_results_give_a_command_that_tunes_a_judge_that_leans(cli, server, freeze, write, serve, visit):
    freeze("j")
    run = vague_run(110)
    server.script = Pupil()
    judges.save_run(judges.rescore(run, "j").run, "my run.json")
    labels = [{"id": item.id, "rater": "ann", "label": item.tags["truth"]} for item in run.items]
    cli("labels", "import", write("labels.jsonl", labels), "--run", "my run.json")
    tab = visit(serve("my run.json").url + "/?rater=Ann")
    tab.open("Results")
    command = tab.page.locator("code", has_text="judges tune").inner_text()
    assert "calls would be made" in cli(*shlex.split(command)[1:]).text
    assert not tab.errors
