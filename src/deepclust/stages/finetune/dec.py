"""KL fine-tuning: DEC, and IDEC, DEC-DA and DTC, which are DEC with other defaults."""

from typing import Literal

from torch import Tensor, nn

from deepclust.nn.centres import Initialisation, initial_centres
from deepclust.nn.distances import DISTANCES, Distance
from deepclust.nn.losses import DIVERGENCES, Divergence, sharpen, student
from deepclust.settings import NonNegative, Positive
from deepclust.stages.base import DECODER, NETWORK, SERIES_CODE, Need
from deepclust.stages.finetune.base import Tuner
from deepclust.stages.finetune.starts import layout_centres
from deepclust.training.finetuning import Batch, State, in_parts


class FineTune(Tuner):
    """DEC (Xie et al. 2016) on a short schedule: pull the soft assignments Q towards the sharper P.

    P is computed over the whole set at each refresh, and held fixed in between.

    Parameters
    ----------
    distance
        "eucl", or for a temporal code "cid", "cor" or "acf".
    squared
        Whether Student's kernel takes the squared distance (DEC) or the distance itself (DTC).
    spread
        Distances are scaled so that rows start this far from their centres, in the root mean square. The
        kernel has a fixed width, and a short pretraining leaves the codes' scale to chance. None leaves them
        as they are.
    init
        Where the centres start: the means of "kmeans" or of complete "linkage" under `distance`, or the
        "barycentres" of linkage's clusters under `distance`. "layout" takes the means of the clusters that
        k-means finds on a `Forces` layout of the codes, which follow bent classes.
    alpha
        The degrees of freedom of Student's kernel.
    divergence
        Between P and Q: "kl" or "js".
    divergence_weight, reconstruction_weight
        What the two terms of the loss count for.
    """

    distance: Distance = "eucl"
    squared: bool = True
    alpha: Positive = 1.0
    spread: Positive | None = 3.0
    init: Initialisation | Literal["layout"] = "kmeans"
    divergence: Divergence = "kl"
    divergence_weight: Positive = 1.0
    reconstruction_weight: NonNegative = 0.0

    def needs(self) -> tuple[Need, ...]:
        needs = [NETWORK]
        if self.distance in ("cid", "acf"):
            needs.append(SERIES_CODE)
        if self.reconstruction_weight:
            needs.append(DECODER)
        return tuple(needs)

    def start(self, codes: Tensor, n_clusters: int, seed: int) -> dict[str, Tensor]:
        if self.init == "layout":
            centres = layout_centres(codes, n_clusters, seed)
        else:
            centres = initial_centres(codes, n_clusters, init=self.init, distance=self.distance, seed=seed)
        scale = 1.0
        if self.spread:
            distances = in_parts(lambda part: DISTANCES[self.distance](part, centres), codes)
            root_mean_square = float((distances.amin(dim=1).numpy() ** 2).mean() ** 0.5)
            # Rows that all sit on their centres must not blow the scale up.
            scale = self.spread / max(root_mean_square, float(codes.numpy().std()) / 10, 1e-6)
        return {"centres": nn.Parameter(centres), "scale": centres.new_tensor(scale)}

    def logits(self, state: State, codes: Tensor) -> Tensor:
        distances = state.scale * DISTANCES[self.distance](codes, state.centres)
        return student(distances.square() if self.squared else distances, self.alpha)

    def refresh(self, state: State, codes: Tensor) -> Tensor:
        return sharpen(in_parts(lambda part: self.logits(state, part), codes).softmax(dim=1))

    def loss(self, state: State, batch: Batch) -> dict[str, Tensor]:
        divergence = DIVERGENCES[self.divergence](
            batch.target, self.logits(state, batch.codes).softmax(dim=1)
        )
        if not self.reconstruction_weight:
            return {"loss": self.divergence_weight * divergence}
        error = batch.reconstruction_error()
        loss = self.divergence_weight * divergence + self.reconstruction_weight * error
        return {"loss": loss, "divergence": divergence, "reconstruction": error}


class IDECTuner(FineTune):
    """IDEC (Guo et al. 2017): DEC that keeps reconstructing."""

    reconstruction_weight = 1.0


class DECDATuner(FineTune):
    """DEC-DA (Guo et al. 2018). P comes from the clean images, and Q from the encoder's warped ones."""

    init = "layout"
    optimiser = "adam"
    learning_rate = 1e-3
    decay = "one_cycle"
    batch_size = 128
    max_steps = 2_000
    refresh_interval = 140


class DTCTuner(FineTune):
    """DTC (Madiraju et al. 2018): reconstruction and KL, under a distance between series."""

    distance = "cid"
    squared = False
    spread = None
    init = "barycentres"
    reconstruction_weight = 1.0
    optimiser = "adam"
    learning_rate = 1e-3
    batch_size = 32
    max_steps = 100
    refresh_interval = 25
