"""All that a study reads: checked and keyed first, and only then copied into the store."""

from dataclasses import dataclass

from sweep.catalogue.locations import missing_for, missing_vectors, vectors_file
from sweep.corpus.ingest import ingest
from sweep.corpus.survey import Survey, survey
from sweep.display import Display
from sweep.errors import require_extra
from sweep.grid.expand import expand
from sweep.grid.work import Work
from sweep.store.keys import key_of_file
from sweep.store.records import Plan
from sweep.store.store import Store
from sweep.study.schema import Study
from sweep.vectors.files import ingest_vectors


@dataclass(frozen=True)
class Inputs:
    study: Study
    surveys: list[Survey]
    vectors: dict[str, str]  # the key of each name or path

    @classmethod
    def survey(cls, study: Study, store: Store, display: Display) -> "Inputs":
        """Writes nothing, and leaves out what is still to be fetched."""
        surveys = []
        for entry in study.datasets:
            if entry.spellcheck:
                require_extra("spelling", "spellcheck", "symspellpy", "wordfreq")
            if not missing_for(entry):
                display.stage(f"Reading {entry.name}")
                surveys.append(survey(entry, store))
                display.notes(entry.name, surveys[-1].corpus.notes)
        names = {model.pretrained for model in study.models if model.pretrained}
        vectors = {
            name: key_of_file(vectors_file(name)) for name in names if not missing_vectors(name)
        }
        return cls(study, surveys, vectors)

    def grid(self) -> tuple[Plan, Work]:
        corpora = {each.entry.name: each.corpus for each in self.surveys}
        return expand(self.study, corpora, self.vectors)

    def ingest(self, store: Store, display: Display) -> None:
        store.create()
        for each in self.surveys:
            if each.to_store:
                display.stage(f"Storing {each.entry.name}")
                ingest(each, store)
        for name, key in self.vectors.items():
            if key not in store.vectors:
                display.stage(f"Storing the vectors {vectors_file(name).name}")
                ingest_vectors(vectors_file(name), key, store)
