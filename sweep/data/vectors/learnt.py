"""Word vectors that are learnt from the training texts, as `vectors: train` asks."""

from dataclasses import dataclass

from sweep.data.vectors.stored import save
from sweep.store.keys import definition, key_of
from sweep.store.store import Store
from trainables.skipgram import Skipgram
from trainables.texts import Texts


@dataclass(frozen=True)
class LearntVectors:
    """The vectors that one method learns from one training set."""

    method: Skipgram
    train_set: str  # before noise, so that all cells of a dataset share them

    @property
    def key(self) -> str:
        """The key under which the store keeps these vectors."""
        return key_of(definition(self.method), self.train_set)

    def learn(self, store: Store) -> None:
        """Learn the vectors, and store them."""
        save(store, self.key, self.method.learn(Texts.of(store.documents(self.train_set)["text"])))
