"""Answers the questions that a file raises, as a user would."""

import shlex
from itertools import pairwise

import judges


def commands_in(outcome):
    """The words of each command that is offered, without `judges`."""
    lines = (outcome.out + outcome.err).splitlines()
    return [shlex.split(line)[1:] for before, line in pairwise(lines) if _is_offer(before, line)]


def _is_offer(before, line):
    return line.startswith("  judges ") and before.endswith(":") and "afresh" not in before


def asked_commands(cli, path, *options):
    """Those that `show` offers in place of a score."""
    outcome = cli("show", path, *options)
    assert outcome.status == 2 or "no score yet" in outcome.text, outcome.text
    return commands_in(outcome)


def run_of(command):
    _, path, *options = command
    mapping = dict(value.split("=") for flag, value in zip(options[::2], options[1::2], strict=True) if flag == "--map")
    return judges.load_run(path, mapping=mapping)
