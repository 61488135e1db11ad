import io

import numpy as np

from generation.rendering.encoding import encode, reader


def test_a_video_keeps_its_frames_in_order_and_their_colours():
    colours = [(0xB0, 0x48, 0x3A), (0x84, 0x49, 0x2A), (0x1F, 0x7F, 0xE8), (0xEF, 0xD0, 0x8A)]
    frames = [np.full((512, 512, 4), (*colour, 255), np.uint8) for colour in colours]
    shown = [0, 1, 1, 2, 3, 0]
    video = reader(io.BytesIO(encode([frames[index] for index in shown], 8, {})))
    decoded = video.get_batch(range(len(video))).asnumpy()
    assert np.allclose(decoded.mean(axis=(1, 2)), [colours[index] for index in shown], atol=4)
