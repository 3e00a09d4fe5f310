import os
import shutil
import subprocess
import sys
import textwrap

import pytest
from hypothesis import settings
from tables import QUICK, customers

import fitwright as fw

pytest_plugins = ["servers"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def table():
    return customers(600)


@pytest.fixture(scope="session")
def new_rows():
    return customers(400, seed=1)


@pytest.fixture(scope="session")
def model(table):
    return fw.train(table, "churn", search={"trials": 6}, validation={"folds": 3})


@pytest.fixture(scope="session")
def regressor(table):
    return fw.train(table.drop("churn"), "spend", **QUICK)


@pytest.fixture
def run(tmp_path):
    """Run Python with these arguments, in the test's own folder."""

    def run(*arguments, status=0, **variables):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env={
                name: value
                for name, value in {**os.environ, **variables}.items()
                if value is not None
            },
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def cli(run):
    return lambda *arguments, **options: run("-m", "fitwright", *arguments, **options)


@pytest.fixture
def script(run, tmp_path):
    """Run code as a script with no main guard."""

    def script(code, **options):
        (tmp_path / "script.py").write_text(textwrap.dedent(code))
        return run("script.py", **options)

    return script


@pytest.fixture
def broken(tmp_path):
    """A folder for PYTHONPATH in which each named library is replaced by some code."""

    def broken(**libraries):
        folder = tmp_path / "broken"
        folder.mkdir()
        for name, code in libraries.items():
            (folder / f"{name}.py").write_text(code)
        return str(folder)

    return broken


@pytest.fixture
def own_code(tmp_path):
    """A user's module, which is also in the folder that commands run in."""
    import my_code

    shutil.copy(my_code.__file__, tmp_path)
    return my_code
