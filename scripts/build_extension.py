"""Build the Blender extension: dist/pnp_mocap-VERSION-PLATFORM.zip, with the wheels that it needs inside."""

import argparse
import hashlib
import json
import platform
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONTENTS = ("__init__.py", "LICENSE", "core", "operators", "panels", "pnp_addon")
MAX_BYTES = 200 * 10**6  # the limit of extensions.blender.org

# Blender's name of each platform, and the wheel tags that run there.
PLATFORMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux_2_24_x86_64", "manylinux2014_x86_64"),
    "windows-x64": ("win_amd64",),
    "macos-arm64": ("macosx_14_0_arm64",),
}
# A Blender that does not pick wheels by Python version unpacks the last one listed, and has Python 3.11.
PYTHONS = ("3.13", "3.11")
# Blender brings its own numpy, from 1.24 to 2.3. This is the last scipy that runs on all of them.
PINS = ("scipy==1.15.3",)


def this_platform() -> str:
    system = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
    machine = {"x86_64": "x64", "AMD64": "x64"}.get(platform.machine(), platform.machine().lower())
    if f"{system}-{machine}" not in PLATFORMS:
        sys.exit(f"There is no build for {system}-{machine}. With --all you get: {', '.join(PLATFORMS)}.")
    return f"{system}-{machine}"


def download_wheels(target: str, python: str) -> list[Path]:
    """The run-time dependencies but numpy, downloaded once for each set of requirements."""
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    arguments = [
        f"--python-version={python}",
        *(f"--platform={tag}" for tag in PLATFORMS[target]),
        *requirements,
        *PINS,
    ]
    folder = ROOT / ".cache" / "wheels" / hashlib.sha256(repr(arguments).encode()).hexdigest()[:16]
    if not folder.is_dir():
        print(f"Downloading wheels for {target}, Python {python}", file=sys.stderr)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            partial = Path(scratch, "wheels")
            pip = [sys.executable, "-m", "pip", "download", "-qq", "--only-binary=:all:", f"--dest={partial}"]
            subprocess.run([*pip, *arguments], check=True)
            partial.rename(folder)
    return sorted(wheel for wheel in folder.glob("*.whl") if not wheel.name.startswith("numpy-"))


def source_files() -> list[Path]:
    paths = (path for name in CONTENTS for path in (ROOT / name, *(ROOT / name).rglob("[!.]*")))
    return sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts)


def build(target: str, folder: Path) -> Path:
    """Write the zip for one of PLATFORMS into `folder`."""
    manifest = (ROOT / "blender_manifest.toml").read_text("utf-8")
    wheels = {f"wheels/{wheel.name}": wheel for python in PYTHONS for wheel in download_wheels(target, python)}
    header = f"platforms = {json.dumps([target])}\nwheels = {json.dumps([f'./{name}' for name in wheels], indent=2)}\n"
    path = folder / f"pnp_mocap-{tomllib.loads(manifest)['version']}-{target}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("blender_manifest.toml", header + manifest)
        for file in source_files():
            archive.write(file, file.relative_to(ROOT))
        for name, wheel in wheels.items():
            archive.write(wheel, name, zipfile.ZIP_STORED)
    if path.stat().st_size > MAX_BYTES:
        sys.exit(f"{path.name} is over {MAX_BYTES // 10**6} MB.")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="build for every platform, not only this one")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="FOLDER", help="default: dist")
    args = parser.parse_args()
    for target in PLATFORMS if args.all else [this_platform()]:
        print(build(target, args.output))


if __name__ == "__main__":
    main()
