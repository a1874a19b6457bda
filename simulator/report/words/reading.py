"""How a job's files were understood, in words. A wrong reading pays the wrong people, so it comes before the money."""

from pathlib import PurePath

from simulator.report.story import Section
from simulator.report.words.phrases import counted, series
from simulator.summaries.reading import FileSummary, ReadingSummary

_LONGEST_SAMPLE = 40  # Characters, which show a whole UUID but only the start of a text.
_WHY_DROPPED = {
    "rejected": "that the export marks as rejected, cancelled or unfinished",
    "blank": "left blank",
    "skipped": "that the worker declined to give, or that you asked to skip",
    "repeated": "that repeated the same worker's answer",
    "conflicting": "that contradicted the same worker's answer",
    "without_features": "on tasks that lack features",
    "excluded": "by workers whom you excluded",
    "filtered": "that did not meet your conditions",
}


def reading_section(reading: ReadingSummary, *, in_terminal: bool = False) -> Section:
    counts = [f"'{name}' {count:,}" for name, count in reading["class_counts"].items()]
    paragraphs = [
        *_file_sentences(reading["files"]),
        f"Workers: {reading['workers']:,}, such as {_quoted(reading['sample_workers'])}.",
        f"Tasks: {reading['tasks']:,}, such as {_quoted(reading['sample_tasks'])}.",
        f"Answers: {reading['labels']:,}, such as {_quoted(reading['sample_answers'])}.",
        f"Answers in each class: {series(counts)}.",
        _dropped_sentence(reading["dropped"]),
    ]
    if reading["unpaid_questions"]:
        paragraphs.append(f"Other questions, which are not paid: {_quoted(reading['unpaid_questions'])}.")
    return Section("How the files were read", paragraphs + reading["notes"], in_terminal=in_terminal)


def _file_sentences(files: list[FileSummary]) -> list[str]:
    """A sentence for each way of reading, since a folder may hold a thousand files that are all read alike."""
    names_by_reading: dict[str, list[str]] = {}
    for file in files:
        reading = (
            f"as {file['layout']}. Workers come from {file['worker_origin']}, tasks from {file['task_origin']}, and "
            f"answers from {file['label_origin']}."
        )
        names_by_reading.setdefault(reading, []).append(PurePath(file["file"]).name)
    sentences = []
    for reading, (first, *others) in names_by_reading.items():
        subject = f"{first} and {counted(len(others), 'other file')} were" if others else f"{first} was"
        sentences.append(f"{subject} read {reading}")
    return sentences


def _dropped_sentence(dropped: dict[str, int]) -> str:
    if not dropped:
        return "No answer was dropped."
    parts = []
    for reason, count in dropped.items():
        unit = "row" if reason == "filtered" else "answer"
        parts.append(f"{counted(count, unit)} {_WHY_DROPPED[reason]}")
    return f"Dropped and not paid: {'; '.join(parts)}."


def _quoted(samples: list[str]) -> str:
    shortened = [sample if len(sample) <= _LONGEST_SAMPLE else sample[:_LONGEST_SAMPLE] + "…" for sample in samples]
    return series([f"'{sample}'" for sample in shortened])
