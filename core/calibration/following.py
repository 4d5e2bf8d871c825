"""Headings from the past alone, refined once a second. Live capture and causal conversion both run this."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..body.skeleton import FPS
from .agreement import reconcile
from .drift import DriftFilter
from .features import SAMPLES_A_SECOND, Samples
from .mounting import wrapped
from .search import SEARCH_SAMPLES, Fit

BLOCK_FRAMES = FPS

_FEWEST_SAMPLES, _ENOUGH_SAMPLES = 2 * SAMPLES_A_SECOND, 5 * SAMPLES_A_SECOND
_SURE_ENOUGH = np.radians(15)


class Follower:
    """Searches afresh each time the motion seen has doubled, until there is plenty; from then on only filters."""

    def __init__(self, fit_to: Callable[[Array], Fit], frame: int) -> None:
        """`fit_to` searches in features. `frame` is the pose's last."""
        self._fit_to, self._start = fit_to, frame
        self._blocks: list[tuple[int, Samples]] = []
        self._searched = 0
        self.filter: DriftFilter | None = None
        """None until the motion tells the headings."""
        self.headings = np.zeros((2, 0))
        """(2, S) radians that turn each sensor's world into the take's: in the pose, and at present."""
        self.strays = np.zeros(0)
        """(S,) radians by which each sensor is off a heading that the others share."""

    def advance(self, samples: Samples, frame: int, *, hurry: bool = False) -> None:
        """Take in the samples up to `frame`. With `hurry`, make do with whatever motion there has been."""
        if self.filter:
            self.filter.advance(samples, frame)
        if self._searched < SEARCH_SAMPLES:
            self._blocks += [(frame, samples)] * bool(len(samples))
            self._search(hurry)
        if self.filter:
            headings, self.strays, _ = reconcile(*self.filter.belief.headings(), self.filter.lasting_error)
            headings[1] += self.filter.turned
            if not self.filter.stance.posed:  # nothing then tells a turn of the whole world, so keep it still
                headings -= headings[0, self.filter.stance.front_sensor]
            # The short way from the last estimate, so that the two can be blended.
            self.headings = self.headings + wrapped(headings - self.headings) if self.headings.size else headings

    def _search(self, hurry: bool) -> None:
        seen = sum(len(samples) for _, samples in self._blocks)
        due = min(2 * self._searched, SEARCH_SAMPLES) if self.filter else max(self._searched + 1, _FEWEST_SAMPLES)
        if seen < (1 if hurry and not self.filter else due):
            return
        fit = self._fit_to(Samples.joined([samples for _, samples in self._blocks]).features)
        self._searched = seen
        if self.filter or hurry or seen >= _ENOUGH_SAMPLES or np.median(np.diag(fit.covariance)) < _SURE_ENOUGH**2:
            self.filter = DriftFilter(fit, self._start)
            for frame, samples in self._blocks:
                self.filter.advance(samples, frame)
