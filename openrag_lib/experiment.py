"""The name under which released notebooks import what `legacy.py` keeps for them."""

from openrag_lib import legacy

legacy.install()
