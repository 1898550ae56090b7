"""The plain forms that have a quicker one. Once one is edited, it runs as it is written."""

import inspect
import sys
import textwrap
from collections.abc import Callable
from functools import cache

from dwm.core.syntax import parse, tree_digest

# Of each as it was when its quicker form was found to agree with it. To get the speed back after
# an edit, make the same change in the quicker form; tests/test_fast.py then gives the new digest.
DIGESTS = {
    "Head": "49a00aef3e8b4f00",
    "Block": "2f5a03ec2f0ebdbc",
    "Predictor": "60418dc8781297fd",
    "stacked": "67fe56179e853a70",
    "ConvEncoder": "4488c5b5819e90a9",
    "Pixels": "9de685e561fe1d52",
    "Moments": "c76f35900d2077c1",
    "ViTEncoder": "cafff1fa1da04db6",
    "sigreg": "b58f86924ac0119c",
    "WorldHead": "5d21fe4d898f745a",
    "DWMLoss.forward": "d0a04d1a31699740",
}


def digest_of(form: Callable) -> str:
    return tree_digest(parse(textwrap.dedent(inspect.getsource(form))))


@cache
def is_edited(form: Callable) -> bool:
    """Of a class or a function. It says so, once."""
    name = form.__qualname__
    if digest_of(form) == DIGESTS.get(name):
        return False
    print(f"dwm: {name} was edited, so it runs as written, with no quicker form", file=sys.stderr)
    return True
