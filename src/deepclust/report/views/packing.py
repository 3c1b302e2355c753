"""Long arrays for a page. `unpack` in frontend/arrays.js reads them."""

import base64
from typing import Literal, TypedDict

import numpy as np

Type = Literal["uint8", "int16", "int32", "float32"]


class Packed(TypedDict):
    """An array's type, and its little-endian bytes in base 64."""

    type: Type
    bytes: str


def packed(values: np.ndarray, type_name: Type) -> Packed:
    """Return an array as a page takes it."""
    content = np.asarray(values).astype(np.dtype(type_name).newbyteorder("<")).tobytes()
    return Packed(type=type_name, bytes=base64.b64encode(content).decode())
