"""A run's folder: its files, and the record of its search."""

import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fitwright.api.model import Model
from fitwright.data.addresses import file_name, without_secrets
from fitwright.data.writing import write_table
from fitwright.errors import OutputError
from fitwright.model.atomic import write_text
from fitwright.model.file import FILE_NAME
from fitwright.recipe.files import TABLE_SETTINGS, from_folder, recipe_yaml, seen_from
from fitwright.recipe.settings import Destination, Recipe
from fitwright.search.journal import HEADER, SUFFIX

FILES = {
    "model": FILE_NAME,
    "report": "report.html",
    "recipe": "recipe.yaml",
    "predictions": "predictions.csv",
    "out_of_fold": "out_of_fold.csv",
}
SEARCH = "search"
RUNS = Path("runs")


@dataclass
class RunFolder:
    """With no `wanted` folder, or one that another run has taken meanwhile, a new one is made."""

    wanted: Path | None
    overwrite: bool = False
    _claimed: Path | None = None

    def __post_init__(self) -> None:
        """Refuse now what would otherwise fail after the training."""
        self.wanted = folder = self.wanted and self.wanted.expanduser()
        if folder is not None and not self.overwrite and (taken := _taken(folder)):
            raise OutputError(
                f"{folder} already holds {', '.join(taken)}. Choose another --out, add "
                "--overwrite, or continue that run with resume."
            )
        place = (folder or RUNS).absolute()
        existing = next(path for path in (place, *place.parents) if path.exists())
        try:
            tempfile.TemporaryFile(dir=existing).close()
        except OSError as error:
            raise OutputError(
                f"Cannot write in {existing}: {error.strerror}. Choose another --out."
            ) from None

    @classmethod
    def of_run(cls, path: Path) -> "RunFolder":
        return cls(path := run_path(path), True, path)

    @property
    def path(self) -> Path:
        assert self._claimed is not None
        return self._claimed

    def claim(self, recipe: Recipe) -> Path:
        """Make the folder, and forget the search of a run that is to be replaced."""
        if self._claimed is None:
            folder = self.wanted
            if folder is None:
                folder = _new_folder(
                    RUNS / _run_name(recipe.data.table or file_name(recipe.data.source or ""))
                )
            elif not self.overwrite and _taken(folder):
                folder = _new_folder(folder.resolve())
            self._claimed = folder
            self.forget_search()
        return self._claimed

    def forget_search(self) -> None:
        for file in (self._claimed / SEARCH).glob(f"*{SUFFIX}") if self._claimed else ():
            file.unlink()

    def write(self, model: Model, predictions: pl.DataFrame, asked: Recipe) -> dict[str, Path]:
        folder = self.claim(asked)
        paths = {name: folder / file for name, file in FILES.items()}
        model.save(paths["model"])
        recipe = model.recipe.changed({**addresses(asked, folder), "data.query": asked.data.query})
        write_text(paths["recipe"], recipe_yaml(recipe.stamped()))
        write_table(predictions, paths["predictions"], Destination(overwrite=True))
        if model.out_of_fold is None:
            paths.pop("out_of_fold").unlink(missing_ok=True)
        else:
            write_table(model.out_of_fold, paths["out_of_fold"], Destination(overwrite=True))
        model.to_html(paths["report"])
        return paths


def run_path(path: Path) -> Path:
    """A run's folder, given that or its model."""
    path = path.expanduser()
    return path.parent if path.is_file() else path


def addresses(recipe: Recipe, folder: Path) -> dict[str, str]:
    """The recipe's tables as seen from a folder, and with no secrets."""
    sources = {path: source for path in TABLE_SETTINGS if (source := recipe.at(path)) is not None}
    return {path: seen_from(without_secrets(source), folder) for path, source in sources.items()}


def with_addresses(recipe: Recipe, tables: dict[str, str], folder: Path) -> Recipe:
    return recipe.changed({path: from_folder(source, folder) for path, source in tables.items()})


def _run_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name.rpartition(":")[2].partition(".")[0]).strip("-") or "run"


def _taken(folder: Path) -> list[str]:
    names = [*FILES.values(), f"{SEARCH}/{HEADER}"]
    return [name.partition("/")[0] for name in names if (folder / name).exists()]


def _new_folder(wanted: Path) -> Path:
    folder, number = wanted, 1
    while True:
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            return folder
        number += 1
        folder = wanted.with_name(f"{wanted.name}-{number}")
