"""The datasets and vectors of a study. They are checked first, and only then stored."""

from dataclasses import dataclass

from sweep.data.catalogue.fetching import fetch_missing, to_fetch
from sweep.data.catalogue.locations import missing_for, missing_vectors, vectors_file
from sweep.data.corpus.ingest import ingest
from sweep.data.corpus.scan import Scan, scan_dataset
from sweep.data.pairs import report_pairs
from sweep.data.vectors.files import ingest_vectors
from sweep.errors import require_extra
from sweep.progress import Progress, Silent
from sweep.store.keys import key_of_file
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.kinds import AugmentEntry
from sweep.study.schema import Study


@dataclass(frozen=True)
class Inputs:
    """A study with the scan of each of its datasets, and the key of each set of vectors."""

    study: Study
    scans: list[Scan]
    vectors: dict[str, str]  # the key of each name or path

    @classmethod
    def scan(cls, study: Study, store: Store, progress: Progress) -> "Inputs":
        """Check, split and key each dataset. This writes nothing, and skips what needs fetching."""
        scans = []
        for name, entry in {each.corpus_name: each for each in study.datasets}.items():
            if entry.spellcheck:
                require_extra("spelling", "spellcheck", "symspellpy", "wordfreq")
            if not missing_for(entry):
                progress.stage(f"Reading {name}")
                scans.append(scan_dataset(entry, store))
                progress.notes(name, scans[-1].corpus.notes)
        copied = (
            x for each in study.remedies or () if isinstance(each, AugmentEntry) for x in each.noise
        )
        report_pairs((*study.noise, *(study.test_noise or ()), *copied), progress)
        names = {model.pretrained for model in study.models if model.pretrained}
        vectors = {
            name: key_of_file(vectors_file(name)) for name in names if not missing_vectors(name)
        }
        return cls(study, scans, vectors)

    @classmethod
    def fetch_and_scan(cls, study: Study, store: Store, progress: Progress) -> "Inputs":
        """Download what the study names from the catalogue and lacks, and then scan everything."""
        if missing := to_fetch(study):
            cls.scan(study, store, Silent())  # bad input should not wait for a download
            fetch_missing(missing, progress)
        return cls.scan(study, store, progress)

    @property
    def corpora(self) -> dict[str, Corpus]:
        """Each dataset's corpus, by its name."""
        return {each.entry.corpus_name: each.corpus for each in self.scans}

    def ingest(self, store: Store, progress: Progress) -> None:
        """Copy into the store the rows and vectors that it lacks."""
        store.create()
        for each in self.scans:
            if each.to_store:
                progress.stage(f"Storing {each.entry.name}")
                ingest(each, store)
        for name, key in self.vectors.items():
            if key not in store.vectors:
                progress.stage(f"Storing the vectors {vectors_file(name).name}")
                ingest_vectors(vectors_file(name), key, store)
