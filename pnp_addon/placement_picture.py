"""A figure, seen from the front, with a dot where each sensor goes."""

from functools import cache

import bpy.utils.previews

SITE_LABELS = {
    "left_forearm": "Left Forearm",
    "right_forearm": "Right Forearm",
    "left_lower_leg": "Left Lower Leg",
    "right_lower_leg": "Right Lower Leg",
    "head": "Head",
    "pelvis": "Pelvis",
}
_COLOURS = {"free": (0.25, 0.55, 1.0), "good": (0.3, 0.85, 0.35), "bad": (1.0, 0.25, 0.2), "wanted": (1.0, 0.75, 0.1)}
_PIXELS = 256
# The picture is a unit square, with x = 0 in its middle. The left half mirrors the right.
_LIMBS = (
    (0.90j, 0.92j, 0.055),
    (0.84j, 0.8j, 0.025),
    (0.025 + 0.75j, 0.02 + 0.54j, 0.06),
    (0.1 + 0.78j, 0.17 + 0.64j, 0.028),
    (0.17 + 0.64j, 0.25 + 0.47j, 0.022),
    (0.045 + 0.5j, 0.065 + 0.29j, 0.038),
    (0.065 + 0.29j, 0.075 + 0.04j, 0.028),
)
_PLACES = (0.222 + 0.53j, -0.222 + 0.53j, 0.067 + 0.23j, -0.067 + 0.23j, 0.93j, 0.55j)
_DOT_RADIUS = 0.034


def picture(states: tuple[str, ...]) -> int:
    """The icon for these states of the sites, each a key of `_COLOURS`."""
    key = " ".join(states)
    if key not in _previews():
        preview = _previews().new(key)
        preview.image_size = (_PIXELS, _PIXELS)
        preview.image_pixels_float.foreach_set(_paint(states))
    return _previews()[key].icon_id


def release_pictures() -> None:
    if _previews.cache_info().currsize:
        bpy.utils.previews.remove(_previews())
        _previews.cache_clear()


@cache
def _previews() -> bpy.utils.previews.ImagePreviewCollection:
    return bpy.utils.previews.new()


def _paint(states: tuple[str, ...]) -> object:
    import numpy as np

    steps = (np.arange(_PIXELS) + 0.5) / _PIXELS
    points = steps - 0.5 + 1j * steps[:, None]
    mirrored = np.abs(points.real) + 1j * points.imag
    layers = []
    for start, end, radius in _LIMBS:
        nearest = start + (end - start) * ((mirrored - start) / (end - start)).real.clip(0, 1)
        layers.append((np.abs(mirrored - nearest) - radius, (0.62, 0.62, 0.62)))
    for place, state in zip(_PLACES, states, strict=True):
        outside = np.abs(points - place) - _DOT_RADIUS
        layers += [(outside - 0.007, (0.1, 0.1, 0.1)), (outside, _COLOURS[state])]
    pixels = np.zeros((_PIXELS, _PIXELS, 4))
    for outside, colour in layers:
        pixels += (0.5 - outside * _PIXELS).clip(0, 1)[..., None] * ((*colour, 1) - pixels)
    return pixels.astype(np.float32).ravel()
