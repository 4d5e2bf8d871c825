"""`pnp-mocap demo`: the whole pipeline, with no hardware and no data."""

from argparse import ArgumentParser, Namespace
from itertools import chain, count
from pathlib import Path

from .. import pipeline, quaternions
from ..arrays import Array
from ..body.choreography import stroll
from ..body.motion import Motion
from ..export.formats import export
from ..files import atomic_path
from ..logs.recording_csv import write_recording
from ..synthesis.recording import synthesize_recording
from .arguments import add_options, options_from
from .terminal import TerminalReporter

_FILES = {"npz": "the solved motion", "bvh": "the same, for animation programs", "png": "a picture of it"}
_BLENDER_FILES = {"blend": "the walk, baked onto a mannequin", "render.png": "a render of that"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default="pnp-demo", metavar="FOLDER", help="where to write (default: pnp-demo)"
    )
    add_options(parser, "solver", "model")
    parser.get_default("host").add_arguments(parser)


def run(args: Namespace) -> int:
    options = options_from(args)
    args.host.prepare(args)
    stem = _unused_stem(args.output.absolute())
    log = stem.with_suffix(".csv")
    with TerminalReporter() as reporter:
        truth = stroll()
        write_recording(synthesize_recording(truth), log)
        reporter.result(f"Wrote {log}: six simulated sensors, worn at random angles")
        motion = pipeline.convert(log, options, reporter)
        for extension, content in _FILES.items():
            export(motion, f"{stem}.{extension}")
            reporter.result(f"Wrote {stem}.{extension}: {content}")
        for extension, content in _BLENDER_FILES.items() if "blend" in args.host.formats else ():
            with atomic_path(Path(f"{stem}.{extension}")) as scratch:
                args.host.write(motion, scratch, log, options, reporter)
            reporter.result(f"Wrote {stem}.{extension}: {content}")
    print(f"The joints are {100 * _pose_error(motion, truth):.1f} cm from the true ones on average, about the pelvis.")
    if "blend" not in args.host.formats:
        print("For a .blend, install the add-on and run: blender -b -c pnp_mocap demo")
    return 0


def _unused_stem(folder: Path) -> Path:
    """Each run writes new files, since the user may have worked on the last run's."""
    names = chain(["walk"], (f"walk-{number}" for number in count(2)))
    return next(folder / name for name in names if not any(folder.glob(f"{name}.*")))


def _pose_error(motion: Motion, truth: Motion) -> float:
    """Mean distance in metres between the joints of two motions, each in its pelvis's frame."""
    frames = min(len(motion), len(truth))
    solved, true = (_about_pelvis(each[:frames]) for each in (motion, truth))
    return float(quaternions.length(solved - true).mean())


def _about_pelvis(motion: Motion) -> Array:
    rotations, places = motion.world()
    return quaternions.rotate(quaternions.inverse(rotations[:, :1]), places - places[:, :1])
