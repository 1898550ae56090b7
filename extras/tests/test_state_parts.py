"""In someone else's environment, the easy numbers of the state cannot hide the hard ones."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import dwm

from dwm.core.settings import Component, Protocol
from dwm.planning.cases import Case, judge
from dwm.planning.trials import Evaluation, Trial
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.parts import part_table

ID = "toy_environments:Crate-v0"
TASK = External(environment=ID)


def test_each_number_must_come_within_about_half_of_its_own_usual_move():
    hand, crate, lamp = TASK.parts(TASK.reach(10, 25, 5) / 2)
    assert [part.name for part in (hand, crate, lamp)] == ["hand[0]", "things[0]", "things[1]"]
    assert hand.tolerance == pytest.approx(0.22, rel=0.4)  # five pushes of up to 0.5
    assert crate.tolerance == pytest.approx(hand.tolerance / 100, rel=0.4)
    assert lamp.tolerance == pytest.approx(hand.tolerance, rel=0.05)


@pytest.mark.parametrize(("metric", "whole"), [("scaled", "25.0"), ("euclidean", "100.0")])
def test_a_crate_that_is_left_behind_shows_and_fails_the_default_metric(metric, whole):
    task, lead_in, cases, rows = TASK.but(metric=metric), np.zeros((10, 2)), [], []
    sizes = {"cases": 8, "planner_seeds": 1, "simulator_cases": 1, "offset": 25, "budget": 25}
    protocol = Protocol(**sizes, tolerance=task.reach(10, 25, 5) / 2, judged="deadline")
    hand_alone = np.tile([0.5, 0], (25, 1))
    for number in range(8):
        origin, wanted = np.array([number]), np.tile([0.5, 1 if number < 6 else 0], (25, 1))
        cases.append(Case(origin, lead_in, task.replay(origin, wanted)[-1], number))
        solved, _ = judge(task, protocol, task.replay(origin, hand_alone), cases[-1].goal)
        rows.append({"method": "mine", "train_seed": 0, "case": number, "success": solved})
    component = Component(name="crate", options={"environment": ID, "metric": metric})
    test = Evaluation(Trial(experiment="main", name="strict", protocol=protocol), component, cases)

    table = part_table(test, pd.DataFrame(rows), [hand_alone] * 8)
    assert table.cases.to_dict() == {"whole goal": 8, "hand[0]": 8, "things[0]": 6}
    assert [text.split()[0] for text in table.mine] == [whole, "100.0", "0.0"]


def test_the_commands_print_each_part_with_its_tolerance_and_interval(tmp_path):
    common = (ID, "--scale=smoke", "-Stasks.crate_v0.strict.cases=8")
    said = [dwm(tmp_path, name, *common) for name in ("collect", "train", "controls", "plan")]
    for text in said[2:]:
        strict = text.partition("crate_v0, strict protocol")[2]
        assert re.search(r"whole goal +0\.0\d+ +8 +\d+\.\d \[\d+, \d+\]", strict)
        assert re.search(r"things\[0\] +0\.00\d+ +\d +\d+\.\d \[\d+, \d+\]", strict)
    assert "Held-out episode 0" in dwm(tmp_path, "rollout", ID)
