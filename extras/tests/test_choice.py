"""The adaptation that chooses for itself."""

from shipped import model_file

from dwm import make_task
from dwm.training.checkpoint import Checkpoint
from dwm_extras.adaptation.experience import simulated, transitions
from dwm_extras.adaptation.methods import choose
from dwm_extras.compact.refit import Transitions

SHIPPED = model_file("tworoom_w", "compact")


def experience(run, idle, **options):
    return transitions(run.model, simulated(make_task("tworoom_w", **options), 16, idle, 5, 32))


def test_an_unchanged_world_leaves_the_model_as_it_is():
    run = Checkpoint.load(SHIPPED)
    choice = choose(run, experience(run, False), 40)
    assert choice.run is run and list(choice.errors) == ["tune", "push"]
    assert str(choice).startswith("Left the model as it is. Held-out error")


def test_idle_clips_of_a_new_drift_give_a_push_and_never_a_tuning():
    run = Checkpoint.load(SHIPPED)
    data = experience(run, True, drift=(1.5, 3.5))
    choice = choose(run, data, 200)
    assert (choice.method, list(choice.errors)) == ("push", ["push"])
    assert choice.run.recipe.adapted == ["push"] and str(choice).startswith("Chose `push`")
    assert data.distance(choice.run.model) < 0.6 * data.distance(run.model)
    assert "too few windows" in str(choose(run, Transitions(data.z[:3], data.actions[:3])))
