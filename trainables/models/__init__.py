"""Every model, by the name that a study gives it."""

from trainables.model import Model
from trainables.models.char_cnn import CharCnn
from trainables.models.char_word import CharWordAttention, CharWordRnn
from trainables.models.committee import Committee
from trainables.models.encoder import Encoder
from trainables.models.fasttext import FastText
from trainables.models.fasttext_gru import FastTextGru
from trainables.models.ngram_svm import NgramSvm
from trainables.models.svm import Svm
from trainables.models.transformer import Transformer
from trainables.models.word_cnn import WordCnn

MODELS: dict[str, type[Model]] = {
    model.kind: model
    for model in (
        Svm,
        NgramSvm,
        Committee,
        FastText,
        WordCnn,
        CharCnn,
        FastTextGru,
        CharWordRnn,
        CharWordAttention,
        Transformer,
        Encoder,
    )
}
