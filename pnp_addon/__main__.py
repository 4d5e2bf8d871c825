"""`python -m pnp_mocap.pnp_addon ...`: the add-on's command, on the bpy module from PyPI and with no zip installed."""

import os
import sys

from . import registration
from .command_line import main

registration.register()
status = main(sys.argv[1:])
# The bpy module can hang at a normal exit.
sys.stdout.flush()
sys.stderr.flush()
os._exit(status)
