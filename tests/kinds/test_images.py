import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from deepclust.errors import InputError
from deepclust.io import pictures
from deepclust.kinds.files import load_file
from deepclust.kinds.images.kind import Images
from deepclust.stages.encoders.backbone import cropped
from deepclust.stages.prepare import Prepare
from deepclust.training.trainer import Context


def test_images_come_upright_in_one_size_and_strays_are_listed():
    for name in ("photos/cats", "photos/dogs"):
        Path(name).mkdir(parents=True)
    picture = Image.new("L", (20, 10))
    picture.paste(255, (0, 0, 10, 10))
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.save("photos/cats/plain.png")
    picture.rotate(90, expand=True).save("photos/cats/turned.jpg", exif=exif, quality=100)
    picture.resize((40, 20), Image.Resampling.NEAREST).convert("RGBA").save("photos/dogs/large.PNG")
    Image.fromarray(np.asarray(picture).astype(np.uint16) * 257).save("photos/dogs/deep.png")
    Path("photos/dogs/notes.txt").write_text("woof")
    Path("photos/dogs/cut.png").write_bytes(Path("photos/cats/plain.png").read_bytes()[:45])
    dataset = load_file("photos")
    assert dataset.ids.tolist() == ["cats/plain.png", "cats/turned.jpg", "dogs/deep.png", "dogs/large.PNG"]
    assert dataset.labels.tolist() == ["cats", "cats", "dogs", "dogs"]
    assert np.abs(dataset.rows[:, 0] - np.asarray(picture, float)).mean(axis=(1, 2)).max() < 4
    assert len(dataset.notes) == 2


def save_deep_colour(path, pixels):
    def chunk(name, content):
        return (
            struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))
        )

    lines = b"".join(b"\0" + line.astype(">u2").tobytes() for line in pixels[..., None].repeat(3, axis=2))
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", *pixels.shape, 16, 2, 0, 0, 0))
    Path(path).write_bytes(
        b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(lines)) + chunk(b"IEND", b"")
    )


@pytest.mark.parametrize("depth", ["uint16", "int32", "float32", "colour"])
def test_deep_images_share_one_scale_and_lose_no_level(depth):
    Path("frames").mkdir()
    levels = np.arange(128).reshape(2, 8, 8)
    for number, frame in enumerate(3_000 + levels):
        if depth == "colour":
            save_deep_colour(f"frames/{number}.png", frame)
        else:
            Image.fromarray(frame.astype(depth)).save(f"frames/{number}.tif")
    rows = load_file("frames").rows
    np.testing.assert_allclose(Images().fit(rows, Prepare()).transform(rows)[:, 0], levels / 127, atol=1e-4)


def test_whatever_is_skipped_is_listed_with_its_true_cause(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1_000)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)  # Pillow's own, lower limit must not apply.
    for name in ("photos", "elsewhere"):
        Path(name).mkdir()
    Image.new("L", (9, 9)).save("elsewhere/a.png")
    Image.new("L", (9, 9)).save("photos/pages.tif", save_all=True, append_images=[Image.new("L", (9, 9))] * 2)
    Image.new("L", (40, 40)).save("photos/vast.png")
    Path("photos/phone.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(40))
    for link, target in {"linked": "../elsewhere", "loop": ".", "gone.png": "nowhere"}.items():
        Path("photos", link).symlink_to(target)
    dataset = load_file("photos")
    assert dataset.ids.tolist() == ["linked/a.png", "pages.tif"]
    causes = ["gone.png: it is a broken link", "loop: it links", "2 later page", "HEIC", "limit is 1,000"]
    assert [cause in note for cause, note in zip(causes, dataset.notes, strict=True)] == [True] * 5


def test_photos_of_any_form_are_cropped_and_not_squashed():
    Path("photos").mkdir()
    for number, (width, height) in enumerate([(300, 100), (100, 200), (100, 100)]):
        picture = Image.new("RGB", (width, height))
        picture.paste("red", (width // 2 - 20, height // 2 - 20, width // 2 + 20, height // 2 + 20))
        picture.save(f"photos/{number}.png")
    first, *others = load_file("photos").rows
    assert all(np.array_equal(first, other) for other in others)


def test_the_backbone_sees_the_middle_that_its_config_names():
    import timm

    from deepclust.nn.inference import weights_of
    from deepclust.stages.encoders import Backbone

    encoder = Backbone(name="test_resnet.r160_in1k", size=32)
    encoder.weights_ = weights_of(network := timm.create_model(encoder.name, num_classes=0))
    encoder.crop_mode_, encoder.bfloat16_ = "center", False
    side = round(40 * network.pretrained_cfg["crop_pct"])
    photos = np.random.default_rng(0).random((3, 3, 40, 80), np.float32)
    middle = np.s_[:, 20 - side // 2 : 20 + side // 2, 40 - side // 2 : 40 + side // 2]
    photos[1][middle] = photos[0][middle]
    first, same_middle, other = encoder.transform(photos)
    assert np.allclose(first, same_middle, atol=1e-6) and not np.allclose(first, other, atol=1e-6)


@pytest.mark.parametrize(
    ("mode", "shape"), [("center", (30, 30)), ("squash", (30, 60)), ("border", (60, 60))]
)
def test_a_backbones_crop_mode_is_followed(mode, shape):
    part = cropped(torch.zeros(1, 3, 40, 80), 0.75, mode, fill=torch.ones(3, 1, 1))
    assert part.shape[2:] == shape and part[0, 0, 0, 0] == (mode == "border") and part[0, 0, 15, 15] == 0


def test_a_backbone_keeps_its_crop_mode_and_says_which_size_it_needs(monkeypatch):
    import timm

    from deepclust.stages.encoders import Backbone

    create, photos = timm.create_model, np.zeros((2, 3, 80, 80), np.float32)
    changes = {"pretrained": False, "pretrained_cfg_overlay": {"crop_mode": "squash"}}
    monkeypatch.setattr(timm, "create_model", lambda name, **own: create(name, **own | changes))
    assert Backbone(name="test_resnet.r160_in1k").fit(photos, Context()).crop_mode_ == "squash"
    with pytest.raises(InputError, match="size=224"):
        Backbone(name="levit_128s.fb_dist_in1k").fit(photos, Context())
