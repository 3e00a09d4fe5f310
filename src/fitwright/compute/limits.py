"""The cores and memory that this process may use, inside a container too."""

from collections.abc import Iterator
from pathlib import Path

import loky
import psutil

CGROUP_ROOT = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")


def allowed_cores(wanted: int | None = None) -> int:
    # loky reads affinity and the root group's quota, but not that of a nested group.
    counts = [loky.cpu_count(), *_cpu_quotas()]
    return max(1, min(counts if wanted is None else [wanted, *counts]))


def free_memory(limit_gb: float | None = None) -> int:
    """Bytes that this process and its workers may still take."""
    room = [psutil.virtual_memory().available, *_memory_room()]
    if limit_gb is not None:
        room.append(int(limit_gb * 1e9) - psutil.Process().memory_info().rss)
    return max(0, min(room))


def _cpu_quotas() -> Iterator[int]:
    for folder in _groups("cpu"):
        quota = _numbers(folder / "cpu.max") or (
            _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        )
        if len(quota) == 2:
            yield -(-quota[0] // quota[1])


def _memory_room() -> Iterator[int]:
    for folder in _groups("memory"):
        if limit := _numbers(folder / "memory.max") or _numbers(folder / "memory.limit_in_bytes"):
            words = _words(folder / "memory.stat")
            used = dict(zip(words[::2], words[1::2], strict=False))
            # File cache is left out, as the kernel gives it back under pressure.
            held = ("total_rss", "total_shmem") if "total_rss" in used else ("anon", "shmem")
            yield limit[0] - sum(int(used.get(name, 0)) for name in held)


def _groups(controller: str) -> Iterator[Path]:
    """This process's control groups and their parents, in both layouts of cgroups."""
    for line in _words(OWN_CGROUPS):
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            root = CGROUP_ROOT / controller if controllers else CGROUP_ROOT
            yield from (root / group for group in (own, *own.parents))


def _words(file: Path) -> list[str]:
    try:
        return file.read_text().split()
    except OSError:
        return []


def _numbers(file: Path) -> list[int]:
    return [int(word) for word in _words(file) if word.isdigit()]
