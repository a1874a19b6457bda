"""Lets MkDocs show the published figures, which live outside docs/ so that the README can show them too."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

_PUBLISHED = Path(__file__).parents[2] / "results" / "published"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for path in sorted(_PUBLISHED.iterdir()):
        files.append(File.generated(config, f"published/{path.name}", abs_src_path=str(path)))
    return files


def on_page_markdown(markdown: str, **context: object) -> str:
    return markdown.replace("../results/published/", "published/")
