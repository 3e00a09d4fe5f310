"""Saving, moving and loading."""

import json
import pickle
import shutil
import zipfile

import numpy as np
import pytest

import fitwright as fw


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "first" / "model.fw")
    return tmp_path / "first" / "model.fw"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    change(parts)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_a_moved_model_predicts_the_same_in_a_new_process(model, saved, new_rows, script, tmp_path):
    shutil.copytree(saved.parent, tmp_path / "moved ü")
    shutil.rmtree(saved.parent)
    new_rows.write_parquet(tmp_path / "rows.parquet")
    script("""
        import numpy as np
        import fitwright as fw
        model = fw.load("moved ü/model.fw")
        np.save("out.npy", model.predict_proba("rows.parquet"))
    """)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), model.predict_proba(new_rows))


def test_all_that_a_model_shows_survives(model, saved):
    loaded = fw.load(saved)
    assert loaded.to_dict() == model.to_dict()
    assert loaded.recipe == model.recipe


def test_stored_paths_are_relative_with_forward_slashes_and_nothing_is_pickled(saved):
    with zipfile.ZipFile(saved) as archive:
        for name in archive.namelist():
            assert "\\" not in name
            assert not name.startswith("/")
            assert not archive.read(name).startswith(pickle.PROTO)
        assert b"/tmp" not in archive.read("manifest.json")


def test_a_model_holds_no_path_of_the_machine_that_trained_it(table, tmp_path):
    table.write_csv(tmp_path / "private.csv")
    fw.train(tmp_path / "private.csv", "churn", search={"trials": 4}).save(tmp_path / "model.fw")
    with zipfile.ZipFile(tmp_path / "model.fw") as archive:
        assert not any(tmp_path.name.encode() in archive.read(name) for name in archive.namelist())


def test_an_array_of_pickled_objects_is_refused(saved, tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], dtype=object))
    objects = (tmp_path / "objects.npy").read_bytes()
    rewrite(saved, lambda parts: parts.update({n: objects for n in parts if n.endswith(".npy")}))
    with pytest.raises(fw.ModelFileError, match="damaged"):
        fw.load(saved)


def test_a_newer_file_asks_for_an_upgrade(saved):
    def make_newer(parts):
        manifest = json.loads(parts["manifest.json"]) | {"format_version": 99, "written_by": "9.0"}
        parts["manifest.json"] = json.dumps(manifest)

    rewrite(saved, make_newer)
    with pytest.raises(fw.ModelFileError, match=r"newer fitwright \(9.0.*Upgrade"):
        fw.load(saved)


def test_any_damage_is_an_error_or_harmless(model, saved, new_rows):
    content, random = saved.read_bytes(), np.random.default_rng(0)
    expected = model.predict_proba(new_rows[:5])
    for damaged in (b"", b"text", content[: len(content) // 2], content[:-10]):
        saved.write_bytes(damaged)
        with pytest.raises(fw.ModelFileError, match="damaged"):
            fw.load(saved)
    for place in random.integers(len(content), size=60):
        saved.write_bytes(content[:place] + bytes([content[place] ^ 0xFF]) + content[place + 1 :])
        try:
            loaded = fw.load(saved)
        except fw.ModelFileError:
            continue
        np.testing.assert_array_equal(loaded.predict_proba(new_rows[:5]), expected)


def test_an_absent_file_and_an_impossible_place_are_named(model, saved):
    with pytest.raises(fw.ModelFileError, match="does not exist"):
        fw.load(saved.with_name("other.fw"))
    with pytest.raises(fw.OutputError, match="Cannot write"):
        model.save(saved / "inside.fw")
