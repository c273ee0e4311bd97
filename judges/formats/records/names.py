"""The table of names. A column is a field only if it has one of that field's exact names, or is mapped to it."""

from collections.abc import Iterable
from functools import lru_cache

from judges.files import fold


def listed(names: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in names.split(","))


# Names are folded, so that case, spaces, hyphens and underscores do not count. The earlier ones are preferred.
_TABLE = {
    "id": """question id, qa id, qid, q id, query id, id, item id, example id, case id, test id, probe id, instance id,
        problem id, task id, sample id, doc id, prompt id, custom id, question idx, question index, qa idx, qa index,
        uid, uuid, idx, index""",
    "question": """question, question text, query, user query, user question, user input, model input, q, input,
        prompt, problem, instruction""",
    "messages": "messages",
    "answer": """answer, hypothesis, response, prediction, pred, predicted, generation, generated, output, completion,
        generated answer, predicted answer, pred answer, model answer, system answer, ai answer, llm answer,
        actual answer, agent answer, candidate answer, final answer, model response, llm response, system response,
        ai response, agent response, assistant response, actual response, generated response,
        model output, llm output, actual output, actual, outputs""",
    "reference": """reference, references, gold answer, gold answers, golden answer, golden answers, ground truth,
        ground truths, groundtruth, ground truth answer, gt answer, reference answer, ref answer, expected answer,
        expected answers, expected output, expected response, correct answer, true answer, ideal answer,
        original answer, target output, reference outputs answer,
        gold, golds, gt, expected, ideal, target, targets, truth, answers""",
    "score": """score, correct, is correct, verdict, grade, passed, pass, correctness, answer correct,
        answer correctness, acceptable, accuracy, acc, judgment, judgement, llm score, llm correct, llm judge,
        llm judge score, llm judge label, llm judge correct, llm judgment, judge score, judge label, judge correct,
        judge pass, llm label, judge verdict, judge result, judged correct, final verdict, majority vote,
        autoeval label, eval score, eval result, beam rubric""",
    "votes": "votes, judgments, judgements, llm judgments, verdicts, judge votes",
    "top": "max score, max points, out of",
    "judge": """judge snapshot, judge model, judge name, grader model, eval model, evaluator model,
        autoeval label model, judged by, judge, llm judge, grader, evaluator, scorer""",
    "reason": """reason, judge reason, judge reasoning, judge explanation, judge rationale, judge feedback, explanation,
        rationale, reasoning, justification, assessment, feedback, comment, critique, beam rubric reason""",
    "reply": "reply, judge raw, judge reply, judge response, judge output, raw judge output, raw judge response",
    "status": "status",
    "category": """category, question type, question category, qa type, q type, qtype, query type, task type,
        probe type, category name, cat, type, ability, subset, skill, task, topic, domain""",
    "group": """group, group id, conversation id, conv id, conversation idx, conv idx, conv index, conversation index,
        dialogue id, chat id, story id, user id, scenario id, episode id, document id, conversation, conv, story, user,
        sample id, sample idx, session id, sample""",
    "system": "system, system name, system id, system label, memory system",
    "reader": """reader snapshot, reader model, answer model, answering model, answerer model, generator model,
        generation model, response model, reader, backbone, model, model name, model id, llm, llm model""",
    "variant": "variant, dataset variant",
    "seed": "seed, epoch, repeat, trial, trial index, attempt, run, run idx, run index",
    "expect": "expect, expectation",
    "abstain": "abstain, abstention, is abstention, should abstain, unanswerable, is unanswerable",
    "trap": "adversarial answer",
    "requires": "requires",
    "rubric": "rubric, rubrics, criteria, grading rubric",
    "evidence": "evidence, evidence text",
    "memory": "memory, stored memories",
    "context": """context, contexts, retrieved context, retrieved contexts, retrieval context, retrieved memories,
        retrieved passages, retrieved chunks, retrieved docs, retrieved documents, search context, memory context,
        formatted context""",
    "context_tokens": "context tokens",
    "history_tokens": "history tokens",
    "axes": "axes, dimensions, dimension scores",
    "tags": "tags",
    "count": """n, count, total, items, questions, num questions, n questions, total questions, question count,
        n samples""",
    "setting": """method, strategy, approach, adapter, framework, provider, retriever, backend, pipeline, config,
        configuration, condition, mode, arm, setting, experiment, agent, version, k, top k, chunk size, temperature""",
    "metric": "metric, metric name, criterion, dimension, aspect, eval name",
}
NAMES = {field: listed(names) for field, names in _TABLE.items()}

_OF_LABELS = {
    "id": "id, item id, question id, sample id, qid, uid, item",
    "run": "run",
    "seed": "seed",
    "question": "question, query",
    "answer": "answer, model answer, generated answer, system answer, response, hypothesis, prediction",
    "rater": "rater, annotator, reviewer, labeller, labeler, worker, coder, rater id, annotator id, worker id",
    "label": "label, human label, verdict, decision, judgment, judgement, rating, grade, acceptable, correct, score",
    "axis": "axis, dimension, aspect",
    "excerpt": "excerpt, quote",
    "note": "note, notes, comment, comments",
    "time": "time, timestamp",
}
LABEL_NAMES = {field: listed(names) for field, names in _OF_LABELS.items()}
"""The same, for a file of people's labels."""

CONTAINERS = listed(
    """metrics, metric, scores, score, grades, evaluation, eval, evaluate, feedback, result, results, metadata, meta,
    data, doc, item, qa, vars, input, inputs, output, outputs, response, verdict, phases"""
)
"""An object of such a name only holds fields, so it is no part of their names."""
_WRAPPERS = listed("text, content, raw, value, message, choices, 0")

FLAT_FIELDS = (
    *("id", "category", "question", "answer", "reference", "requires", "evidence", "score", "judge", "axes"),
    *("expect", "group", "system", "seed", "tags", "memory", "context", "context_tokens", "history_tokens"),
)
PAIR_NAMES = {
    "answer_a": ("answer a", "response a", "output a", "conversation a"),
    "answer_b": ("answer b", "response b", "output b", "conversation b"),
    "system_a": ("system a", "model a"),
    "system_b": ("system b", "model b"),
    "winner": ("winner",),
}
MAPPABLE = (*FLAT_FIELDS, "messages", "reason", "reply", "rubric", "items", *PAIR_NAMES)
OF_AN_ITEM = ("id", "question", "answer", "reference")
CORE = (*OF_AN_ITEM, "score", "votes")


def last_step(path: str) -> str:
    """`score` for `metrics.judge.score`."""
    return path.split(".")[-1]


def parent_path(path: str) -> str:
    """`metrics.judge` for `metrics.judge.score`, and "" for a path of one step."""
    parent, _, _ = path.rpartition(".")
    return parent


@lru_cache(maxsize=1 << 12)
def plain_name(path: str) -> str:
    """`judge score` for `metrics.judge.score`, and `output` for `output.text`."""
    *above, last = [fold(step) for step in path.split(".")]
    while above and last in _WRAPPERS and last != "choices":
        last = above.pop()
        last = above.pop() if above and last == "choices" else last
    return " ".join([*(step for step in above if step not in CONTAINERS), last])


def is_named(path: str, *fields: str) -> bool:
    return any(plain_name(path) in NAMES[field] for field in fields)


def key_for(field: str, keys: Iterable[str]) -> str | None:
    """Among a user's own keys, the one whose name the table prefers for this field."""
    named = (key for key in keys if is_named(key, field))
    return min(named, key=lambda key: NAMES[field].index(plain_name(key)), default=None)
