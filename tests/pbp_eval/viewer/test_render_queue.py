import time
from threading import Event

import pytest

from pbp_core.support.errors import UserError
from pbp_eval.viewer.render_queue import RenderQueue


class Endless:
    """Work that counts its frames until it is dropped."""

    def __init__(self):
        self.frames = 0
        self.ended = Event()

    def __call__(self, watch):
        try:
            while True:
                watch(0.5)
                self.frames += 1
                time.sleep(0.01)
        finally:
            self.ended.set()


def test_work_waits_while_a_page_that_was_seen_later_asks():
    queue, front, behind = RenderQueue(patience=600), Endless(), Endless()
    queue.ask("front", front, seen=2)
    assert queue.ask("behind", behind, seen=1)["waiting"]
    assert behind.frames == 0
    assert not queue.ask("behind", behind, seen=3)["waiting"]
    assert queue.ask("front", front, seen=2)["waiting"]
    queue.close(60)
    assert front.ended.wait(60)
    assert behind.ended.wait(60)


def test_work_that_nobody_asks_for_is_dropped():
    work = Endless()
    RenderQueue(patience=0.5).ask("left", work, seen=1)
    assert work.ended.wait(60)


def test_a_failure_is_put_in_words_and_can_be_tried_again():
    def answer(work):
        while "progress" in (answered := queue.ask("video", work, seen=1)):
            pass
        return answered

    queue = RenderQueue(patience=600)
    with pytest.raises(UserError, match=r"could not be rendered \(ZeroDivisionError"):
        answer(lambda watch: 1 / 0)
    assert answer(lambda watch: {"fps": 8}) == {"fps": 8}
