"""The `tables` stage."""

from pathlib import Path

from dwm.analysis.numbers import Numbers
from dwm.core.files import atomic_folder
from dwm.core.names import PROTOCOLS
from dwm.report import beyond_tables as beyond
from dwm.report import paper_tables as paper
from dwm.report import study_tables as study
from dwm.report.formats import Table
from dwm.report.ledger import ledger, verdict_table
from dwm.report.regime_tables import loss_terms, regime
from dwm.report.validity_tables import camera, reflexes, validity
from dwm.report.variants import variants

SINGLE = (
    *(paper.table1, paper.table2, paper.table2_companion, paper.table5, ledger, study.zero_action),
    *(study.stability, study.null_future, study.health_table, study.search, study.protocols),
    *(study.world_share, study.with_pusher, variants, regime, loss_terms, verdict_table),
    *(study.idle_fails, study.distances, beyond.standings, beyond.parts, beyond.shifts),
    *(beyond.won_back, beyond.choices, beyond.clutter, validity, reflexes, camera),
)
TWINNED = (paper.table3, paper.table4, study.planning, study.tests)


def all_tables(numbers: Numbers) -> list[Table]:
    return [make(numbers) for make in SINGLE] + [
        make(numbers, p) for make in TWINNED for p in PROTOCOLS
    ]


def write_tables(root: Path) -> None:
    tables = all_tables(Numbers(root))
    with atomic_folder(root / "paper/tables") as draft:
        for table in tables:
            table.write(draft)
