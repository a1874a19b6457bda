import sys
from types import SimpleNamespace

import numpy as np
import pytest

from simulator import InputError
from tests.tables.reading import ROWS, TASKS, read, table

LABELS = {"l.csv": table("task,worker,label", ROWS)}


def text_features(texts, **options):
    return read(
        LABELS | {"t.csv": table("task,text", zip(TASKS, texts, strict=True))}, texts="t.csv", **options
    ).features


@pytest.mark.parametrize(
    ("topics", "filler"),
    [
        (("很好吃", "太难闻"), "的一是在不了有和人这"),
        (("อร่อย", "เหม็น"), "กขคงจฉชซญด"),
        (("acgtacgt", "ttggttgg"), "acgt"),
    ],
)
def test_texts_without_spaces_show_their_topic(topics, filler):
    rng = np.random.default_rng(0)
    texts = [
        "".join([*rng.choice(list(filler), 3), topics[task % 2], *rng.choice(list(filler), 3)]) for task in range(30)
    ]
    features = text_features(texts)
    alike = features.T @ features - 9 * np.eye(30)
    assert (alike.argmax(axis=1) % 2 == np.arange(30) % 2).all()


def test_embeddings_come_from_the_named_model(monkeypatch):
    def model(name):
        if name != "mine":
            raise OSError("not found")
        return SimpleNamespace(encode=lambda texts, **_: [[len(text), 1] for text in texts])

    monkeypatch.setitem(sys.modules, "sentence_transformers", SimpleNamespace(SentenceTransformer=model))
    texts = ["x" * length for length in range(30, 0, -1)]
    assert text_features(texts, embed="mine").tolist() == [list(range(30, 0, -1)), [1] * 30]
    with pytest.raises(InputError, match=r"'other' cannot be loaded \(not found\)"):
        text_features(texts, embed="other")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"pip install .*\[embed\]"):
        text_features(texts, embed="mine")


def test_features_that_are_only_links_leave_none():
    crowd = read(LABELS | {"f.csv": table("task,url", [(task, f"x.org/{task}") for task in TASKS])}, features="f.csv")
    assert crowd.features is None
    assert "'url' of f.csv is left out" in crowd.warnings[0]


def test_a_models_answers_follow_the_tasks():
    files = LABELS | {"m.csv": "task,confidence,label\nt03,0.9,TRUE\nt01,,no\nt02,0.6,refused\nt99,1,yes\n"}
    crowd = read(files, model_answers="m.csv", skip="refused")
    assert crowd.model.answer.tolist() == [0, -1, 1] + [-1] * 27
    np.testing.assert_array_equal(crowd.model.confidence, [np.nan, np.nan, 0.9] + [np.nan] * 27)
    assert crowd.warnings[-1] == "m.csv has no answer for 28 of the 30 tasks."
    with pytest.raises(InputError, match=r"m\.csv, row 4: 'refused'.*`skip`"):
        read(files, model_answers="m.csv")
    assert read(LABELS | {"m.csv": "task,gpt\nt01,yes\n"}, model_answers="m.csv").model.confidence is None
