"""What a performer does before a take, so that the log can be calibrated."""

import numpy as np

from .. import quaternions
from ..body.choreography import stroll
from ..body.motion import Motion
from ..body.skeleton import FPS, standing_height, stature
from ..body.splicing import blend, facing, turned
from ..curves import ease

_BLEND_FRAMES = FPS
_RUN_UP_S = 0.1


def with_lead_in(motion: Motion, pose: str = "n-pose") -> tuple[Motion, float]:
    """The motion at 60 Hz and unchanged, after a still pose, a few steps and a blend; and the seconds they add."""
    motion = motion.resampled(FPS)
    steps = stroll(3.5, wave_s=0, pose=pose, turn_rate=0, height=stature(motion.offsets))
    steps = turned(steps, facing(motion.rotations[0, 0]))

    # Run the first frame's velocities backwards, dying away, so that the blend arrives with no jolt.
    frames_before = np.arange(-_BLEND_FRAMES, 0)
    run_up = _RUN_UP_S * FPS * np.tanh(frames_before / (_RUN_UP_S * FPS))
    second = min(1, len(motion) - 1)
    poses = quaternions.slerp(motion.rotations[0], motion.rotations[second], run_up[:, None])
    path = motion.translation[0] + np.outer(run_up, motion.translation[second] - motion.translation[0])
    weight = ease(1 + frames_before / _BLEND_FRAMES)

    lift = standing_height(motion.offsets) - steps.translation[0, 2]
    walked = steps.translation + np.append((path[0] - steps.translation[-1])[:2], lift)
    fade = blend(np.broadcast_to(steps.rotations[-1], poses.shape), poses, weight)
    rotations = np.concatenate([steps.rotations, fade, motion.rotations])
    translation = np.concatenate([walked, walked[-1] + (path - walked[-1]) * weight[:, None], motion.translation])
    return Motion(FPS, rotations, translation, motion.offsets), (len(rotations) - len(motion)) / FPS
