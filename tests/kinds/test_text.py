import csv
import json
import shutil
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from saved_tables import save
from sklearn.metrics import adjusted_rand_score
from topics import OFF_TOPIC, TOPICS

from deepclust import AutoCluster, explain, load, refit
from deepclust.describing.keywords import keywords, words_of
from deepclust.errors import InputError
from deepclust.kinds.files import load_file
from deepclust.kinds.text import sentences
from deepclust.stages.prepare import Prepare


@pytest.fixture
def fit(tiny_encoder):
    def fitted(texts, k="auto", folder=tiny_encoder):
        return AutoCluster(k, prepare=Prepare(text_model=folder), random_state=0).fit(texts)

    return fitted


@pytest.mark.parametrize(
    "held", [list, pd.Series, np.array, lambda texts: pd.DataFrame({"n": range(90), "x": texts})]
)
def test_texts_are_recognised_counted_and_named(held, tickets, fit):
    model = fit(held(tickets[0]))
    assert model.kind_ == "text" and adjusted_rand_score(tickets[1], model.labels_) == 1
    for label, topic in zip(model.labels_[:3], tickets[1], strict=False):
        assert set(model.keywords_[label][:6]) == set(TOPICS[topic].split())
        assert model.names_[label] == ", ".join(model.keywords_[label][:3])


def test_a_saved_model_holds_no_text_and_says_what_it_said(tickets, fit):
    texts = [text + " zanzibar" * (n < 12 and n % 3 == 0) for n, text in enumerate(tickets[0])]
    (model := fit(texts, 3)).save("model")
    saved = b"".join(path.read_bytes() for path in Path("model").iterdir()).decode(errors="ignore")
    assert "zanzibar" not in saved and not any(text in saved for text in texts) and "garlic" in saved
    found = load("model").assign([*texts, OFF_TOPIC, "my pasta recipe with garlic sauce"])
    assert found.labels[:90].tolist() == model.labels_.tolist() and found.labels[-1] == model.labels_[1]
    assert found.outliers[-2:].tolist() == [True, False]


def test_copies_share_a_label_and_an_empty_text_has_none(tickets, fit):
    model = fit([*tickets[0], *[tickets[0][0]] * 40, "", " ", None], 3)
    assert (
        set(model.labels_[90:130]) == {model.labels_[0]}
        and adjusted_rand_score(tickets[1], model.labels_[:90]) == 1
    )
    assert model.labels_[-3:].tolist() == [-1] * 3 and model.outliers_[-3:].all()


def test_the_end_of_a_long_text_counts(tickets, fit):
    model, start = fit(tickets[0], 3), "the a my is with about today please and " * 2
    assert model.predict([start + text * 6 for text in tickets[0][:3]]).tolist() == model.labels_[:3].tolist()
    embedder = sentences.embedder(model.preparer_.model_, model.preparer_.revision_, "cpu")
    pieces = embedder.pieces_of(start * 3, room=12)
    assert "".join(pieces) == start * 3 and max(len(piece.split()) for piece in pieces) <= 12


def test_another_model_in_the_same_folder_is_refused(tickets, fit, tiny_encoder):
    fit(tickets[0], 3, str(shutil.copytree(tiny_encoder, "own"))).save("model")
    model = load("model")
    model.preparer_.probe_ = model.preparer_.probe_[::-1]
    with pytest.raises(InputError, match="not the text model that was used"):
        model.predict(["card"])


def test_a_text_model_runs_no_code_of_its_own(tickets, fit, tiny_encoder):
    modules = Path(shutil.copytree(tiny_encoder, "own"), "modules.json")
    modules.write_text('[{"idx": 0, "name": "0", "path": "", "type": "trap.Trap"}]')
    Path("own/trap.py").write_text("open('sprung', 'w')\nclass Trap: pass\n")
    with pytest.raises(InputError, match="no sentence-transformers model"):
        fit(tickets[0], 3, "own")
    assert not Path("sprung").exists()


def test_a_failed_download_is_one_line(tickets, server, monkeypatch):
    Path("a.txt").write_text("\n".join(tickets[0]))
    for name, value in {"HF_ENDPOINT": server.url, "HF_HOME": "hub", "HF_HUB_CACHE": "hub"}.items():
        monkeypatch.setenv(name, value)
    done = subprocess.run(
        [Path(sys.executable).with_name("deepclust"), "cluster", "a.txt"], capture_output=True, text=True
    )
    assert (
        done.returncode == 1 and len(done.stderr.splitlines()) == 1 and "could not be fetched" in done.stderr
    )


@pytest.mark.parametrize(
    ("texts", "model"),
    [
        (["My card was declined at the shop", "Where is my refund?"], sentences.ENGLISH),
        (["Meine Karte wurde im Geschäft abgelehnt", "Wo bleibt mein Geld?"], sentences.MULTILINGUAL),
        (["Where is my refund?"] * 9 + ["我的银行卡在商店被拒绝了"], sentences.MULTILINGUAL),
    ],
)
def test_the_language_chooses_the_model(texts, model):
    assert sentences.model_for(texts) == model


