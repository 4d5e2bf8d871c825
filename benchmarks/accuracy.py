"""The tables and the plot of docs/accuracy.md, from a folder of NAME.truth.npz and NAME.imu.npz."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from pathlib import Path

import numpy as np
from pnp_mocap.core import quaternions
from pnp_mocap.core.biomechanics.model import ANGLE
from pnp_mocap.core.biomechanics.projection import joint_angles
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.body.sites import SITES, site_offsets
from pnp_mocap.core.body.skeleton import FOOT_POINTS, FPS, JOINT, local_rotations
from pnp_mocap.core.calibration.take import CalibratedTake
from pnp_mocap.core.curves import ease
from pnp_mocap.core.options import Options
from pnp_mocap.core.pipeline import solve_take
from pnp_mocap.core.plots import Chart, charts_svg
from pnp_mocap.core.synthesis.profiles import PROFILES
from pnp_mocap.core.synthesis.take import synthesize_take
from pnp_mocap.core.training.metrics import Truth, mean_scores, score
from pnp_mocap.core.training.terrain import is_a_walk, on_stairs
from scipy.ndimage import grey_opening

Pair = tuple[Truth, CalibratedTake]
SOLVERS = ("offline", "live")
COLUMNS = (
    "sip_deg",
    "limb_deg",
    "position_cm",
    "drift_percent",
    "slide_cm_s",
    "floor_cm",
    "jitter_km_s3",
    "lag_frames",
)


def scores(pairs: Sequence[Pair], **options: str) -> list[dict[str, float]]:
    return [score(truth, solve_take(take, Options(**options))) for truth, take in pairs]


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def simulated(pairs: Sequence[Pair], simulate: Callable[..., CalibratedTake] = synthesize_take) -> list[Pair]:
    return [(truth, simulate(truth.motion, seed=seed)) for seed, (truth, _) in enumerate(pairs)]


def at_the_ankles(motion: Motion, seed: int) -> CalibratedTake:
    places = site_offsets(motion.offsets, SITES)
    for side in ("left", "right"):
        places[SITES.index(f"{side}_lower_leg"), 2] = 0.88 * motion.offsets[JOINT[f"{side}_ankle"], 2]
    return synthesize_take(motion, seed=seed, places=places)


def drifting(take: CalibratedTake, sensor: int) -> CalibratedTake:
    degrees = np.outer(np.linspace(0, 20, len(take)), np.arange(len(SITES)) == sensor)
    turn = quaternions.about("z", np.radians(degrees))
    return replace(
        take,
        orientation=quaternions.multiply(turn, take.orientation),
        acceleration=quaternions.rotate(turn, take.acceleration),
        angular_velocity=quaternions.rotate(turn, take.angular_velocity),
    )


def silent(take: CalibratedTake, sensor: int) -> CalibratedTake:
    orientation = take.orientation.copy()
    orientation[max(len(take) // 2 - FPS, 1) : len(take) // 2 + FPS, sensor] = np.nan
    return replace(take, orientation=orientation)


def raises() -> Motion:
    """Each upper arm and thigh goes up to level and down in turn, while no sensor turns."""
    standing = stroll(0, still_s=40, wave_s=0)
    world, time = standing.world()[0], np.arange(len(standing)) / FPS
    for joint in (JOINT[f"{side}_{name}"] for side in ("left", "right") for name in ("elbow", "wrist")):
        world[:, joint] = quaternions.multiply(quaternions.about("x", -np.pi / 2), world[:, joint])
    for turn, name in enumerate(("left_shoulder", "right_shoulder", "left_hip", "right_hip")):
        since = (time - 2 - 5 * turn) % 20 - 20 * (time < 2 + 5 * turn)
        lift = quaternions.about("x", -1.4 * ease(since / 0.8) * ease((3.6 - since) / 0.8))
        world[:, JOINT[name]] = quaternions.multiply(lift, world[:, JOINT[name]])
    return replace(standing, rotations=local_rotations(world))


def report_solvers(pairs: Sequence[Pair]) -> None:
    """With the faults, each take has one faulty sensor, and the sites take turns."""
    clean = {solver: scores(pairs, solver=solver) for solver in (*SOLVERS, "orientation")}
    header("solver", *COLUMNS)
    for solver, each in clean.items():
        row(solver, *(mean_scores(each)[name] for name in COLUMNS))
    header("fault", "solver", "rise of the position error", "at the worst site")
    for fault in (drifting, silent):
        faulty = [(truth, fault(take, index % len(SITES))) for index, (truth, take) in enumerate(pairs)]
        for solver in SOLVERS:
            both = (scores(faulty, solver=solver), clean[solver])
            after, before = (np.array([take["position_cm"] for take in each]) for each in both)
            sites = {site: after[k :: len(SITES)].sum() / before[k :: len(SITES)].sum() for k, site in enumerate(SITES)}
            worst = max(sites, key=sites.__getitem__)
            row(fault.__name__, solver, f"{after.sum() / before.sum() - 1:.0%}", f"{sites[worst] - 1:.0%}, {worst}")


def report_sensors(pairs: Sequence[Pair]) -> None:
    profiles = ("xsens", "consumer", "disturbed", "six-axis", "six-axis-no-gyro")
    set_ups = {name: partial(synthesize_take, profile=PROFILES[name]) for name in profiles}
    set_ups["xsens, at the ankles"] = partial(at_the_ankles)
    set_ups["xsens, no head"] = partial(synthesize_take, sites=[site for site in SITES if site != "head"])
    header("sensors", *COLUMNS[:4])
    for name, simulate in set_ups.items():
        mean = mean_scores(scores(simulated(pairs, simulate), solver="offline"))
        row(name, *(mean[column] for column in COLUMNS[:4]))


def report_stairs(pairs: Sequence[Pair]) -> None:
    """The level walks are put on five stairs of 17 cm. The recorded stairs are the other takes that stay upright."""

    def levels(motion: Motion) -> np.ndarray:
        return grey_opening(motion.world()[1][:, FOOT_POINTS, 2].min(1), FPS)

    def share(pair: Pair, solver: str) -> float:
        return np.ptp(levels(solve_take(pair[1], Options(solver=solver)))) / np.ptp(levels(pair[0].motion))

    def is_upright(motion: Motion) -> bool:
        return (motion.translation[:, 2] - levels(motion)).min() > 0.4 and np.ptp(motion.translation, axis=0).max() > 1

    level = [pair for pair in pairs if np.ptp(levels(pair[0].motion)) < 0.1]
    sets = {"recorded": [p for p in pairs if np.ptp(levels(p[0].motion)) > 0.15 and is_upright(p[0].motion)]}
    for name, rise in (("made-up, up", 0.17), ("made-up, down", -0.17)):
        rises = [0.0] * 2 + [rise] * 5
        flights = [on_stairs(t.motion, chain(rises, repeat(0)), 0.6) for t, _ in level if is_a_walk(t.motion)]
        flights = [flight for flight in flights if np.ptp(levels(flight)) > 0.5]
        sets[name] = simulated([(Truth(flight, np.ones(len(flight), bool)), None) for flight in flights])
    header("share of the true height", *(f"{name} ({len(each)} takes)" for name, each in sets.items()), "false stairs")
    for solver in SOLVERS:
        shares = (np.quantile([share(pair, solver) for pair in each], [0.5, 0.1]) for each in sets.values())
        false = sum(np.ptp(levels(solve_take(take, Options(solver=solver)))) > 0.1 for _, take in level)
        row(solver, *(f"{median:.0%}, {low:.0%}" for median, low in shares), f"{false} of {len(level)}")


def report_ablations(pairs: Sequence[Pair], models: Sequence[Path]) -> None:
    lifting = raises()
    sets = {
        "8° calibration error": simulated(pairs),
        "16°": simulated(pairs, partial(synthesize_take, calibration_error=2)),
        "raises": simulated([(Truth(lifting, np.ones(len(lifting), bool)), None)] * 8),
    }
    header("limb error in degrees", *sets)
    for model in models:
        row(model.stem, *(mean_scores(scores(each, model=str(model)))["limb_deg"] for each in sets.values()))


def plot(path: Path) -> None:
    """Of the project's own motions, so that the picture may be passed on."""
    charts = []
    for title, motion in {"walk": stroll(), "raises": raises()[: 22 * FPS]}.items():
        take = synthesize_take(motion)
        motions = {"truth": motion} | {solver: solve_take(take, Options(solver=solver)) for solver in SOLVERS}
        angles = {name: np.degrees(joint_angles(each.rotations)) for name, each in motions.items()}
        for angle in ("hip_flexion_r", "elbow_flex_r"):
            lines = {name: values[:, ANGLE[angle]] for name, values in angles.items()}
            charts.append(Chart(f"{title}: {angle}, degrees", np.arange(len(motion)) / FPS, lines))
    path.write_text(charts_svg(charts, columns=2, row_height=170), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("takes", type=Path)
    parser.add_argument("--ablations", type=Path, nargs="+", metavar="MODEL", help="compare these models instead")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    args = parser.parse_args()
    pairs = [
        (Truth.load(path), CalibratedTake.load(path.with_name(path.name.replace(".truth.", ".imu."))).at_sites(SITES))
        for path in sorted(args.takes.glob("*.truth.npz"))
    ]
    if args.plot:
        plot(args.plot)
    if args.ablations:
        report_ablations(pairs, args.ablations)
    else:
        report_solvers(pairs)
        report_sensors(pairs)
        report_stairs(pairs)


if __name__ == "__main__":
    main()
