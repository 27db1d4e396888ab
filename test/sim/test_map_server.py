import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from helpers import SHARED, examples
from hide_core.errors import HideError
from hide_sim.map_server import read_map_server

YAML = """image: floor.img
resolution: 0.05
origin: [-2.5, 3.0, 1.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
GREYS = np.array([[0, 89, 90, 100], [101, 205, 206, 255]], np.uint8)
TRINARY = [[-1, -1, 0, 0], [100, 100, -1, -1]]


def saved(image, form="png", **options):
    image.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def binary_pgm(white):
    samples = np.rint(GREYS / 255 * white).astype("u1" if white < 256 else ">u2")
    return b"P5\n# CREATOR: a map saver\n4 2\n%d\n" % white + samples.tobytes()


def ascii_pgm(white):
    rows = (" ".join(str(round(grey / 255 * white)) for grey in row) for row in GREYS)
    return (f"P2\r\n4 2\r\n{white}\r\n" + " # a row\r\n".join(rows)).encode()


GREY = Image.fromarray(GREYS)
PGM = binary_pgm(255)


def read(directory, text=YAML, image=PGM):
    (directory / "floor.img").write_bytes(image)
    (directory / "map.yaml").write_bytes(text.encode())
    return read_map_server(directory / "map.yaml")


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(YAML, id="plain"),
        pytest.param("\ufeff" + YAML.replace("\n", "\r\n"), id="bom and crlf"),
        pytest.param(YAML.replace("\n", "\r"), id="cr"),
        pytest.param(YAML.replace(": ", "  :   ").replace("\n", "  # note\n\n"), id="spacing"),
        pytest.param(YAML.replace("resolution", "Resolution") + "MODE: Trinary", id="case"),
        pytest.param(YAML.replace("0.05", "5e-2").replace("3.0, 1.0", "3, +1."), id="numbers"),
        pytest.param(YAML.replace("0.05", "'0.05'"), id="quoted"),
        pytest.param(YAML.replace("negate: 0", "negate: False"), id="boolean"),
        pytest.param(YAML.replace("negate: 0", "negate: 0.0"), id="negate as a float"),
        pytest.param(YAML.replace("[-2.5, 3.0, 1.0]", "\n- -2.5\n- 3\n- 1"), id="block list"),
        pytest.param(YAML + "saved_by: {tool: [a, b]}", id="other keys"),
    ],
)
def test_a_map_is_read_bottom_row_first_however_its_yaml_was_saved(tmp_path, text):
    grid = read(tmp_path, text)
    assert (grid.resolution, grid.origin, grid.yaw) == (0.05, (-2.5, 3.0), 1.0)
    assert grid.occupancy.tolist() == TRINARY


@pytest.mark.parametrize(
    "image",
    [
        *(make(white) for make in (binary_pgm, ascii_pgm) for white in (255, 1000, 65535)),
        *(saved(GREY.convert(mode)) for mode in ("L", "LA", "P", "RGB", "RGBA")),
        saved(Image.fromarray(GREYS.astype(np.uint16) * 257)),
        saved(GREY.convert("RGB"), "bmp"),
    ],
    ids=lambda image: len(image),
)
def test_every_kind_of_image_gives_the_same_map(tmp_path, image):
    assert read(tmp_path, image=image).occupancy.tolist() == TRINARY


@pytest.mark.parametrize("image", [b"P2 3 1 4 0 2 4", b"P5 3 1 4 \0\2\4"])
def test_a_pgm_is_white_at_its_own_maximum(tmp_path, image):
    assert read(tmp_path, image=image).occupancy.tolist() == [[100, -1, 0]]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (YAML + "mode: scale", [[90, 0, 0, 0], [100, 100, 99, 91]]),
        (YAML + "\xa0mode: RAW", [[-1, -1, -1, -1], [0, 89, 90, 100]]),
        *(
            (YAML.replace("negate: 0", f"negate: {word}"), [[-1, 100, 100, 100], [0, -1, -1, -1]])
            for word in ("1", "2", "true", "Yes")
        ),
        (YAML.replace("0.65", "1").replace("0.196", "0"), [[-1, -1, -1, 0], [100, -1, -1, -1]]),
    ],
)
def test_modes_negation_and_thresholds(tmp_path, text, values):
    assert read(tmp_path, text).occupancy.tolist() == values


@pytest.mark.parametrize(("mode", "value"), [("trinary", -1), ("scale", -1), ("raw", 0)])
def test_what_is_not_opaque_is_unknown_except_in_raw_mode(tmp_path, mode, value):
    faint = GREY.convert("RGBA")
    faint.putpixel((0, 0), (0, 0, 0, 254))
    for image in saved(faint), saved(GREY, transparency=0):
        values = read(tmp_path, f"{YAML}mode: {mode}", image).occupancy
        assert values[1, 0] == value and values[1, 1] > 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("resolution: 0.05\n", "", "needs the key 'resolution'"),
        ("0.05", "0", "'resolution'"),
        ("0.05", "0,05", "'resolution'"),
        ("0.05", "nan", "'resolution'"),
        ("3.0, 1.0", "3.0", "'origin'.*length"),
        ("3.0", "nan", "'origin"),
        ("0.65", "65", "'occupied_thresh'"),
        ("0.196", "0.7", "free_thresh .0.7. is above occupied_thresh"),
        ("negate: 0", "negate: maybe", "'negate'"),
        ("negate: 0", "negate: 0\nnegate: 1", "'negate' is set again on line 5"),
        ("negate: 0", "negate: 0\nmode: scaled", "'mode' value 'scaled'; did you mean 'scale'"),
        ("image: ", "image:\xa0", "line 1 has a no-break space"),
        ("floor.img", "absent.pgm", "cannot read .*absent.pgm: No such file"),
        ("floor.img", "map.yaml", "is not an image"),
    ],
)
def test_a_bad_yaml_is_refused_with_its_cause(tmp_path, old, new, cause):
    with pytest.raises(HideError, match=rf"map\.yaml.*{cause}"):
        read(tmp_path, YAML.replace(old, new))


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (b"P5 50000 40000 255 ", "50000 x 40000 pixels; the limit"),
        (b"P5 10000 10000 255 ", "0 of its 100000000 pixels"),
        (PGM[:-1], "7 of its 8 pixels"),
        (b"P2 2 1 9 0 10", "a pixel is 10"),
        (b"P2 2 1 9 0 x", "damaged"),
        (saved(GREY)[:50], "damaged"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(tmp_path, image, cause):
    with pytest.raises(HideError, match=rf"floor\.img.*{cause}"):
        read(tmp_path, image=image)


@examples(150)
@given(
    st.sampled_from([PGM, ascii_pgm(255), saved(GREY)]), st.integers(0, 70), st.binary(max_size=2)
)
def test_a_damaged_image_is_read_or_refused_in_one_line(tmp_path, image, place, damage):
    try:
        read(tmp_path, image=image[:place] + damage + image[place + 1 :])
    except HideError as error:
        assert len(str(error).splitlines()) == 1


@pytest.mark.parametrize(
    ("folder", "shape", "free", "occupied"),
    [
        ("nav2_depot", (307, 604), 179481, 5947),
        ("nav2_tb3_sandbox", (384, 384), 7903, 870),
        ("nav2_warehouse", (1674, 1006), 1422292, 30951),
        ("nav2_depot_speed", (307, 604), 0, 3735),
        ("nav2_testmap", (10, 10), 71, 29),
        ("nav2_tenbyten", (10, 10), 78, 20),
        ("nav2_bench_100by100_20", (2000, 2000), 3175585, 824415),
        ("aws_warehouse_005", (423, 286), 93698, 3673),
        ("f1tenth_berlin", (600, 600), 107954, 252046),
    ],
)
def test_other_peoples_maps_have_the_known_cell_counts(folder, shape, free, occupied):
    if not (paths := list((SHARED / "maps/ros" / folder).glob("*.yaml"))):
        pytest.skip(f"../shared/maps/ros/{folder} is absent")
    values = read_map_server(paths[0]).occupancy
    assert (values.shape, (values == 100).sum()) == (shape, occupied)
    if free:
        assert ((values == 0).sum(), (values == -1).sum()) == (free, values.size - free - occupied)
    else:  # all the rest is graded, and the faintest grades round to 0
        assert values.min() == 0
