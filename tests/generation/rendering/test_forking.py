"""Drawing in a forked worker, whatever threads its parent had."""

import pytest
from support import python

pytestmark = pytest.mark.slow

SCRIPT = """
import multiprocessing, threading, time
import pbp_dataset
from pbp_core.support.errors import UserError

def draw():
    try:
        return int(pbp_dataset.frames({id!r}, 1, data={data!r}).sum())
    except UserError as error:
        return str(error)

{prepare}
print(expected := draw())
{meanwhile}
with multiprocessing.get_context("fork").Pool(1) as worker:
    print(worker.apply_async(draw).get(timeout=90))
"""


@pytest.fixture
def draw_then_fork(small, rows):
    """What the parent drew, and what its forked worker did."""

    def run(prepare="", meanwhile="", **environment):
        code = SCRIPT.format(id=rows["action"][0]["id"], data=str(small), prepare=prepare, meanwhile=meanwhile)
        return python(code, PBP_FRAME_CACHE_GB="0", **environment).splitlines()

    return run


@pytest.mark.parametrize("threads", ["1", "4"])
def test_a_worker_draws_though_the_user_asked_mesa_for_threads(draw_then_fork, threads):
    parent, worker = draw_then_fork(LP_NUM_THREADS=threads)
    assert int(worker) == int(parent) > 0


def test_a_worker_draws_though_it_was_forked_while_a_thread_was_drawing(draw_then_fork):
    meanwhile = """
from generation.rendering.embedded.episode_renderer import _LOCK
drawing = threading.Event()
def draw_slowly():
    with _LOCK:
        drawing.set()
        time.sleep(1)
threading.Thread(target=draw_slowly).start()
drawing.wait()
"""
    parent, worker = draw_then_fork(meanwhile=meanwhile)
    assert int(worker) == int(parent) > 0


def test_a_worker_draws_though_another_library_gave_mesa_threads(draw_then_fork):
    prepare = "import moderngl; other = moderngl.create_context(330, standalone=True, backend='egl')"
    parent, worker = draw_then_fork(prepare, LP_NUM_THREADS="2")
    assert int(worker) == int(parent) > 0
