"""From each released format to the next. Nothing else knows an old layout.

A migration rewrites the saved tree (see `encoding.py`), before any object is built.
"""

import io
import json
import math
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]

_CLASSES_IN_1 = {
    "pipeline": {"DeepClustering": "model/custom"},
    "methods": {
        "N2D": "model/n2d",
        "DEC": "model/dec",
        "IDEC": "model/idec",
        "DTC": "model/dtc",
        "AutoCluster": "model/auto",
    },
    "training.trainer": {"Trainer": "trainer/default"},
    "stages.prepare": {"Prepare": "prepare/default"},
    "stages.prepare.tables": {"TablePreparer": "kind/table"},
    "stages.prepare.series": {"SeriesPreparer": "kind/series"},
    "stages.prepare.images": {"ImagePreparer": "kind/images"},
    "stages.prepare.columns": {
        "NumberColumn": "part/number_column",
        "CategoryColumn": "part/category_column",
    },
    "stages.encoders.autoencoders": {
        "MLP": "encoder/mlp",
        "VAE": "encoder/vae",
        "Temporal": "encoder/temporal",
    },
    "stages.encoders.features": {
        "Orientations": "encoder/orientations",
        "Kernels": "encoder/kernels",
        "Backbone": "encoder/backbone",
        "Reduction": "part/reduction",
    },
    "stages.finetune": {"FineTune": "finetune/dec"},
    "stages.manifolds": {name: f"manifold/{name.lower()}" for name in ("UMAP", "TSNE", "Isomap", "PCA")},
    "stages.clusterers": {"Labeller": "part/labeller"}
    | {
        name: f"clusterer/{name.lower()}"
        for name in ("GMM", "KMeans", "Agglomerative", "Spectral", "HDBSCAN", "KShape", "Centres")
    },
    "stages.refine": {"SelfTrain": "refine/self_training"},
    "stages.fitted": {"Stages": "part/stages"},
    "stages.neighbours": {"Placement": "part/placement"},
    "stages.trust": {"Outliers": "part/outliers", "Novelty": "part/novelty", "Closeness": "part/closeness"},
}
"""Format 1 named classes by their modules. These are their tags."""
_TAGS = {
    f"deepclust.{module}.{name}": tag for module, tags in _CLASSES_IN_1.items() for name, tag in tags.items()
}


