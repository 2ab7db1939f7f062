"""`gc`: what no current study of a store needs, and freeing it.

A study is current until every folder that ran it has run something else in its place. Answers and
saved models lie in the folders, and so are out of reach. So is any file that no key names.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sweep.errors import BadInput
from sweep.progress import Silent
from sweep.running.heartbeat import SWEEPER, Heartbeat
from sweep.store.folder import Folder
from sweep.store.keys import is_key
from sweep.store.path import StorePath
from sweep.store.plans import Plan
from sweep.store.store import Store

# The parts of a store that are swept. What points to other things goes first, so that an
# interrupted sweep leaves nothing that points to nothing.
KINDS = {
    "plans": "plans of earlier runs",
    "corpora": "records of datasets",
    "scores": "scores and predictions",
    "failures": "errors",
    "checkpoints": "checkpoints",
    "sets": "sets of rows",
    "vectors": "word vectors",
    "sentence-vectors": "encoders' vectors",
    "existing": "copies of stressed models",
}


@dataclass(frozen=True)
class Garbage:
    kept: tuple[str, ...]  # the names of the current studies
    sizes: dict[str, dict[str, int]]  # in bytes: by a key of `KINDS`, and then by file or folder

    @property
    def size(self) -> int:
        return sum(sum(each.values()) for each in self.sizes.values())


def find_garbage(folder: Folder) -> Garbage:
    """This writes nothing. Raises `BadInput` while a command is computing in the store."""
    store = folder.store
    _require_idle(store)
    plans = _current_plans(folder)
    needed = {*plans, *(key for plan in plans.values() for key in _keys_of(plan))}
    corpora = store.corpora.intact().items()
    needed |= {key for key, x in corpora if {x.train.key, x.test.key} <= needed}
    scored = store.scores.keys()
    is_done = all(scored.issuperset(x.score_keys) for plan in plans.values() for x in plan.cells)
    sizes: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for kind in (each for each in KINDS if is_done or each != "checkpoints"):
        for path, size in (store.root / kind).sizes().items():
            name = path.partition("/")[0]
            if is_key(key := name.partition(".")[0]) and key not in needed:
                sizes[kind][name] += size
    return Garbage(tuple(sorted({plan.name for plan in plans.values()})), dict(sizes))


def free(garbage: Garbage, folder: Folder) -> Garbage:
    """Delete those of these files that are still garbage, and give them."""
    store = folder.store
    with Heartbeat(Silent(), folder).beating(SWEEPER):
        _require_idle(store)
        store.create()  # which writes the records that were converted on opening
        now = find_garbage(Folder(folder.path, None if folder.has_own_store else store.uri))
        sizes = {
            kind: {name: size for name, size in own.items() if name in garbage.sizes.get(kind, ())}
            for kind, own in now.sizes.items()
        }
        for path in _in_safe_order(sizes, store):
            path.delete()
    return Garbage(now.kept, sizes)


def _in_safe_order(sizes: dict[str, dict[str, int]], store: Store) -> Iterator[StorePath]:
    """A record proves its tables complete, so it goes before them."""
    for kind, names in sizes.items():
        for name in sorted(names, key=lambda name: not name.endswith(".json")):
            yield store.root / kind / name


def _require_idle(store: Store) -> None:
    """A running command may be about to reuse anything, so nothing is safe to take."""
    for key, activity in store.running().items():
        if key != SWEEPER:
            raise BadInput(
                f"The run in {activity.folder} on {activity.host} is using the store {store.uri}. "
                "Nothing was freed. Try again when it has ended."
            )


def _current_plans(folder: Folder) -> dict[str, Plan]:
    """Give every plan but those that are known to have been replaced in all their folders."""
    store = folder.store
    if not folder.begun:
        folder.plans()  # which refuses a folder whose study is not in this store
    records = [store.folders[key] for key in store.folders.keys()]  # noqa: SIM118
    held = {*folder.plan_keys, *(key for each in records for key in each.plans.values())}
    replaced = {key for each in records for key in each.earlier} - held
    begun = {str(n): each.begun for n, each in enumerate(records) if each.begun}
    return begun | {key: store.plans[key] for key in store.plans.keys() - replaced}


def _keys_of(plan: Plan) -> Iterator[str | None]:
    yield from (*plan.uses, *plan.spell_checked.values())
    for corpus in plan.corpora.values():
        yield from (part.key for part in (corpus.train, corpus.test, corpus.filler) if part)
    for cell in plan.cells:
        yield from (cell.key, cell.train_set, *cell.score_keys)
        yield from (each.test_set for each in cell.evaluations)
