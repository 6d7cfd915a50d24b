"""Arrays and frames, as the library takes them. The rules for reading them are the library's."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._errors import InvalidInput


def plain(values: Any, dtype: DTypeLike) -> NDArray[Any]:
    """The values side by side in memory, whatever their strides and alignment were."""
    return np.require(np.asarray(values), dtype, ["C_CONTIGUOUS", "ALIGNED"])


def table(values: Any) -> object:
    """What saving `values` would write: CSV for a frame, and otherwise the header and the data of an `.npy` file."""
    if hasattr(values, "columns") and hasattr(values, "to_csv"):
        return values.to_csv(index_label="").encode()
    array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    array = np.require(array, np.float64 if array.dtype.char in "Og" else None, ["C_CONTIGUOUS"])
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    return header.getvalue(), array.reshape(-1).view(np.uint8)


def is_labelled(values: Any) -> bool:
    """Whether it is a dict, a Series or a frame."""
    return isinstance(values, Mapping) or hasattr(values, "axes")


def order(labels: Sequence[object], names: Sequence[object], what: str) -> list[int]:
    """Where each of `names` stands among `labels`, which may also be their numbers."""
    for keys in names, range(len(names)):
        if (places := _native.places(list(map(str, labels)), list(map(str, keys)))) is not None:
            return places
    raise InvalidInput(f"the labels need one entry for each {what}, and no other")
