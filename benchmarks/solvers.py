"""The solvers, from calibrated sensors to a grounded pose, and sensor synthesis, on one core. Needs torch.

The baseline is one step of networks of the PNP paper's size (five LSTMs of 3 x 512 units) in torch, which is about
half of what the paper's program does for a frame. It is timed before and after each solver, and the faster counts.
"""

import argparse
import time
from functools import partial

import numpy as np
import torch
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.sites import SITES, site_offsets
from pnp_mocap.core.options import Options
from pnp_mocap.core.solvers.dispatch import solve
from pnp_mocap.core.synthesis.placement import sensor_paths
from pnp_mocap.core.synthesis.profiles import PROFILES
from pnp_mocap.core.synthesis.take import (
    MOUNTING_ERROR,
    WORLD_ERROR,
    miscalibrated,
    perfectly_calibrated,
    synthesize_take,
)
from timing import cpu_seconds

SYNTHESIS_CLIPS = 32


@torch.inference_mode()
def baseline_seconds() -> float:
    chain = {torch.nn.LSTM(size, 512, num_layers=3): torch.zeros(2, 3, 512) for size in (60, 60, 114, 144, 144)}

    def frame() -> None:
        for lstm, state in chain.items():
            state[0], state[1] = lstm(torch.ones(1, lstm.input_size), (state[0], state[1]))[1]

    return float(np.median([cpu_seconds(frame) for _ in range(100)]))


def synthesize_many() -> float:
    """Returns the seconds of motion that it simulated."""
    walk, rng = stroll(), np.random.default_rng(0)
    rotations, positions = (values[:, None].repeat(SYNTHESIS_CLIPS, 1).astype(np.float32) for values in walk.world())
    paths = sensor_paths(rotations, positions, SITES, site_offsets(walk.offsets, SITES), rng)
    miscalibrated(perfectly_calibrated(paths, PROFILES["consumer"], rng), MOUNTING_ERROR, WORLD_ERROR, rng)
    return SYNTHESIS_CLIPS * walk.duration


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, nargs="+", default=[10, 300], help="lengths of the takes")
    torch.set_num_threads(1)
    torch.backends.mkldnn.enabled = False  # torch's faster setting for single frames
    for seconds in parser.parse_args().seconds:
        take = synthesize_take(stroll(seconds - 6))
        for solver in ("live", "offline"):
            solve(take[:60], Options(solver=solver))
            before = baseline_seconds()
            frame = cpu_seconds(partial(solve, take, Options(solver=solver))) / len(take)
            baseline = min(before, baseline_seconds())
            print(
                f"{solver:8}{seconds:6.0f} s take: {1000 * frame:.3f} ms a frame, "
                f"{baseline / frame:.1f}x as fast as the baseline's {1000 * baseline:.2f} ms"
            )
    start = time.process_time()
    print(f"synthesis of {SYNTHESIS_CLIPS} clips: {synthesize_many() / (time.process_time() - start):.0f}x real time")


if __name__ == "__main__":
    main()
