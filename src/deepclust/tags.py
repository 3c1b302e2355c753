"""The stable name of each class that can be asked for by name, or that a saved model holds.

A saved model names tags, so a class may move: only its line here changes. A released tag never does.
A stage's tag is its slot and its name, which is also the path of its config file.
"""

import pkgutil
from typing import Any

TAGS = {
    "model/custom": "pipeline.DeepClustering",
    "model/n2d": "methods.N2D",
    "model/dec": "methods.DEC",
    "model/idec": "methods.IDEC",
    "model/dtc": "methods.DTC",
    "model/dcn": "methods.DCN",
    "model/vade": "methods.VaDE",
    "model/dec_da": "methods.DECDA",
    "model/scan": "methods.SCAN",
    "model/turtle": "methods.TURTLE",
    "model/auto": "methods.AutoCluster",
    "kind/log": "kinds.logs.kind.Log",
    "kind/text": "kinds.text.kind.Text",
    "kind/recording": "kinds.recordings.kind.Recording",
    "kind/series": "kinds.series.kind.Series",
    "kind/images": "kinds.images.kind.Images",
    "kind/embeddings": "kinds.embeddings.kind.Embeddings",
    "kind/table": "kinds.tables.kind.Table",  # Last, as it takes whatever the others do not claim.
    "prepare/default": "stages.prepare.Prepare",
    "trainer/default": "training.trainer.Trainer",
    "encoder/mlp": "stages.encoders.dense.MLP",
    "encoder/vae": "stages.encoders.dense.VAE",
    "encoder/plain_vae": "stages.encoders.dense.PlainVAE",
    "encoder/convolutional": "stages.encoders.convolutional.Convolutional",
    "encoder/warped": "stages.encoders.convolutional.Warped",
    "encoder/contrastive": "stages.encoders.contrastive.Contrastive",
    "encoder/temporal": "stages.encoders.temporal.Temporal",
    "encoder/dilated": "stages.encoders.dilated.Dilated",
    "encoder/orientations": "stages.encoders.features.Orientations",
    "encoder/kernels": "stages.encoders.features.Kernels",
    "encoder/backbone": "stages.encoders.backbone.Backbone",
    "encoder/informative": "stages.encoders.informative.Informative",
    "encoder/directions": "stages.encoders.directions.Directions",
    "encoder/sentence": "stages.encoders.sentence.Sentence",
    "finetune/dec": "stages.finetune.dec.FineTune",
    "finetune/idec": "stages.finetune.dec.IDECTuner",
    "finetune/dtc": "stages.finetune.dec.DTCTuner",
    "finetune/dcn": "stages.finetune.dcn.DCNTuner",
    "finetune/vade": "stages.finetune.vade.VaDETuner",
    "finetune/dec_da": "stages.finetune.dec.DECDATuner",
    "finetune/scan": "stages.finetune.scan.SCANTuner",
    "finetune/turtle": "stages.finetune.turtle.TURTLETuner",
    "manifold/umap": "stages.manifolds.umap.UMAP",
    "manifold/forces": "stages.manifolds.forces.Forces",
    "manifold/smooth": "stages.manifolds.smooth.Smooth",
    "manifold/tsne": "stages.manifolds.tsne.TSNE",
    "manifold/isomap": "stages.manifolds.isomap.Isomap",
    "manifold/pca": "stages.manifolds.pca.PCA",
    "clusterer/consensus": "stages.clusterers.consensus.Consensus",
    "clusterer/gmm": "stages.clusterers.gmm.GMM",
    "clusterer/kmeans": "stages.clusterers.kmeans.KMeans",
    "clusterer/agglomerative": "stages.clusterers.transductive.Agglomerative",
    "clusterer/spectral": "stages.clusterers.transductive.Spectral",
    "clusterer/leiden": "stages.clusterers.leiden.Leiden",
    "clusterer/hdbscan": "stages.clusterers.transductive.HDBSCAN",
    "clusterer/kshape": "stages.clusterers.kshape.KShape",
    "clusterer/centres": "stages.clusterers.base.Centres",
    "refine/self_training": "stages.refine.self_training.SelfTrain",
    "part/deferred": "stages.plan.Deferred",
    "part/clustering": "stages.clusterers.base.Clustering",
    "part/stages": "engine.forward.Stages",
    "part/level": "engine.levels.Level",
    "part/nearest_leaf": "stages.clusterers.fitting.NearestLeaf",
    "part/discriminant": "stages.clusterers.discriminant.Discriminant",
    "part/guidance": "engine.forward.Guidance",
    "part/student": "guidance.student.Student",
    "part/likeness": "guidance.likeness.Likeness",
    "part/projection": "guidance.pool.Projection",
    "part/knowledge": "guidance.knowledge.Knowledge",
    "part/numbering": "engine.numbering.Numbering",
    "part/usual": "describing.drift.DriftReference",
    "part/levels": "selection.series_levels.SeriesLevels",
    "part/reduction": "stages.encoders.features.Reduction",
    "part/vote": "stages.clusterers.fitting.NearestPrototype",
    "part/placement": "geometry.neighbours.NeighbourInterpolation",
    "part/outliers": "diagnostics.outliers.FarRowDetector",
    "part/novelty": "diagnostics.outliers.NoveltyDetector",
    "part/off_topic": "diagnostics.outliers.OffTopicDetector",
    "part/vitals": "diagnostics.outliers.SignalRangeCheck",
    "part/closeness": "diagnostics.confidence.SoftMembership",
    "part/steadiness": "diagnostics.confidence.ConfidenceCalibrator",
    "part/number_column": "kinds.tables.columns.NumberColumn",
    "part/clock_column": "kinds.tables.columns.ClockColumn",
    "part/numbers": "io.cells.numbers.NumberParser",
    "part/dates": "io.cells.dates.DateParser",
    "part/epochs": "io.cells.epochs.EpochParser",
    "part/clock": "io.cells.clocks.ClockParser",
    "part/durations": "io.cells.clocks.DurationParser",
    "part/ordinals": "io.cells.ordinals.OrdinalParser",
    "part/place_column": "kinds.tables.places.PlaceColumn",
    "part/table_with_text": "kinds.tables.texts.TableWithText",
    "part/text_block": "kinds.tables.texts.TextBlock",
    "part/log_summary": "kinds.logs.summary.Summary",
    "part/log_field": "kinds.logs.summary.Field",
    "part/derived": "kinds.logs.summary.Derived",
    "part/likeliest_state": "stages.clusterers.states.LikeliestState",
    "part/state_decoder": "selection.states.decoder.StateDecoder",
    "part/codebook": "selection.states.decoder.Codebook",
    "part/window_features": "selection.states.windows.WindowFeatures",
    "part/category_column": "kinds.tables.columns.CategoryColumn",
}
_BY_PATH = {f"deepclust.{path}": tag for tag, path in TAGS.items()}


def tagged(tag: str) -> Any:
    """Return the class that has this tag."""
    return pkgutil.resolve_name(f"deepclust.{TAGS[tag]}")


def names_in(slot: str) -> list[str]:
    """Return the names that a slot, such as "manifold", can be given."""
    return [tag.removeprefix(f"{slot}/") for tag in TAGS if tag.startswith(f"{slot}/")]


def dotted_name(definition: Any) -> str:
    """Return where a class or a function is defined."""
    return f"{definition.__module__}.{definition.__qualname__}"


def tag_of(cls: type) -> str | None:
    """Return a class's tag. A subclass has none."""
    return _BY_PATH.get(dotted_name(cls))
