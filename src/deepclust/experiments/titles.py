"""What a paper would call a method, a data set or a score."""

from pathlib import PurePath
from typing import Any

OWN_START = "finetune.init=layout"
"""The start of the centres that is ours, and not the papers'. A row's name always shows it."""
OWN_START_MARK = "†"
_MODELS = {
    "auto": "AutoCluster",
    "kmeans": "k-means",
    "gmm": "GMM",
    "kshape": "k-Shape",
    "n2d": "N2D",
    "dec": "DEC",
    "idec": "IDEC",
    "dtc": "DTC",
    "dcn": "DCN",
    "vade": "VaDE",
    "dec_da": "DEC-DA",
    "scan": "SCAN",
    "turtle": "TURTLE",
}
_CHOICES = {
    "model": _MODELS,
    "encoder": {
        "none": "raw input",
        "mlp": "autoencoder",
        "vae": "VAE",
        "plain_vae": "plain VAE",
        "convolutional": "convolutional autoencoder",
        "warped": "augmented autoencoder",
        "contrastive": "contrastive encoder",
        "temporal": "temporal autoencoder",
        "dilated": "dilated encoder",
        "orientations": "gradient histograms",
        "kernels": "random kernels",
        "backbone": "pretrained backbone",
        "sentence": "sentence model",
    },
    "finetune": _MODELS | {"none": "no fine-tuning"},
    "manifold": {
        "none": "no manifold",
        "umap": "UMAP",
        "tsne": "t-SNE",
        "isomap": "Isomap",
        "pca": "PCA",
        "forces": "Forces",
        "smooth": "graph smoothing",
    },
    "clusterer": _MODELS | {"hdbscan": "HDBSCAN", "leiden": "Leiden", "centres": "learned centres"},
    "refine": {"none": "no refiner", "self_training": "self-training", "auto": "default refiner"},
}
"""By group, in the order of the stages."""
_SETTINGS = {
    "finetune.distance": {"eucl": "Euclidean", "cid": "CID", "cor": "correlation", "acf": "autocorrelation"},
    "finetune.init": {"kmeans": "k-means start", "mixture": "mixture start", "linkage": "linkage start"},
    "data.split": {"all": "all rows", "test": "test part"},
}
DATA_TITLES = {
    "digits": "Digits",
    "mnist": "MNIST",
    "mnist_test": "MNIST-test",
    "usps": "USPS",
    "fashion_mnist": "Fashion-MNIST",
    "pendigits": "Pendigits",
    "har": "HAR",
    "cifar10": "CIFAR-10",
    "stl10": "STL-10",
}
METRIC_TITLES = {
    "acc": "Clustering accuracy (ACC)",
    "nmi": "Normalised mutual information (NMI)",
    "ami": "Adjusted mutual information (AMI)",
    "ari": "Adjusted Rand index (ARI)",
    "auc": "Area under the ROC curve (AUC)",
    "silhouette_input": "Silhouette in the input",
    "seconds": "Time to fit, in seconds",
}


def setting_title(varied: dict[str, Any]) -> str:
    """Return a row's name, such as "Autoencoder + UMAP" or "DTC (CID)", from what was varied."""
    stages = {group: str(varied[group]) for group in _CHOICES if group in varied}
    used = {group: name for group, name in stages.items() if name != "none" or group == "encoder"}
    title = " + ".join(_choice_title(group, name) for group, name in (used or stages).items())
    others = {key: value for key, value in varied.items() if key not in stages}
    has_own_start = others.get("finetune.init") == "layout"
    if has_own_start:
        del others["finetune.init"]
    details = ", ".join(
        _SETTINGS.get(key, {}).get(str(value), f"{key} = {value}") for key, value in others.items()
    )
    title = title if title.startswith(("k-", "t-")) else title[:1].upper() + title[1:]
    if title and details:
        details = f" ({details})"
    return (title + details or "layout start") + (OWN_START_MARK if has_own_start else "")


def _choice_title(group: str, name: str) -> str:
    if name.endswith("_paper"):
        return f"{_choice_title(group, name.removesuffix('_paper'))}, published settings"
    return _CHOICES[group].get(name, name)


def data_title(name: str) -> str:
    """Return a benchmark's usual name, or a file's name without its folder."""
    return DATA_TITLES.get(name, PurePath(name).name or name)
