"""Each loss against a slow, literal form of its equation."""

import ast
import math
import sys
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from helpers import lively

from dwm import DWMLoss, losses
from dwm.losses import orthogonality, world_contrastive
from dwm.model.fast import sigreg as fast_sigreg
from dwm.model.predictor import DIFFERENCE_GAIN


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
        total += torch.log((u[i] @ v[i] / tau).exp() / sum((u[i] @ w / tau).exp() for w in v))
        total += torch.log((v[i] @ u[i] / tau).exp() / sum((v[i] @ w / tau).exp() for w in u))
    return -total / (2 * len(u))


def literal_orthogonality(world, action):
    return sum(
        abs(w @ a) / (w.norm() * a.norm()) for w, a in zip(world, action, strict=True)
    ) / len(world)


both_forms = pytest.mark.parametrize("sigreg", [losses.sigreg, fast_sigreg.sigreg])


@both_forms
def test_sigreg_and_its_gradient_follow_the_definition(sigreg):
    z = (1.5 * torch.randn(9, 2, 5, dtype=torch.float64) + 0.3).requires_grad_()
    torch.manual_seed(1)
    fast = sigreg(z, 4)
    torch.manual_seed(1)
    slow = literal_sigreg(z, F.normalize(torch.randn(5, 4), dim=0).double())
    torch.testing.assert_close(fast, slow)
    torch.testing.assert_close(torch.autograd.grad(3 * fast, z), torch.autograd.grad(3 * slow, z))


@both_forms
def test_sigreg_known_values(sigreg):
    assert sigreg(torch.zeros(128, 4, 192), 1024).item() == pytest.approx(51.46, abs=0.01)
    assert sigreg(torch.randn(128, 4, 192), 1024).item() == pytest.approx(1.05, abs=0.08)


def test_infonce_follows_equation_7():
    a, b = torch.randn(2, 7, 5, dtype=torch.float64)
    torch.testing.assert_close(world_contrastive(a, b, 0.07), literal_infonce(a, b, 0.07))


def test_orthogonality_is_the_mean_absolute_cosine():
    a, b = torch.randn(2, 7, 5)
    torch.testing.assert_close(orthogonality(a, b), literal_orthogonality(a, b))


@pytest.mark.parametrize("positions", [[2], [0, 1, 2]])
@pytest.mark.parametrize("residual", [True, False])
def test_dwm_terms_and_their_gradients_from_plain_passes(smoke, residual, positions):
    """A stop-gradient anywhere would leave the values as they are, and change some gradient."""
    options = {"dwm": {"every_position": len(positions) > 1}}
    run = lively(smoke.but(model=smoke.model.but(residual=residual), objectives=options))
    model, objective = (m.requires_grad_() for m in (run.model, run.objective))
    frames = torch.randint(256, (6, 4, 3, 32, 32), dtype=torch.uint8)
    actions = torch.rand(6, 3, 10)
    torch.manual_seed(5)
    terms = objective(model, frames, actions)

    torch.manual_seed(5)
    z = model.encode(frames)
    regulariser = literal_sigreg(z, F.normalize(torch.randn(8, smoke.loss.directions), dim=0))

    def head(readout, chunks):
        change = readout.mlp(model.predictor(z[:, :3], model.z_score(chunks)))
        return z[:, :3] + change / DIFFERENCE_GAIN if residual else change

    z_hat = head(model.pred_head, actions)
    world, contrastive, orthogonal = head(objective.world_head, actions), 0, 0
    for t in positions:
        other = actions.clone()
        other[:, t] = actions[[5, 0, 1, 2, 3, 4], t]
        contrastive += literal_infonce(world[:, t], head(objective.world_head, other)[:, t], 0.07)
        orthogonal += literal_orthogonality(world[:, t], z_hat[:, t] - world[:, t])
    expected = {
        "pred": (1.0, ((z_hat - z[:, 1:]) ** 2).mean()),
        "sigreg": (0.09, regulariser),
        "wc": (0.3, contrastive / len(positions)),
        "orth": (0.5, orthogonal / len(positions)),
    }
    assert list(terms) == list(expected)
    weights = [*model.parameters(), *objective.parameters()]
    for name, (weight, value) in expected.items():
        assert terms[name].weight == weight
        assert terms[name].value.item() == pytest.approx(value.item(), rel=1e-4)
        fast, slow = (
            torch.autograd.grad(v, weights, retain_graph=True, materialize_grads=True)
            for v in (terms[name].value, value)
        )
        largest = max(gradient.norm() for gradient in slow)
        assert largest > 0
        for ours, literal in zip(fast, slow, strict=True):
            assert (ours - literal).norm() <= 1e-3 * literal.norm() + 1e-5 * largest, name


