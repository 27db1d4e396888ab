import dataclasses

import pytest

from hide_bringup.flags import parse
from hide_bringup.launch_options import BaseOptions, LaunchOptions
from hide_bringup.launch_words import flag_words, help_text
from hide_core.errors import HideError


def options_from(**arguments):
    defaults = LaunchOptions()
    words = [word for name, text in arguments.items() for word in flag_words(defaults, name, text)]
    return parse(defaults, "run", words)


@pytest.mark.parametrize("goal", ["-6,1.5", "[-6, 1.5]", "(-6 1.5)"])
def test_arguments_become_options_and_text_stays_text(goal):
    options = options_from(goal=goal, map="--a b.yaml", safety_mask="False", seed="")
    assert options == LaunchOptions(goal=(-6, 1.5), map="--a b.yaml", safety_mask=False)


def test_a_switch_must_be_true_or_false():
    with pytest.raises(HideError, match="viewer:=maybe"):
        options_from(viewer="maybe")


@pytest.mark.parametrize("defaults", [LaunchOptions(), BaseOptions()])
def test_every_argument_has_a_sentence_of_help(defaults):
    for field in dataclasses.fields(defaults):
        text = help_text(defaults, field.name)
        assert text.endswith(".") and not text.startswith(f"{field.name} Empty")
