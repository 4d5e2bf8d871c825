"""How long-running stages talk to whoever started them."""


class Reporter:
    """Hears progress and notes, and drops them. The command line and the add-on override both methods."""

    def progress(self, stage: str, fraction: float) -> None:
        """`fraction` of the named stage is done, from 0 to 1."""

    def note(self, message: str) -> None:
        """Something was decided or corrected that the user should know of."""


SILENT = Reporter()