def test_a_second_view_is_the_last_position_under_another_windows_action(smoke):
    run, seen = lively(smoke), []
    terms = run.objective.terms
    run.objective.terms = lambda model, batch: seen.append(batch) or terms(model, batch)
    frames = torch.randint(256, (6, 4, 3, 32, 32), dtype=torch.uint8)
    run.objective(run.model, frames, torch.rand(6, 3, 10))
    batch, other = seen[0], seen[0].actions[:, -1].roll(1, 0)
    own = run.model.predictor(
        batch.z[:, :-1], torch.cat([batch.actions[:, :2], other[:, None]], 1)
    )[:, 2]
    torch.testing.assert_close(own, batch.r_other[:, 0])


def test_gradients_flow_into_the_target(smoke):
    run = lively(smoke, method="lewm")
    z = torch.randn(6, 4, 8, requires_grad=True)
    run.model.encode = lambda *seen: z
    run.objective(run.model, torch.zeros(()).byte(), torch.rand(6, 3, 10))["pred"].value.backward()
    assert z.grad[:, -1].abs().min() > 0


def test_the_losses_import_torch_alone():
    nodes = list(ast.walk(ast.parse(Path(losses.__file__).read_text())))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {module.partition(".")[0] for module in modules} - sys.stdlib_module_names == {"torch"}


@pytest.mark.parametrize("shape", [(7,), (7, 1), (7, 3)])
def test_dwm_loss_is_equation_6_on_tensors_and_owns_the_world_head(shape):
    loss = DWMLoss(width=4, latent=5).eval()
    r, r_other, z_hat = torch.randn(*shape, 4), torch.randn(*shape, 4), torch.randn(*shape, 5)
    world, other, z = (x.view(7, -1, 5) for x in (*map(loss.world_head, (r, r_other)), z_hat))
    each = [
        0.3 * literal_infonce(world[:, t], other[:, t], 0.07)
        + 0.5 * literal_orthogonality(world[:, t], z[:, t] - world[:, t])
        for t in range(z.shape[1])
    ]
    value = loss(r, r_other, z_hat)
    torch.testing.assert_close(value, torch.stack(each).mean())
    value.backward()
    assert all(weight.grad is not None for weight in loss.parameters())
    assert sum(weight.numel() for weight in DWMLoss(192, 192).parameters()) == 792_768
    with pytest.raises(ValueError, match="must share"):
        loss(r, r_other, z_hat[0])


@pytest.mark.parametrize("shape", [(16,), (5,), (5, 3)], ids=["B is its width", "B", "B and T"])
def test_a_users_head_with_batch_norm_is_given_rows(shape):
    head = torch.nn.Sequential(
        torch.nn.Linear(8, 16), torch.nn.BatchNorm1d(16), torch.nn.Linear(16, 6)
    )
    r, r_other, z_hat = 3 * torch.randn(*shape, 8), torch.randn(*shape, 8), torch.randn(*shape, 6)
    z_world = head(torch.cat([r, r_other]).view(-1, 8)).view(2, *shape, 6)[0]
    loss = DWMLoss(8, 6, lambda_wc=0, lambda_orth=1, world_head=head)(r, r_other, z_hat)
    torch.testing.assert_close(loss, F.cosine_similarity(z_world, z_hat - z_world, -1).abs().mean())


@pytest.mark.parametrize(
    "given",
    [{"temperature": 0}, {"lambda_wc": -1}, {"lambda_orth": -0.1}, {"lambda_wc": math.nan}],
)
def test_settings_that_make_no_loss_are_refused(given):
    with pytest.raises(ValueError, match="must be"):
        DWMLoss(8, 6, **given)


def test_a_batch_of_one_is_refused_in_training():
    with pytest.raises(ValueError, match="two or more"):
        DWMLoss(8, 6)(torch.ones(1, 8), torch.ones(1, 8), torch.ones(1, 6))
