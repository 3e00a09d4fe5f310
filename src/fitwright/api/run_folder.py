"""The four files of a run."""

import re
import tempfile
from pathlib import Path

from fitwright.api.runs import Run
from fitwright.data.addresses import file_name, without_secrets
from fitwright.data.writing import write_table
from fitwright.errors import OutputError
from fitwright.model.atomic import write_text
from fitwright.model.file import FILE_NAME
from fitwright.recipe.files import recipe_yaml
from fitwright.recipe.settings import Destination

FILES = {
    "model": FILE_NAME,
    "report": "report.html",
    "recipe": "recipe.yaml",
    "predictions": "predictions.csv",
}
RUNS = Path("runs")


def check_folder(folder: Path | None, overwrite: bool) -> None:
    """Refuse now what would otherwise fail after the training."""
    if folder is not None and not overwrite and (taken := _taken(folder)):
        raise OutputError(
            f"{folder} already holds {', '.join(taken)}. Choose another --out, or add --overwrite."
        )
    place = (folder or RUNS).absolute()
    existing = next(path for path in (place, *place.parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise OutputError(
            f"Cannot write in {existing}: {error.strerror}. Choose another --out."
        ) from None


def write_run(run: Run, folder: Path | None, source: str, overwrite: bool) -> dict[str, Path]:
    """With no folder, or one that another run has filled meanwhile, a new one is made."""
    if folder is None:
        folder = _new_folder(RUNS / _run_name(run.model.recipe.data.table or file_name(source)))
    elif not overwrite and _taken(folder):
        folder = _new_folder(folder.resolve())
    paths = {name: folder / file for name, file in FILES.items()}
    run.model.save(paths["model"])
    write_text(paths["recipe"], recipe_yaml(run.model.recipe, without_secrets(source), folder))
    write_table(run.predictions, paths["predictions"], Destination(overwrite=True))
    run.model.to_html(paths["report"])
    return paths


def _run_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name.rpartition(":")[2].partition(".")[0]).strip("-") or "run"


def _taken(folder: Path) -> list[str]:
    return [file for file in FILES.values() if (folder / file).exists()]


def _new_folder(wanted: Path) -> Path:
    folder, number = wanted, 1
    while True:
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            number += 1
            folder = wanted.with_name(f"{wanted.name}-{number}")
        else:
            return folder
