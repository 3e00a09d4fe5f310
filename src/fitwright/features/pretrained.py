"""Embeddings from pretrained models. A model file keeps their names and revisions, not weights."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from fitwright.compute.limits import allowed_cores
from fitwright.data.addresses import needed
from fitwright.errors import DataError
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

TEXT_MODEL = {
    "name": "sentence-transformers/all-MiniLM-L6-v2",
    "revision": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "width": 384,
}
IMAGE_MODEL = {
    "name": "microsoft/resnet-50",
    "revision": "34c2154c194f829b11125337b98c8f5f9965ff19",
    "width": 2048,
}
TEXT_BATCH = 32
MOST_TOKENS = 256
IMAGE_SIDE = 224
# ImageNet's, by colour.
IMAGE_MEAN, IMAGE_SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def parts(model: State | None) -> list[str]:
    return [f"embedding {at + 1}" for at in range(model["width"])] if model else []


def of_texts(model: State, texts: Sequence[str]) -> Array:
    """The mean of the tokens' vectors, at a length of 1."""
    network, tokenizer = _loaded(model, "AutoModel"), _loaded(model, "AutoTokenizer")
    vectors = np.zeros((len(texts), model["width"]), np.float32)
    by_length = np.argsort([len(text) for text in texts], kind="stable")
    for start in range(0, len(texts), TEXT_BATCH):
        rows = by_length[start : start + TEXT_BATCH]
        tokens = tokenizer(
            [texts[row] for row in rows],
            padding=True,
            truncation=True,
            max_length=MOST_TOKENS,
            return_tensors="pt",
        )
        states = network(**tokens).last_hidden_state * tokens["attention_mask"][:, :, None]
        vectors[rows] = states.sum(dim=1).numpy()
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def of_images(model: State, images: Sequence[Any]) -> Array:
    network = _loaded(model, "AutoModel")
    pixels = np.stack([np.asarray(image.resize((IMAGE_SIDE, IMAGE_SIDE))) for image in images])
    scaled = ((pixels / 255 - IMAGE_MEAN) / IMAGE_SPREAD).astype(np.float32).transpose(0, 3, 1, 2)
    batch = needed("torch", "pretrained").from_numpy(scaled)
    return network(pixel_values=batch).pooler_output.flatten(1).numpy()


def _loaded(model: State, part: str) -> Any:
    # A model file may name only these, so that loading one fetches nothing else.
    if model not in (TEXT_MODEL, IMAGE_MODEL):
        raise DataError(f"This fitwright does not know the pretrained model {model['name']!r}.")
    return _load(model["name"], model["revision"], part)


@cache
def _load(name: str, revision: str, part: str) -> Any:
    torch, transformers = needed("torch", "pretrained"), needed("transformers", "pretrained")
    torch.set_num_threads(min(torch.get_num_threads(), allowed_cores()))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        loaded = getattr(transformers, part).from_pretrained(name, revision=revision)
    except OSError as error:
        raise DataError(
            f"Cannot fetch the pretrained model {name}: {str(error).splitlines()[0]} With no "
            "network, copy a Hugging Face cache that has it, and point HF_HOME at that."
        ) from None
    return loaded.requires_grad_(False) if part == "AutoModel" else loaded
