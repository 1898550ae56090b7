"""DWM's training step from stable-worldmodel's modules, as its user would write it."""

import torch
import torch.nn.functional as F
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn

from benchmarks.peer import MLP, Embedder, Predictor, SIGReg
from dwm.core.settings import Encoder
from dwm.losses import orthogonality, world_contrastive
from dwm.model.moments import Moments
from dwm.training.recipe import Recipe


def plain_convolutions(e: Encoder, hidden: int) -> nn.Module:
    return nn.Sequential(
        *(nn.Conv2d(3, e.width, e.patch, e.patch), nn.ReLU(True)),
        *(nn.Conv2d(e.width, e.width, 3, 2, 1), nn.ReLU(True), nn.Flatten()),
        MLP(e.width * (e.image_size // e.patch // 2) ** 2, hidden, e.latent, nn.BatchNorm1d),
    )


def plain_vit(e: Encoder, hidden: int) -> nn.Module:
    sizes = {"embed_dim": e.width, "depth": e.depth, "num_heads": e.heads}
    return nn.Sequential(
        VisionTransformer(img_size=e.image_size, patch_size=e.patch, num_classes=0, **sizes),
        MLP(e.width, hidden, e.latent, nn.BatchNorm1d),
    )


class PlainMoments(Moments):
    def __init__(self, e: Encoder) -> None:
        super().__init__(e.image_size, e.width)
        self.projector = nn.Sequential(
            nn.BatchNorm1d(self.outputs), nn.Linear(self.outputs, e.latent)
        )

    def sums(self, frames: Tensor) -> Tensor:
        return F.linear((self.features.weight @ frames.flatten(2)).relu_(), self.basis)

    def forward(self, frames: Tensor) -> Tensor:
        return self.projector(super().forward(frames))


class PeerLearner(nn.Module):
    """It has our layers' sizes. The library has no small encoder, so that is torch's or timm's."""

    def __init__(self, recipe: Recipe, chunk: int) -> None:
        super().__init__()
        e, m, self.options = recipe.encoder, recipe.model, recipe.objective.options
        if e.kind == "moments":
            self.encoder: nn.Module = PlainMoments(e)
        else:
            self.encoder = (plain_vit if e.kind == "vit" else plain_convolutions)(e, m.head_hidden)
        sizes = {"depth": m.depth, "heads": m.heads, "dim_head": m.head_dim, "mlp_dim": m.mlp}
        self.entry = nn.Identity() if e.latent == m.width else nn.Linear(e.latent, m.width)
        self.action = Embedder(chunk, chunk, m.width)
        self.predictor = Predictor(
            num_frames=m.history, input_dim=m.width, hidden_dim=m.width, dropout=m.dropout, **sizes
        )
        self.pred_head, self.world_head = (
            MLP(m.width, m.head_hidden, e.latent, nn.BatchNorm1d) for _ in range(2)
        )
        self.sigreg = SIGReg(num_proj=self.options["directions"])
        self.optimiser = torch.optim.AdamW(self.parameters(), 1e-4, fused=True)

    def step(self, frames: Tensor, actions: Tensor) -> None:
        options = self.options
        z = self.encoder(frames.flatten(0, 1) / 255).unflatten(0, frames.shape[:2])
        other = torch.cat([actions[:, :-1], actions[:, -1:].roll(1, 0)], 1)
        tokens = self.entry(z[:, :-1])
        r, r_other = (self.predictor(tokens, self.action(chunks)) for chunks in (actions, other))
        z_hat = self.pred_head(r.flatten(0, 1)).unflatten(0, r.shape[:2])
        z_world, z_other = self.world_head(torch.cat([r[:, -1], r_other[:, -1]])).chunk(2)
        loss = (
            F.mse_loss(z_hat, z[:, 1:])
            + options["lambda_sig"] * self.sigreg(z.transpose(0, 1))
            + options["lambda_wc"] * world_contrastive(z_world, z_other, options["temperature"])
            + options["lambda_orth"] * orthogonality(z_world, z_hat[:, -1] - z_world)
        )
        self.optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        self.optimiser.step()