def read_format_1(path: Path) -> tuple[Any, Arrays]:
    """Return a skops archive as a tree and arrays, with tags in the place of format 1's classes."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    schema = json.loads(files.pop("schema.json"))
    arrays: Arrays = {}

    def node(old: dict[str, Any]) -> Any:
        name = f"{old['__module__']}.{old['__class__']}"
        content = old.get("content")
        match old["__loader__"], name, content:
            case "JsonNode", _, str():
                return json.loads(content, object_hook=_dict)
            case "ListNode" | "TupleNode" | "SetNode", str(), list() if name.startswith("builtins."):
                items = [node(each) for each in content]
                return items if name == "builtins.list" else {old["__class__"]: items}
            case "DictNode", "builtins.dict", dict() if _key_types(old) <= {"str"}:
                return _dict({key: node(each) for key, each in content.items()})
            case "NdArrayNode", _, None if old["__module__"] == "numpy":
                arrays[old["file"]] = np.load(io.BytesIO(files[old["file"]]), allow_pickle=False)
                return {"array" if name == "numpy.ndarray" else "scalar": old["file"]}
            case "ObjectNode", _, {"__loader__": "DictNode", "content": fields} if not name.startswith(
                "scipy."
            ):
                state = {key: node(each) for key, each in fields.items()}
                return (
                    {"tag": _TAGS[name], "state": state} if name in _TAGS else {"class": name, "state": state}
                )
        key = f"skops{len(arrays)}"  # Anything rarer stays as skops wrote it.
        arrays[key] = _skops_archive({"protocol": schema["protocol"]} | old, files)
        return {"skops": key}

    return node(schema), arrays


def _skops_archive(schema: dict[str, Any], files: dict[str, bytes]) -> np.ndarray:
    """Return the bytes of an archive that holds one value, and the files that it names."""
    text = json.dumps(schema)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("schema.json", text)
        for name in (name for name in files if name in text):
            archive.writestr(name, files[name])
    return np.frombuffer(buffer.getvalue(), np.uint8)


def _key_types(old: dict[str, Any]) -> set[str]:
    return {each["__class__"] for each in old["key_types"]["content"]}


def _dict(items: dict[str, Any]) -> dict[str, Any]:
    return {"dict": [list(item) for item in items.items()]}


def _to_format_2(tree: Any, arrays: Arrays) -> Any:
    """Format 1's stored rows become prototypes of one row each."""
    model = tree["state"]
    kind, stages = model["preparer_"]["state"], model["stages_"]["state"]
    settings = {
        key: kind.pop(key) for key in ("scale", "gain", "roles", "normalise", "max_length") if key in kind
    }
    kind["prepare_"] = {"tag": "prepare/default", "state": settings}
    model |= {"mean_series_": model.get("mean_series_"), "structure_": None}

    detectors = [each for each in (stages.pop("outliers"), *_listed(stages.pop("novelties"))) if each]
    for position, detector in enumerate(each["state"] for each in detectors):
        as_wide = arrays[detector["rows_"]["array"]].shape[1] == math.prod(kind["shape_"]["tuple"])
        # With two novelties, the first and the test of far rows looked at the codes.
        detector |= {"on_input": position == 2 if len(detectors) == 3 else as_wide, "size_": 1}
    stages |= {"detectors": detectors, "n_clusters": model["n_clusters_"]}
    if stages["closeness"]:
        stages["closeness"]["state"]["rank_"] = 5
    if stages["finetune"]:
        tuner = stages["finetune"]["state"]
        arrays["scale"] = np.array(tuner.pop("scale_"), np.float32)
        shared = {"scale": {"array": "scale"}}
        tuner["state_"] = _dict({"centres": tuner.pop("centres_")} | shared)
        tuner["initial_"] = _dict({"centres": tuner.pop("initial_centres_")} | shared)
    if stages["clusterer"]:
        stages["clusterer"] = _clusterer_2(stages["clusterer"]["state"]["model_"])
    return tree


def _listed(node: Any) -> list[Any]:
    return node if isinstance(node, list) else node["tuple"]


def _clusterer_2(old: dict[str, Any]) -> dict[str, Any]:
    """Return a fitted clusterer with plain arrays in the place of scikit-learn's objects."""
    state = old.get("state", {})
    name = old.get("tag") or old.get("class", "")
    if name == "part/placement":
        return {"tag": "part/vote", "state": {"placement_": old}}
    if name.startswith("sklearn.") and name.endswith((".KMeans", ".MiniBatchKMeans", ".MeanShift")):
        return {"tag": "clusterer/kmeans", "state": {"centres_": state["cluster_centers_"]}}
    if name.startswith("sklearn.") and name.endswith(".GaussianMixture"):
        state = {"mixture_": old}
        old = {"tag": "clusterer/gmm", "state": state}
    if isinstance(fitted := state.get("mixture_"), dict) and "Gaussian" in fitted.get("class", ""):
        mixture = fitted["state"]
        state |= {"covariance_": mixture["covariance_type"], "roots_": mixture["precisions_cholesky_"]}
        state |= {"weights_": mixture["weights_"], "means_": mixture["means_"]}
        if "tag" in old:  # A user's own clusterer may still call it.
            del state["mixture_"]
    return old