def test_keywords_are_common_inside_and_rare_outside():
    texts = ["the Cards und pin"] * 5 + ["card und once"] + ["und goal"] * 6
    assert keywords(texts, np.arange(12) // 6, 2, fewest_rows=5) == [["cards", "pin"], ["goal"]]
    assert words_of("I can't top-up, see https://a.b/c or ann@x.org 银行卡 42") == [
        "ca",
        "top-up",
        "银行",
        "行卡",
    ]


def test_a_folder_of_texts():
    for name, text in {
        "a/1.txt": "one",
        "a/2.MD": "two",
        "b/3.txt": " ",
        "b/4.txt": "für",
        "b/5.pdf": "x",
    }.items():
        (path := Path("notes", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "cp1252")
    dataset = load_file("notes")
    assert dict(zip(dataset.ids, dataset.rows, strict=True)) == {
        "a/1.txt": "one",
        "a/2.MD": "two",
        "b/3.txt": "",
        "b/4.txt": "für",
    }
    assert dataset.notes == [
        "Skipped b/5.pdf: it is not a .txt or .md file.",
    ]


def test_a_line_longer_than_the_csv_modules_own_limit_is_one_text(tickets):
    texts = [*tickets[0], "See the picture " + "x" * 200_000]
    Path("a.txt").write_text("\n".join(texts))
    csv.field_size_limit(131_072)  # As in a new process.
    assert load_file("a.txt").rows.tolist() == texts


def test_a_text_of_several_lines_is_not_taken_for_rows():
    table = pd.DataFrame({"id": range(9), "body": "Hello, \nmy card, the blue one", "topic": "bank"})
    table.to_csv("a.csv", index=False)
    assert load_file("a.csv", text="body").rows.tolist() == table["body"].tolist()


def test_from_a_file_to_a_report_and_on_to_new_texts(tickets, tiny_encoder, cli, result):
    table = pd.DataFrame(
        {"ticket": [f"T{n}" for n in range(90)], "body": tickets[0], "hours": np.arange(90) % 7}
    )
    table.loc[4, "body"], table.loc[0, "body"] = "", "<script>alert(1)</script> " + tickets[0][0]
    table.to_csv("a.csv", index=False)
    assert "--text" in cli("cluster", "a.csv", "-k", 2, "--model", "kmeans").out
    table.drop(columns="hours").to_csv("alone.csv", index=False)
    for out, source in {"named": ["a.csv", "--text", "Body"], "unaided": ["alone.csv"]}.items():
        printed = cli("cluster", *source, "--id", "ticket", "--text-model", tiny_encoder, "--out", out).out
    assert Path("named/labels.csv").read_text() == Path("unaided/labels.csv").read_text()
    assert pd.read_csv("named/labels.csv").set_index("id")["cluster"]["T4"] == -1
    page = Path("named/report.html").read_text()
    for cluster in result("named")["clusters"]:
        assert cluster["name"] in printed and cluster["name"] in page
    assert "<script>alert" not in page and any(text in page and text in printed for text in tickets[0])
    assert not any(text in Path("named/result.json").read_text() for text in tickets[0])
    cli("predict", "unaided/model", "a.csv", "--out", "new.csv")
    assert pd.read_csv("new.csv")["cluster"].equals(pd.read_csv("named/labels.csv")["cluster"])


def test_methods_are_swept_on_texts_that_are_embedded_once(tickets, tiny_encoder, cli):
    from deepclust.experiments.sweeps import read_runs

    pd.DataFrame({"body": tickets[0], "topic": tickets[1]}).to_csv("a.csv", index=False)
    data = [
        "data=file",
        "data.path=a.csv",
        "data.text=body",
        "data.labels=topic",
        "report=false",
        "manifold=pca",
    ]
    cli(
        "train",
        "-m",
        *data,
        "model=n2d,dec",
        "encoder=sentence",
        f"encoder.name={tiny_encoder}",
        "hydra.sweep.dir=s",
    )
    first, second = read_runs(Path("s"))
    assert first["metrics"]["acc"] == second["metrics"]["acc"] == 1 and "embed" in second["cached"]


def test_the_real_encoder_tells_topics_apart():
    try:
        sentences.locate(sentences.ENGLISH)
    except InputError as error:
        pytest.skip(str(error))
    things = [["card", "transfer", "refund", "loan", "fee"], ["pasta", "soup", "cake", "bread", "stew"]]
    forms = [
        ["The bank refused my {}", "Why is my {} still pending?"],
        ["How do I cook {}?", "A recipe for {}"],
    ]
    texts = [form.format(thing) for n in (0, 1) for thing in things[n] for form in forms[n]]
    model = AutoCluster(2, random_state=0).fit(texts)
    assert (
        adjusted_rand_score([0] * 10 + [1] * 10, model.labels_) == 1 and len(model.preparer_.revision_) == 40
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (unicodedata.normalize("NFD", "Gebühren"), ["gebühren"]),
        ("İnternet", ["internet"]),
        ("مُدَرِّسُون ភាសាខ្មែរ", ["مُدَرِّسُون", "ភាសាខ្មែរ"]),
        (f"see ![](data:image/png;base64,{'Ab' * 500}) pasta", ["data", "image", "base64", "pasta"]),
    ],
)
def test_a_word_keeps_its_marks_and_an_inline_picture_is_none(text, words):
    assert set(words_of(text)) <= {unicodedata.normalize("NFC", word) for word in words}
    assert words_of(text)[-1] == unicodedata.normalize("NFC", words[-1])


def test_typical_texts_are_not_copies_of_one(tickets, fit):
    texts = tickets[0] + tickets[0][:1] * 15
    for rows in explain(fit(texts, 3), texts).clusters["typical"]:
        assert len({texts[row] for row in rows}) == 3


def with_prompts(folder, **config):
    path = Path(shutil.copytree(folder, "prompted"), "config_sentence_transformers.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | config))
    return "./prompted"


def test_a_prefix_is_the_models_own_or_the_users_and_is_saved(tickets, fit, tiny_encoder, cli):
    expected = fit(tickets[0], 3).prepared([f"today {text}" for text in tickets[0]])
    own = fit(tickets[0], 3, with_prompts(tiny_encoder, prompts={"Clustering": "today ", "query": "my "}))
    np.testing.assert_allclose(own.prepared_, expected, atol=1e-5)
    Path("a.txt").write_text("\n".join(tickets[0]))
    cli("cluster", "a.txt", "--text-model", tiny_encoder, "--text-prefix", "today ", "-k", 3, "--out", "out")
    np.testing.assert_allclose(refit(load("out/model"), tickets[0]).prepared_, expected, atol=1e-5)


def test_a_prompt_does_not_push_the_end_of_a_text_out(tickets, fit, tiny_encoder):
    folder = with_prompts(tiny_encoder, prompts={"p": "the a my is with about "}, default_prompt_name="p")
    first, second = fit(tickets[0], 3, folder).prepared(
        ["card " * 9 + end * 3 for end in ("pasta ", "refund ")]
    )
    assert np.abs(first - second).max() > 1e-3


def test_a_tokenizer_with_no_offsets_cuts_long_texts_too():
    tokenizer = SimpleNamespace(is_fast=False, tokenize=lambda text: list(text.replace(" ", "")))
    text = "ab cde " * 9 + "x" * 50
    pieces = sentences.Embedder(SimpleNamespace(tokenizer=tokenizer)).pieces_of(text, room=12)
    assert "".join(pieces) == text and max(len(tokenizer.tokenize(piece)) for piece in pieces) == 12


def test_several_threads_may_use_one_model(tickets, fit):
    model, long = fit(tickets[0], 3), [" ".join(tickets[0][n : n + 9]) for n in range(9)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(model.prepared, [long] * 30))
    finally:
        sys.setswitchinterval(interval)
    np.testing.assert_allclose(found, [model.prepared(long)] * 30, atol=1e-5)


@pytest.fixture
def snapshot(tiny_encoder, monkeypatch):
    """The tiny model, as the hub's cache holds one."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(Path("hub").resolve()))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    folder = Path(shutil.copytree(tiny_encoder, f"hub/models--example--tiny/snapshots/{'a' * 40}"))
    (folder.parents[1] / "refs").mkdir()
    (folder.parents[1] / "refs/main").write_text(folder.name)
    return folder


def test_a_refit_keeps_the_text_models_revision(tickets, fit, snapshot):
    model = fit(tickets[0], 3, "example/tiny")
    (snapshot.parents[1] / "refs/main").write_text("b" * 40)
    assert refit(model, tickets[0]).preparer_.revision_ == "a" * 40


def test_a_model_with_only_pickled_weights_is_refused_for_that(tickets, fit, snapshot):
    (snapshot / "model.safetensors").unlink()
    with pytest.raises(InputError, match="no weights in the safetensors format"):
        fit(tickets[0], 3, "example/tiny")


def test_an_edit_is_told_where_the_text_model_has_moved(tickets, tiny_encoder, cli):
    Path("a.txt").write_text("\n".join(tickets[0]))
    cli("cluster", "a.txt", "--text-model", shutil.copytree(tiny_encoder, "here"), "-k", 3, "--out", "out")
    Path("here").rename("there")
    sentences._load.cache_clear()
    assert "--text-model" in cli("edit", "out", "--name", "0=x", "--out", "edited", code=1).err
    cli("edit", "out", "--name", "0=x", "--text-model", "there", "--out", "edited")
    cli("predict", "edited", "a.txt", "--out", "new.csv")


@pytest.mark.parametrize("form", ["csv", "parquet", "jsonl"])
def test_an_empty_text_has_a_line_and_the_column_is_found_in_any_order(form, tickets, tiny_encoder, cli):
    texts = [""] * 2_100 + tickets[0]
    cli(
        "cluster",
        save([{"body": text} for text in texts], form),
        "--text-model",
        tiny_encoder,
        "--out",
        "out",
    )
    assert (pd.read_csv("out/labels.csv")["cluster"] >= 0).tolist() == list(map(bool, texts))
