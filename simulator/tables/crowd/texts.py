"""The tasks' texts to a few features each."""

import re
from collections import Counter
from typing import Any

import numpy as np

from simulator.arrays import Floats
from simulator.errors import InputError, require
from simulator.spelling import option

TEXT_DIMENSIONS = 50  # More would keep more of the texts, but the time to train grows with the square of this.
_ROUNDING_NOISE = 1e-9  # Each text's vector has length 1, so a feature that varies less than this holds only rounding.
_SAMPLE_TEXTS = 2000  # This many texts show whether words recur, without a second pass over them all.
_LEAST_SHARE_RECURRING = 0.1  # Prose is well above this share of words that recur, and codes or hashtags are near 0.

# Thai, Lao, Tibetan, Burmese, Khmer, kana and Chinese characters are written without spaces between words.
_UNSPACED = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]+")
_WORD = re.compile(r"[\w\u0900-\u0963\u0970-\u0dff]{2,}")  # \w alone leaves out the vowel signs of India's scripts.


def text_features(file: str, texts: list[str], model: str | None) -> Floats:
    """An array of [feature, text]: TF-IDF weights, or the named model's embeddings, reduced by a truncated SVD."""
    from sklearn.decomposition import TruncatedSVD

    vectors: Any = _embeddings(texts, model) if model else _tf_idf(file, texts)  # [text, dimension]
    if vectors.shape[1] <= TEXT_DIMENSIONS:
        dense = vectors if model else vectors.toarray()
        return np.asarray(dense.T)
    with np.errstate(invalid="ignore", divide="ignore"):  # Identical texts have no variance to explain.
        features = TruncatedSVD(TEXT_DIMENSIONS, random_state=0).fit_transform(vectors).T
    # A feature that holds only rounding is set to zero, or it would be blown up when features are standardised.
    varies = features.std(axis=1, keepdims=True) > _ROUNDING_NOISE
    return np.where(varies, features, 0.0)


def _tf_idf(file: str, texts: list[str]) -> Any:
    """A sparse matrix of [text, term]."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    require(any(map(_terms, texts)), f"{file}: the texts have no words. Check {option('texts')}, or leave it out.")
    if _share_words(texts):
        return TfidfVectorizer(sublinear_tf=True, analyzer=_terms).fit_transform(texts)
    # Texts that share no words, such as hashtags or DNA, may still share short runs of letters.
    return TfidfVectorizer(sublinear_tf=True, analyzer="char", ngram_range=(2, 4)).fit_transform(texts)


def _share_words(texts: list[str]) -> bool:
    step = len(texts) // _SAMPLE_TEXTS + 1
    texts_using = Counter(term for text in texts[::step] for term in set(_terms(text)))
    recurring_uses = sum(count for count in texts_using.values() if count > 1)
    return recurring_uses >= _LEAST_SHARE_RECURRING * texts_using.total()


def _terms(text: str) -> list[str]:
    """The words of a text. In a script that has no spaces, each character and each pair of neighbours is a word."""
    terms: list[str] = _WORD.findall(_UNSPACED.sub(" ", text.lower()))
    for run in _UNSPACED.findall(text):
        terms.extend(run)
        terms.extend(run[start : start + 2] for start in range(len(run) - 1))
    return terms


def _embeddings(texts: list[str], model: str) -> Floats:
    try:
        from sentence_transformers import SentenceTransformer  # type: ignore[import-not-found, unused-ignore]
    except ImportError as error:
        raise InputError(
            f"{option('embed')} needs sentence-transformers. In a checkout: pip install '.[embed]'."
        ) from error
    try:
        encoder = SentenceTransformer(model)
    except Exception as error:  # Loading can fail in the hub, the network or the model's own files.
        cause = str(error).strip().split("\n")[0]
        raise InputError(
            f"{option('embed')}: '{model}' cannot be loaded ({cause}). Name a folder or a model on Hugging Face, such "
            "as sentence-transformers/all-MiniLM-L6-v2."
        ) from error
    return np.asarray(encoder.encode(texts, normalize_embeddings=True, show_progress_bar=False), dtype=float)