def _to_format_3(tree: Any, arrays: Arrays) -> Any:
    """Columns get a spelling that leaves open what was not learned, and photos stay squashed."""
    model = tree["state"] if isinstance(tree, dict) and "state" in tree else {}
    if "preparer_" in model:
        model["keywords_"] = []
        model["shape_"] = model["preparer_"]["state"].get("shape_", {"tuple": [model["n_features_in_"]]})
    for tag, state in _tagged(tree):
        if tag == "part/number_column" and state["role"] == "date":
            spelling = {"order": None, "middle": 1970 + round(state["median_"] / 365.25), "yearless": False}
            state["spelling_"] = {"tag": "part/dates", "state": spelling}
        elif tag == "part/number_column":
            spelling = {"decimal": None, "beside": None, "unit": None, "dash": False, "flag": False}
            state["spelling_"] = {"tag": "part/numbers", "state": spelling}
        elif tag in ("kind/images", "encoder/backbone"):
            state["crop_" if tag == "kind/images" else "crop"] = False
    return tree


def _to_format_4(tree: Any, arrays: Arrays) -> Any:
    """Clusters keep the numbers that the stages gave them. What was usual in training is not known."""
    for tag, state in _tagged(tree):
        if tag == "part/stages":
            count = state["n_clusters"]
            arrays["numbers"] = np.arange(count)
            numbering = {"numbers": {"array": "numbers"}, "count": count}
            state["numbering"] = {"tag": "part/numbering", "state": numbering}
        elif tag == "kind/series":
            state["normalise_"] = state["prepare_"]["state"]["normalise"]
    if isinstance(tree, dict) and "preparer_" in (model := tree.get("state", {})):
        del model["n_clusters_"]
        model |= {"given_names_": _dict({}), "usual_": None, "n_groups_": None, "changes_": None}
    return tree


_RENAMED_IN_5 = {
    "kind/images": {"crop_": "crop"},
    "part/number_column": {"spelling_": "parser_"},
    "part/numbers": {"beside": "file_decimal", "dash": "dash_is_zero", "flag": "is_flag"},
    "part/stages": {"closeness": "membership", "steadiness": "calibrator"},
    "part/steadiness": {"lasting_": "stability_"},
    "part/vote": {"placement_": "votes_"},
}
_DEFAULTS_IN_5: dict[str, dict[str, Any]] = {
    "kind/text": {"prefix_": None, "bfloat16_": False},
    "kind/embeddings": {"text_columns_": []},
    "kind/images": {"contrasting_ground": False},
    "kind/table": {"noise_columns_": [], "blanks_": _dict({})},
    "encoder/backbone": {"crop_mode_": "center", "bfloat16_": False},
    "refine/self_training": {"floor_": 0.0},
    "part/placement": {"clusters_": None},
    "part/closeness": {"rank": 3, "keeps_all": False, "softening_": 0.0},
}
"""What a fitted object gets for each attribute that it lacks, so that it behaves as it did."""


def _to_format_5(tree: Any, arrays: Arrays) -> Any:
    """Attributes get their new names, and flags become named values. Input is read as it was in training."""
    for tag, state in _tagged(tree):
        is_fitted = any(name.endswith("_") for name in state)
        _rename(state, _RENAMED_IN_5.get(tag, {}))
        if is_fitted:
            state |= _DEFAULTS_IN_5.get(tag, {}) | state
        if tag == "part/stages":
            state["metric"] = "cosine" if state.pop("by_angle", False) else "euclidean"
        elif tag == "encoder/informative" and is_fitted:
            state["scales_"] = _array(arrays, np.ones(len(arrays[state["kept_"]["array"]]), np.float32))
        elif tag == "part/vote":
            state["space"] = "codes" if state.pop("on_codes", False) else "embedding"
        elif tag == "part/novelty" and state.pop("size_", None) == 1:
            state |= {"rank": 2, "skips_itself": True}  # Format 1 kept the rows themselves.
    if isinstance(tree, dict) and "preparer_" in (model := tree.get("state", {})):
        _rename(model, {"usual_": "drift_reference_"})
        for item in model.get("reading_", {}).get("dict", []):
            item[0] = {"layout": "options", "spellings": "parsers"}.get(item[0], item[0])
        _mark_noise_columns(model, arrays)
        _complete_choice(model)
        _make_one_level(model, arrays)
    return tree


