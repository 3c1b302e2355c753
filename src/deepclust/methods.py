"""The named methods. Each is `DeepClustering` with other defaults, and takes all of its parameters."""

from typing import Self

from deepclust.errors import InputError
from deepclust.pipeline import DeepClustering
from deepclust.tags import tag_of


class _Reconstructing(DeepClustering):
    """A method that DEC's own fine-tuner would silently turn into DEC."""

    def check(self) -> Self:
        if tag_of(type(self.finetune)) == "finetune/dec" and not self.finetune.reconstruction_weight:
            raise InputError(
                f"{type(self).__name__} reconstructs while it fine-tunes, and this FineTune does not. "
                "Give it a reconstruction_weight, or use IDECTuner or DTCTuner."
            )
        return super().check()


class N2D(DeepClustering):
    """An autoencoder, UMAP of its codes, and a Gaussian mixture.

    References
    ----------
    McConville, Santos-Rodriguez, Piechocki and Craddock (2020). N2D: (Not Too) Deep Clustering via
    Clustering the Local Manifold of an Autoencoded Embedding. arXiv:1908.05968.
    """

    manifold = "umap"
    clusterer = "gmm"


class DEC(DeepClustering):
    """An autoencoder whose encoder is then fine-tuned, with the centres, to minimise KL(P ‖ Q).

    References
    ----------
    Xie, Girshick and Farhadi (2016). Unsupervised Deep Embedding for Clustering Analysis.
    """

    finetune = "dec"


class IDEC(_Reconstructing):
    """DEC that keeps reconstructing while it fine-tunes.

    References
    ----------
    Guo, Gao, Liu and Yin (2017). Improved Deep Embedded Clustering with Local Structure Preservation.
    """

    finetune = "idec"


class DTC(_Reconstructing):
    """A temporal autoencoder, fine-tuned on MSE + KL under a distance between series.

    A 2-D array is read as one series a row.

    References
    ----------
    Madiraju, Sadat, Fisher and Karimabadi (2018). Deep Temporal Clustering. arXiv:1802.01059.
    """

    kind = "series"
    encoder = "temporal"
    finetune = "dtc"


class DCN(DeepClustering):
    """An autoencoder that keeps reconstructing while its codes are drawn to k-means' centres.

    References
    ----------
    Yang, Fu, Sidiropoulos and Hong (2017). Towards K-means-friendly Spaces. arXiv:1610.04794.
    """

    finetune = "dcn"


class VaDE(DeepClustering):
    """A variational autoencoder whose prior is a mixture of Gaussians, one for each cluster.

    References
    ----------
    Jiang, Zheng, Tan, Tang and Zhou (2017). Variational Deep Embedding. arXiv:1611.05148.
    """

    encoder = "plain_vae"
    finetune = "vade"


class DECDA(DeepClustering):
    """DEC on a convolutional autoencoder, with images that are turned and moved in both phases.

    References
    ----------
    Guo, Zhu, Liu and Yin (2018). Deep Embedded Clustering with Data Augmentation. ACML.
    """

    encoder = "warped"
    finetune = "dec_da"


class SCAN(DeepClustering):
    """Linear heads on frozen features, which learn to give a row and its neighbours the same cluster.

    The features are `AutoCluster`'s for the kind of data, such as a pretrained backbone's for photos.

    References
    ----------
    Van Gansbeke, Vandenhende, Georgoulis, Proesmans and Van Gool (2020). SCAN: Learning to Classify Images
    without Labels. arXiv:2005.12320.
    """

    encoder = "auto"
    finetune = "scan"


class TURTLE(DeepClustering):
    """The labels that a linear classifier on frozen features learns most easily.

    The features are as in `SCAN`.

    References
    ----------
    Gadetsky, Jiang and Brbić (2024). Let Go of Your Labels with Unsupervised Transfer. arXiv:2406.07236.
    """

    encoder = "auto"
    finetune = "turtle"


class AutoCluster(DeepClustering):
    """The recommended model: every stage comes from the recipe for the kind of data, at fit time."""

    encoder = "auto"
    manifold = "auto"
    clusterer = "auto"
    refine = "auto"
    max_levels = 4
    sample_size = "auto"
