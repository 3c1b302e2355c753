"""Made-up files to time the commands on. Each writer takes a folder and a size, and returns its file."""

import base64
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
from PIL import Image
from pyarrow import csv, parquet
from sklearn.datasets import load_digits, make_blobs

TOPICS = {
    "My {} arrived {} days late": ["parcel", "order", "delivery", "package"],
    "The bank charged my {} an extra {} euros": ["card", "account", "loan", "mortgage"],
    "Bake the {} for {} minutes": ["bread", "cake", "pie", "potatoes"],
    "The {} crashes with error {}": ["app", "printer", "server", "browser"],
}


def numbers(folder: Path, n_rows: int, suffix: str = "csv") -> Path:
    """Write seven groups in 30 columns, sorted by group. The last group has one row in 200."""
    rng = np.random.default_rng(0)
    n_rare = n_rows // 200
    groups = np.r_[np.arange(n_rows - n_rare) * 6 // (n_rows - n_rare), np.full(n_rare, 6)]
    centres = rng.normal(0, 2, (7, 30)).astype(np.float32)
    values = centres[groups] + rng.standard_normal((n_rows, 30), np.float32)
    path = folder / f"rows.{suffix}"
    if suffix == "npy":
        np.save(path, values)
    else:
        table = pa.table({f"x{number}": column.round(3) for number, column in enumerate(values.T)})
        (csv.write_csv if suffix == "csv" else parquet.write_table)(table, path)
    return path


def customers(folder: Path, n_rows: int) -> Path:
    """Write five segments in numbers and amounts, beside categories, a date, an ID and free text."""
    rng = np.random.default_rng(0)
    values, _ = make_blobs(n_rows, 12, centers=5, center_box=(-4, 4), random_state=0)
    table = pd.DataFrame(np.hstack([values[:, :8], np.exp(values[:, 8:] / 2 + 4)]).round(2)).add_prefix("x")
    table = table.mask(rng.random(table.shape) < 0.02)
    for count in (2, 3, 5, 12, 300):
        table[f"one of {count}"] = [f"kind {each}" for each in rng.integers(count, size=n_rows)]
    table["since"] = np.datetime64("2020-01-01") + rng.integers(1_500, size=n_rows)
    table["customer"] = [f"C{row:07d}" for row in range(n_rows)]
    table["remark"] = [f"order {each} came in by post" for each in rng.integers(10**6, size=n_rows)]
    table.to_csv(folder / "customers.csv", index=False)
    return folder / "customers.csv"


def purchases(folder: Path, n_lines: int) -> Path:
    """Write a log with 20 lines a customer, in no order. Three segments buy at three prices."""
    rng = np.random.default_rng(0)
    customer = rng.integers(n_lines // 20, size=n_lines)
    columns = {
        "customer": customer,
        "date": np.datetime64("2025-01-01") + rng.integers(365, size=n_lines),
        "quantity": rng.integers(1, 5, size=n_lines),
        "unit price": (5.0 ** (customer % 3) * rng.lognormal(0, 0.3, n_lines)).round(2),
        "channel": pa.array(["web", "shop", "phone"]).take(rng.integers(3, size=n_lines)),
    }
    csv.write_csv(pa.table(columns), folder / "purchases.csv")
    return folder / "purchases.csv"


def wide(folder: Path, n_columns: int) -> Path:
    """Write three groups in 100 rows."""
    values, _ = make_blobs(100, n_columns, random_state=0)
    pd.DataFrame(values.round(3)).add_prefix("gene").to_csv(folder / "wide.csv", index=False)
    return folder / "wide.csv"


def texts(folder: Path, n_rows: int) -> Path:
    """Write short texts on four topics, one on each line."""
    rng = np.random.default_rng(0)
    frames = rng.choice(list(TOPICS), n_rows)
    lines = [frame.format(rng.choice(TOPICS[frame]), rng.integers(2, 1_000)) for frame in frames]
    (folder / "texts.txt").write_text("\n".join(lines))
    return folder / "texts.txt"


def embeddings(folder: Path, n_rows: int) -> Path:
    """Write unit vectors of 384 values, around ten directions."""
    values, _ = make_blobs(n_rows, 384, centers=10, cluster_std=8, random_state=0)
    np.save(
        folder / "vectors.npy", (values / np.linalg.norm(values, axis=1, keepdims=True)).astype(np.float32)
    )
    return folder / "vectors.npy"


def _rhythms(n_rows: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    cycles = 2 + 3 * (np.arange(n_rows) * 3 // n_rows)
    phases = 2 * np.pi * (cycles[:, None] * np.linspace(0, 1, 128) + rng.random((n_rows, 1)))
    return np.sin(phases) + rng.normal(0, 0.2, phases.shape)


def series(folder: Path, n_rows: int) -> Path:
    """Write series of 128 steps, in three rhythms."""
    np.save(folder / "series.npy", _rhythms(n_rows)[:, None])
    return folder / "series.npy"


def recording(folder: Path, n_readings: int) -> Path:
    """Write one recording that goes through three rhythms."""
    readings = _rhythms(n_readings // 128).ravel()
    pd.DataFrame({"t": np.arange(len(readings)), "flow": readings.round(3)}).to_csv(
        folder / "pump.csv", index=False
    )
    return folder / "pump.csv"


def images(folder: Path, n_rows: int) -> Path:
    """Write a folder of scikit-learn's digits, as grey images of 16 pixels a side."""
    (folder / "images").mkdir()
    for number, pixels in enumerate(load_digits().images[:n_rows]):
        Image.fromarray((15 * pixels).astype(np.uint8)).resize((16, 16)).save(
            folder / "images" / f"{number}.png"
        )
    return folder / "images"


def inline_picture(folder: Path, n_characters: int) -> Path:
    """Write short texts, and one that holds a picture in base64."""
    encoded = base64.b64encode(np.random.default_rng(0).bytes(n_characters * 3 // 4)).decode()
    path = texts(folder, 60)
    path.write_text(f"{path.read_text()}\nSee ![](data:image/png;base64,{encoded})")
    return path


def formatted_workbook(folder: Path, last_row: int) -> Path:
    """Write a workbook of 300 rows, with an empty cell in bold on its last row."""
    book = openpyxl.Workbook()
    for row in [["x", "y"], *make_blobs(300, random_state=0)[0].tolist()]:
        book.active.append(row)
    book.active.cell(last_row, 26).font = openpyxl.styles.Font(bold=True)
    book.save(folder / "rows.xlsx")
    return folder / "rows.xlsx"


def many_keys(folder: Path, n_rows: int) -> Path:
    """Write JSON Lines whose inner keys are about as many as its rows."""
    values, _ = make_blobs(n_rows, random_state=0)
    products = np.random.default_rng(0).integers(n_rows, size=n_rows)
    records = (
        {"x": x, "y": y, "items": {f"sku{n}": 1}} for (x, y), n in zip(values.tolist(), products, strict=True)
    )
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, records)))
    return folder / "rows.jsonl"
