"""A program that follows a release's manual keeps working: the names, flags and JSON keys that it shows stay."""

import json
from pathlib import Path

import pytest

from tests.released import surface

RELEASES = sorted(Path(__file__).parent.glob("*/surface.json"))


@pytest.fixture(params=RELEASES, ids=lambda file: file.parent.name)
def released(request):
    return json.loads(request.param.read_text(encoding="utf-8"))


def accepts_every_call(now, then):
    def parts(signature):
        words = [word for word in signature.split() if not word.startswith("**")]
        in_order = [word.rstrip("=") for word in words if not word.startswith("*")]
        return in_order, {word.strip("*=") for word in words}, {word.lstrip("*") for word in words if word[-1] != "="}

    (order, every, needed), (old_order, old_every, old_needed) = parts(now), parts(then)
    return order[: len(old_order)] == old_order and every >= old_every and needed <= old_needed


@pytest.mark.parametrize(
    ("now", "accepted"),
    [("a b= c= *d= *e=", True), ("b= a *d=", False), ("a b *d=", False), ("a b=", False), ("a b= *d= *e", False)],
)
def test_only_added_optional_parameters_are_compatible(now, accepted):
    assert accepts_every_call(now, "a b= *d=") == accepted


def test_every_exported_name_keeps_its_parameters(released):
    now = surface.names()
    assert sorted(released["names"].keys() - now.keys()) == []
    changed = [name for name, then in released["names"].items() if then and not accepts_every_call(now[name], then)]
    assert changed == []


def test_every_flag_is_kept(released):
    now = surface.flags()
    assert [
        (name, flag) for name, own in released["flags"].items() for flag in own.split() if flag not in now[name]
    ] == []


def test_every_json_key_is_kept(released):
    now = {name: set(own.split()) for name, own in surface.json_keys().items()}
    assert [(name, key) for name, own in released["keys"].items() for key in own.split() if key not in now[name]] == []
