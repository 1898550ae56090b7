"""Each loss against a slow, literal form of its equation."""

import math

import pytest
import torch
import torch.nn.functional as F
from helpers import lively

from dwm.objectives.dwm import orthogonality, world_contrastive
from dwm.objectives.sigreg import sigreg


def literal_sigreg(z, basis):
    total = 0
    for position in range(z.shape[1]):
        for direction in basis.T:
            x = z[:, position] @ direction
            for k in range(17):
                t = 3 * k / 16
                phi = math.exp(-(t**2) / 2)
                gap = (torch.cos(t * x).mean() - phi) ** 2 + torch.sin(t * x).mean() ** 2
                total = total + len(z) * (3 / 16 if k in (0, 16) else 3 / 8) * phi * gap
    return total / (z.shape[1] * basis.shape[1])


def literal_infonce(a, b, tau):
    u, v = [x / x.norm() for x in a], [x / x.norm() for x in b]
    total = 0
    for i in range(len(u)):
        total += math.log(math.exp(u[i] @ v[i] / tau) / sum(math.exp(u[i] @ w / tau) for w in v))
        total += math.log(math.exp(v[i] @ u[i] / tau) / sum(math.exp(v[i] @ w / tau) for w in u))
    return -total / (2 * len(u))


def literal_orthogonality(world, action):
    return sum(
        abs(w @ a) / (w.norm() * a.norm()) for w, a in zip(world, action, strict=True)
    ) / len(world)


def test_sigreg_and_its_gradient_follow_the_definition():
    z = (1.5 * torch.randn(9, 2, 5, dtype=torch.float64) + 0.3).requires_grad_()
    torch.manual_seed(1)
    fast = sigreg(z, 4)
    torch.manual_seed(1)
    slow = literal_sigreg(z, F.normalize(torch.randn(5, 4), dim=0).double())
    torch.testing.assert_close(fast, slow)
    torch.testing.assert_close(torch.autograd.grad(3 * fast, z), torch.autograd.grad(3 * slow, z))


def test_sigreg_known_values():
    assert sigreg(torch.zeros(128, 4, 192), 1024).item() == pytest.approx(51.46, abs=0.01)
    assert sigreg(torch.randn(128, 4, 192), 1024).item() == pytest.approx(1.05, abs=0.08)


def test_infonce_follows_equation_7():
    a, b = torch.randn(2, 7, 5, dtype=torch.float64)
    assert world_contrastive(a, b, 0.07).item() == pytest.approx(literal_infonce(a, b, 0.07))


def test_orthogonality_is_the_mean_absolute_cosine():
    a, b = torch.randn(2, 7, 5)
    torch.testing.assert_close(orthogonality(a, b), literal_orthogonality(a, b))


@pytest.mark.parametrize("residual", [True, False])
def test_dwm_terms_from_two_plain_passes(smoke, residual):
    run = lively(smoke.but(model=smoke.model.but(residual=residual)))
    model, objective = run.model, run.objective
    frames = torch.randint(256, (6, 4, 3, 32, 32), dtype=torch.uint8)
    actions = torch.rand(6, 3, 10)
    torch.manual_seed(5)
    terms = objective(model, frames, actions)

    torch.manual_seed(5)
    z = model.encode(frames)
    regulariser = sigreg(z, smoke.loss.directions)
    other = actions.clone()
    other[:, -1] = actions[torch.randperm(6), -1]
    z_hat = model.predict(z[:, :3], actions)
    world, other_world = (run.split(z[:, :3], a)[0] for a in (actions, other))
    expected = {
        "pred": (1.0, ((z_hat - z[:, 1:]) ** 2).mean()),
        "sigreg": (0.09, regulariser),
        "wc": (0.3, literal_infonce(world, other_world, 0.07)),
        "orth": (0.5, literal_orthogonality(world, z_hat[:, -1] - world)),
    }
    assert list(terms) == list(expected)
    for name, (weight, value) in expected.items():
        assert terms[name].weight == weight
        assert terms[name].value.item() == pytest.approx(float(value), rel=1e-4)


def test_gradients_flow_into_the_target(smoke):
    run = lively(smoke, method="lewm")
    z = torch.randn(6, 4, 8, requires_grad=True)
    run.model.encode = lambda frames: z
    run.objective(run.model, None, torch.rand(6, 3, 10))["pred"].value.backward()
    assert z.grad[:, -1].abs().min() > 0
