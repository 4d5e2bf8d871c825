"""The largest input that is accepted. Each limit is far above real use, and is stated in the manual."""

MAX_DURATION_S = 12 * 3600
MAX_UNPACKED_BYTES = 8 * 2**30
MIN_HEIGHT_M = 0.8
MAX_HEIGHT_M = 2.6
MAX_FPS = 1000
MAX_BVH_BYTES = 2**30
MAX_BVH_JOINTS = 500
