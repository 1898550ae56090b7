"""Whether a study's cases are the benchmark's. An experiment in the workspace may replace them."""

from dwm.analysis.results import Results
from dwm.core.arrays import read_arrays
from dwm.pipeline.fingerprint import digest

VERSION = 2  # raise it whenever a committed case changes
DIGEST = "3e92dcf915301664"  # of that version's cases
JUDGED_BY = ("cases", "planner_seeds", "offset", "budget", "tolerance", "judged")


def cases_digest(results: Results) -> str:
    """Of each task's physics and protocols, and of every case's start and goal."""
    study, found = results.study, {}
    for name, facts in study["tasks"].items():
        task = study["params"]["tasks"][name]
        protocols = [[task[protocol][key] for key in JUDGED_BY] for protocol in ("paper", "strict")]
        found[name] = [facts["component"]["options"], task["shifts"], protocols]
    for file in results.case_files:
        for name, values in read_arrays(file, "cases")[1].items():
            if name.endswith(("/origin", "/goal", "/lead_in_steps")):
                found[name] = (values.round(2) + 0.0).tolist()  # another CPU may round otherwise
    return digest(found)


def version_of(results: Results) -> int | None:
    return VERSION if cases_digest(results) == DIGEST else None
