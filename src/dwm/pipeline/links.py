"""How DVC comes to follow what dvc.yaml does not list.

Only `collect` depends on the user's files and on `tasks`. It writes down what the study uses of
them, in its output, on which every other stage depends.
"""

from collections.abc import Iterable
from pathlib import Path

from dwm.core import opened
from dwm.core.layout import RECORDINGS
from dwm.core.plugins import PLUGINS
from dwm.pipeline.cache import provenance_of
from dwm.pipeline.data_files import as_recorded, named_files, sources_of
from dwm.pipeline.definitions import definitions, file_of
from dwm.pipeline.fingerprint import digest, plain
from dwm.pipeline.jobs import Job
from dwm.pipeline.study import Study


def _with_plugins(study: Study) -> list[Job]:
    return [job for job in study.jobs.values() if job.code_now.theirs]


def _data_files(study: Study, root: Path) -> list[Path]:
    """Those that its plug-ins were last seen to read; and those they name, for a job yet to run."""
    found = set[Path]()
    for job in _with_plugins(study):
        last = provenance_of(job.kept(root))
        found |= {Path(name).absolute() for name in last.get("read", ())}
        if not job.made(last):
            found |= named_files(job).keys()
    return sorted(found)


def _other_packages(study: Study) -> list[Path]:
    """The files of any package such as the extras, where a job uses them."""
    sources = {module for job in study.jobs.values() for module in job.modules}
    modules = {name.partition(":")[0] for name in definitions(sources)}
    files = (file_of(name) for name in sorted(modules) if not name.startswith("dwm."))
    return list(filter(None, files))


def inputs_text(study: Study, root: Path) -> str:
    """A line for each thing that it uses, with a digest."""
    tasks = {name: study.params.tasks[name] for name in study.tasks}
    used = {"tasks": digest(study.params.scale, plain(tasks))}
    for job in _with_plugins(study):
        used |= job.code_now.theirs
    if packages := _other_packages(study):
        used["other packages"] = digest(list(map(opened.checksum, packages)))
    used |= as_recorded({file: opened.checksum(file) for file in _data_files(study, root)})
    return "".join(f"{name} {checksum}\n" for name, checksum in used.items())


def link(files: Iterable[Path]) -> None:
    """dvc.yaml lists one folder, with links to those that lie outside the folders it lists."""
    links = Path(RECORDINGS, "links")
    for earlier in links.glob("[0-9]*"):
        if earlier.is_symlink():
            earlier.unlink()
    followed = [Path(RECORDINGS).absolute(), PLUGINS.absolute()]
    elsewhere = (f for f in map(Path.absolute, files) if not any(map(f.is_relative_to, followed)))
    for number, file in enumerate(filter(Path.is_file, dict.fromkeys(elsewhere))):
        links.mkdir(parents=True, exist_ok=True)
        (links / str(number)).symlink_to(file)


def link_inputs(study: Study, root: Path) -> None:
    if study.lenders:  # it has a dvc.yaml of its own, and the links are the lender's
        return
    recordings = [file for job in study.jobs.values() for file in job.reads]
    sources = [file for job in _with_plugins(study) for file in sources_of(job)]
    link([*recordings, *sources, *_other_packages(study), *_data_files(study, root)])
