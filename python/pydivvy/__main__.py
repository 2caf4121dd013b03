"""``python -m pydivvy`` is the ``divvy`` command."""

from ._launcher import main

main()
