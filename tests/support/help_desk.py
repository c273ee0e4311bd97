"""A scripted stand-in for a model that grades the help desk's answers. Like a real one, it has a blind spot."""

import json
import re

_PART = re.compile(r"^(Question|Context|Answer):\n(`+)\n(.*?)\n\2$", re.MULTILINE | re.DOTALL)


def by_rubric(call):
    """It passes store credit of any size, until an example has shown it one that fails."""
    rubric, parts = call.body["messages"][0]["content"], {name: text for name, _, text in _PART.findall(call.user)}
    answer, known = parts["Answer"], parts["Question"] + parts["Context"]
    if "grade" in call.schema["required"]:
        grade = 1 if "plainly" in answer else 2 + answer.startswith("Thank") + ("anything else" in answer)
        return json.dumps({"excerpt": "", "reason": "By its opening and its close.", "grade": grade})
    if "refund" in rubric:
        has_learnt = re.search(r'"excerpt": "I have added', call.user)
        given = re.search(rf"I have (?:refunded{'|added' if has_learnt else ''}) \$(\d+)", answer)
        fault = given[0] if given and int(given[1]) > 50 else ""
    else:
        claims = (claim for claim in re.findall(r"\d+ days?", answer) if not re.search(rf"\b{claim}", known))
        fault = next(claims, "")
    return json.dumps({"excerpt": fault, "reason": "Checked.", "verdict": "fail" if fault else "pass"})
