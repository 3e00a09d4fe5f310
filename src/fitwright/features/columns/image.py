"""A picture as its pixels at a small size, or as a pretrained network's summary of it."""

from typing import Any

import numpy as np

from fitwright.data.images import open_image
from fitwright.data.kinds import Column
from fitwright.features import pretrained
from fitwright.features.columns.contract import Reading
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_VALUES = 784
SAMPLE_IMAGES = 30
BATCH = 16


def fit(column: Column) -> State:
    model = pretrained.IMAGE_MODEL if column.is_pretrained else None
    if model:
        return {
            "features": [f"{column.name} ({p})" for p in pretrained.parts(model)],
            "model": model,
        }
    cells = column.values.drop_nulls()
    cells = cells.gather_every(max(1, len(cells) // SAMPLE_IMAGES))
    images = [one for cell in cells if (one := open_image(cell, column.folder, column.name))]
    is_grey = not any(np.ptp(np.asarray(image), axis=2).max() > 8 for image in images)
    colours = [""] if is_grey else [" red", " green", " blue"]
    size = np.median([image.size for image in images] or [(1, 1)], axis=0)
    shrink = min(1, (MOST_VALUES / len(colours) / size.prod()) ** 0.5)
    width, height = (max(1, int(side * shrink)) for side in size)
    features = [
        f"{column.name} (pixel {row},{place}{colour})"
        for row in range(height)
        for place in range(width)
        for colour in colours
    ]
    return {"features": features, "model": None, "size": [width, height], "is_grey": is_grey}


def apply(state: State, cells: list[Any], reading: Reading) -> Array:
    encoded = np.full((len(cells), len(state["features"])), np.nan, np.float32)
    for start in range(0, len(cells), BATCH):
        opened = {
            at: image
            for at, cell in enumerate(cells[start : start + BATCH], start)
            if (image := open_image(cell, reading.folder, state["name"]))
        }
        if opened and state["model"]:
            encoded[list(opened)] = pretrained.of_images(state["model"], list(opened.values()))
        elif opened:
            encoded[list(opened)] = [_pixels(state, image) for image in opened.values()]
    return encoded


def _pixels(state: State, image: Any) -> Array:
    from PIL import Image

    small = image.resize(tuple(state["size"]), Image.Resampling.BOX)
    return np.asarray(small.convert("L") if state["is_grey"] else small).ravel() / 255
