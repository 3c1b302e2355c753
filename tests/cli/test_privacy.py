"""model/, result.json and the W&B run of `cluster` quote no cell that fewer than five rows have."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

QUICK = ("--model", "kmeans", "--out", "out")


@pytest.fixture(autouse=True)
def offline_wandb(isolated, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "offline")


def shared_bytes():
    paths = [Path("out/result.json"), *Path("out").glob("model/*"), *Path("out").glob("wandb/**/*")]
    return b"".join(path.read_bytes() for path in paths if path.is_file()).lower()


def logged_figures():
    return {path.name.rsplit("_", 2)[0] for path in Path("out").glob("wandb/**/*.png")}


def test_no_rare_cell_of_a_table_is_shared(cli, customers):
    n = np.arange(120)
    table = customers.assign(
        customer=[f"secret-id{each}" for each in n],
        email=[f"secret{each}@example.org" for each in n],
        phone=491_700_000_000 + 7_919 * n,
        bonus=np.where(n == 3, 987_654.321, np.nan),
        city=np.where(n < 2, "Secretville", customers["city"]),
        age=np.where(n < 2, 4_321, customers["age"]),
        segment=np.where(n == 9, "secret class", customers["segment"]),
    )
    Path("a.csv").write_text(table.to_csv(index=False) + "Prepared by: Secret Person,,,,,,,,\n")
    described = [word for name in ("email", "phone", "bonus") for word in ("--describe", name)]
    printed = cli(
        "cluster", "a.csv", "--id", "customer", "--labels", "segment", *described, "-k", 4, *QUICK
    ).out
    assert not any(
        cell in shared_bytes() for cell in (b"secret", b"491700", b"491,700", b"987654", b"987,654")
    )
    assert "secret" in printed and "secret" in Path("out/report.html").read_text()
    assert Path("out/figures/confusion.png").exists() and logged_figures() == {"map"}


def test_a_cluster_of_a_few_rows_is_not_described(cli, result):
    pd.DataFrame({"x": [*np.sin(np.arange(30)), 54_321, 54_322], "y": np.arange(32) % 7}).to_csv(
        "a.csv", index=False
    )
    assert "1: 2 rows: x " in cli("cluster", "a.csv", "-k", 2, "--weight", "x=9", *QUICK).out
    assert (
        result("out")["clusters"][1]["size"] == 2
        and result("out")["clusters"][1]["description"] == "cluster 1"
    )


def test_no_text_and_no_rare_word_is_shared(cli, tickets, tiny_encoder):
    texts = [f"{text} secret{chr(97 + n)}" for n, text in enumerate(tickets[0][:9])]
    Path("a.txt").write_text("\n".join(texts))
    printed = cli("cluster", "a.txt", "--text-model", tiny_encoder, "-k", 3, *QUICK).out
    assert "secret" in printed and b"secret" not in shared_bytes() and not logged_figures()


def test_no_text_beside_columns_is_shared(cli, tickets, tiny_encoder):
    texts = [f"{text} secret{chr(97 + n % 26)}{chr(97 + n // 26)}" for n, text in enumerate(tickets[0])]
    pd.DataFrame({"body": texts, "x": np.sin(np.arange(len(texts)))}).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--role", "body=text", "--text-model", tiny_encoder, "-k", 3, *QUICK)
    assert "secret" in Path("out/report.html").read_text() and b"secret" not in shared_bytes()


def test_nothing_that_few_customers_of_a_log_have_is_shared(cli):
    customer = np.arange(600) % 60
    lines = {
        "who": [f"secret{each}" for each in customer],
        "shop": np.where(customer < 4, "Secretville", np.where(np.arange(600) % 7, "web", "town")),
        "amount": 5 + customer % 2 * 20 + np.sin(np.arange(600)),
    }
    pd.DataFrame(lines).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--per", "who", "-k", 2, *QUICK)
    assert b"shop web share" in shared_bytes() and b"secret" not in shared_bytes()


def test_no_picture_and_no_rows_name_is_shared(cli):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(30, 20)).cumsum(axis=1)).add_prefix("t")
    table.assign(who=[f"secret{n}" for n in range(30)]).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--series-rows", "--id", "who", "-k", 2, *QUICK)
    assert Path("out/figures/typical.png").exists() and logged_figures() == {"map"}
    assert b"secret" not in shared_bytes()


def test_the_record_of_a_failed_run_quotes_no_cell(cli, customers):
    customers.assign(email="secret@example.org").to_csv("a.csv", index=False)
    assert "secret@" in cli("cluster", "a.csv", "--role", "email=date", *QUICK, code=1).err
    assert b"secret" not in shared_bytes()


def test_overwrite_removes_the_old_results_pictures_and_no_other_run(cli, customers):
    customers.to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "-k", 2, *QUICK)
    [old] = Path("out").glob("wandb/**/map_*.png")
    (mine := Path("out/wandb/offline-run-mine")).mkdir()
    cli("cluster", "a.csv", "-k", 3, *QUICK, "--overwrite")
    assert not old.exists() and mine.exists() and len(list(Path("out").glob("wandb/**/map_*.png"))) == 1
