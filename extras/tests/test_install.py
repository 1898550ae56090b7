"""One wheel has both packages, and the committed cases."""

from helpers import shell

from tests.test_install import install

USE = """
import dwm, dwm_extras
from dwm.cli.main import main
print(dwm_extras.__file__)
for stage in ("collect", "train", "plan"):
    main([stage, "reacher_w", "--scale", "smoke", *["--method=compact"] * (stage != "collect")])
print(dwm.evaluate(lambda frames, past, goal, steps_left: 0 * past[:, 0], "TwoRoom-W"))
"""


def test_a_wheel_trains_compact_and_scores_an_agent(tmp_path):
    site = install(tmp_path, "src", "extras/dwm_extras", "extras/data/results")
    (tmp_path / "use.py").write_text(USE)
    said = shell(tmp_path, f"PYTHONPATH={site} python use.py")
    assert str(site) in said and "Compact" in said and "simulator" in said