def _array(arrays: Arrays, array: np.ndarray) -> dict[str, str]:
    """Add an array, and return its node."""
    name = f"migrated{len(arrays)}"
    arrays[name] = array
    return {"array": name}


def _make_one_level(model: dict[str, Any], arrays: Arrays) -> None:
    """The clusters become a hierarchy's leaves, and its only level."""
    stages = model["stages_"]["state"]
    leaves = _array(arrays, np.arange(stages.pop("n_clusters")))
    level = {
        "of_leaves": leaves,
        "numbering": stages.pop("numbering"),
        "calibrator": stages.pop("calibrator", None),
    }
    level |= {"keywords": model.pop("keywords_"), "given_names": model.pop("given_names_")}
    level["found_names"] = _dict({})
    stages |= {"parents": leaves, "levels": {"tuple": [{"tag": "part/level", "state": level}]}, "chosen": 0}
    model |= {"known_clusters_": None, "knowledge_": None, "earlier_sizes_": None}
    model["level_labels_"] = _array(arrays, arrays[model.pop("labels_")["array"]][:, None].astype(np.int32))


def _complete_choice(model: dict[str, Any]) -> None:
    """Format 1 chose the number of clusters by other curves. It keeps those, and has none of today's."""
    if not model.get("choice_"):
        return
    items = dict(model["choice_"]["dict"])
    runners_up = [items["runner_up"]] if items.get("runner_up") is not None else []
    lacking = {"runners_up": runners_up, "close": False, "reason": None, "clearness": [], "agreement": []}
    model["choice_"] = _dict(items | lacking | items)


def _rename(state: dict[str, Any], names: dict[str, str]) -> None:
    for old in names.keys() & state.keys():
        state[names[old]] = state.pop(old)


def _mark_noise_columns(model: dict[str, Any], arrays: Arrays) -> None:
    encoder = model["stages_"]["state"].get("encoder") or {}
    if model["preparer_"].get("tag") != "kind/table" or encoder.get("tag") != "encoder/informative":
        return
    table = model["preparer_"]["state"]
    kept = arrays[encoder["state"]["kept_"]["array"]]
    start = 0
    for column in table["columns_"]:
        state = column["state"]
        width = len(state["categories_"]) if "categories_" in state else 2 if state["role"] == "clock" else 1
        if not ((kept >= start) & (kept < start + width)).any():
            table["noise_columns_"] = [*table["noise_columns_"], state["name"]]
        start += width


_SIGNATURES = {
    "kind/text": {"probe_", "revision_"},
    "kind/embeddings": {"columns_", "others_"},
    "kind/images": {"offset_", "crop_"},
    "kind/table": {"roles_", "blanks_"},
    "encoder/backbone": {"name", "size", "crop", "weights_"},
    "refine/self_training": {"agreement", "strength", "n_clusters_"},
}
"""A user's subclass of one of our classes has no tag, and is known by the attributes that it inherits."""


def _tagged(node: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the tag and the state of each of our objects, inner ones first."""
    for child in list(node.values()) if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _tagged(child)
    if isinstance(node, dict) and isinstance(node.get("tag"), str) and "state" in node:
        yield node["tag"], node["state"]
    elif isinstance(node, dict) and isinstance(node.get("class"), str) and "state" in node:
        yield from (
            (tag, node["state"]) for tag, names in _SIGNATURES.items() if names <= node["state"].keys()
        )


MIGRATIONS = [_to_format_2, _to_format_3, _to_format_4, _to_format_5]
"""The first turns format 1 into 2, and so on.

Formats 2 and 3 were not released, and are only steps on the way.
"""
