import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
from pnp_mocap.core.biomechanics.model import ANGLE, NAMES
from pnp_mocap.core.biomechanics.projection import joint_angles
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.export.formats import export
from pnp_mocap.core.plots import Chart, charts_svg

WALK = stroll(3, still_s=0.5, wave_s=1)
KNEE = np.degrees(joint_angles(WALK.rotations)[:, ANGLE["knee_angle_l"]])


def test_the_report_has_a_chart_and_a_range_for_every_angle(tmp_path):
    residuals = np.full((len(WALK), 17), np.nan)
    residuals[5:, 0] = np.radians(2)
    export(replace(WALK, residuals=residuals, angle_spread=np.full((len(WALK), 26), 0.01)), tmp_path / "a&b.html")
    page = (tmp_path / "a&b.html").read_text(encoding="utf-8")
    assert len(ElementTree.fromstring(re.search("<svg.*</svg>", page, re.S)[0]).findall("{*}g")) == 16
    rows = {row[0].text: [cell.text for cell in row] for row in map(ElementTree.fromstring, re.findall("<tr>.*", page))}
    assert set(NAMES) < set(rows)
    assert rows["knee_angle_l"][4] == f"{np.ptp(KNEE):.1f}" and rows["knee_angle_l"][-1] == "0.6"
    assert "left_forearm 2.0." in page and "a&amp;b" in page


def test_the_csv_has_the_angles_in_degrees(tmp_path):
    export(replace(WALK, angle_spread=np.full((len(WALK), 26), np.radians(2))), tmp_path / "walk.csv")
    table = np.genfromtxt(tmp_path / "walk.csv", delimiter=",", names=True)
    assert np.allclose(table["knee_angle_l_deg"], KNEE, atol=1e-3)
    assert np.allclose(table["pro_sup_r_spread_deg"], 2)


def test_a_long_chart_stays_small_and_keeps_its_peak_and_its_gap():
    values = np.zeros(200_000)
    values[12_345], values[100_000:120_000] = 50, np.nan
    svg = charts_svg([Chart("<title>", np.arange(200_000) / 60, {"x": values, "silent": values * np.nan})])
    line = next(path for path in ElementTree.fromstring(svg).findall(".//{*}path") if path.get("fill")).get("d")
    assert len(svg) < 60_000 and line.count("M") == 2 and " 2.0" in line
