import io
import sys
from argparse import ArgumentParser
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path

import pytest
from pnp_mocap.core.cli import main
from pnp_mocap.core.cli.arguments import add_options, options_from
from pnp_mocap.core.cli.terminal import TerminalReporter
from pnp_mocap.core.options import Options


@pytest.mark.parametrize(
    "command", ["demo", "inspect", "convert", "synthesize", "live", "emulate", "train", "evaluate"]
)
def test_every_command_explains_itself(command, capsys):
    assert main([command, "--help"]) == 0
    assert capsys.readouterr().out.startswith(f"usage: pnp-mocap {command}")


def test_the_version_is_the_packages(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out.split() == ["pnp-mocap", version("pnp-mocap")]


def test_every_option_has_an_argument():
    parser = ArgumentParser()
    add_options(parser)
    assert set(vars(parser.parse_args([]))) == {field.name for field in fields(Options)}
    assert options_from(parser.parse_args([])) == Options()
    typed = ["--sensor", "a=b=Left Forearm", "--sensor", "7=pelvis", "--heading", "head=-5", "--calibration", "T-Pose"]
    assert options_from(parser.parse_args(typed)) == Options(
        sensors={"a=b": "left_forearm", "7": "pelvis"}, heading_corrections={"head": -5}, calibration="t-pose"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "COMMAND"),
        ("bake", "invalid choice"),
        ("convert a.csv", "--output"),
        ("convert a.csv -o out --height 175", "in metres"),
        ("convert a.csv -o out --height nan", "in metres"),
        ("convert a.csv -o out --fps 0", "frame rate"),
        ("convert a.csv -o out --rate inf", "sample rate"),
        ("convert a.csv -o out --jobs 0", "whole number"),
        ("convert a.csv -o out --calibration-time 3", "START:END"),
        ("convert a.csv -o out --calibration-time -1:-3", "end after it starts"),
        ("convert a.csv -o out --sensor pelvis", "ID=SITE"),
        ("convert a.csv -o out --sensor 1=nose", "left_forearm"),
        ("convert a.csv -o out --sensor 1=head --sensor 2=head", "one sensor"),
        ("convert a.csv -o out --sensor 1=head --sensor 1=pelvis", "both"),
        ("convert a.csv -o out --heading head=nan", "degrees"),
        ("convert a.csv -o out --model gone.onnx", "no model file"),
        ("convert a.csv -o out --format c3d", "bvh"),
        ("convert a.csv -o out.fbx", "Blender"),
        ("convert a.csv -o out.npz --format bvh", "cannot hold bvh"),
        ("convert a.csv b.csv -o out.npz", "Name a folder"),
        ("convert a.csv b.csv -o out --save-calibration c.json", "only one"),
    ],
)
def test_wrong_usage_names_its_cause_and_writes_nothing(arguments, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 2
    printed = capsys.readouterr()
    assert cause in printed.err.splitlines()[-1]
    assert not printed.out and not list(Path().iterdir())


def test_a_missing_extra_says_how_to_get_it(capsys, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["convert", "a.csv", "-o", str(tmp_path), "--scheduler", "tcp://127.0.0.1:8786"]) == 1
    assert 'pip install ".[cluster]"' in capsys.readouterr().err


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(is_terminal, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    with TerminalReporter() as reporter:
        reporter.progress("Solving", 0.5)
        reporter.note("A note.")
    assert "A note.\n" in screen.getvalue()
    assert ("Solving" in screen.getvalue()) == is_terminal
