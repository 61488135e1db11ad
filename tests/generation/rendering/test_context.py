"""Which EGL device a process draws on."""

import pytest

from generation.rendering.embedded.drawing import context

NVIDIA, MESA_ON_A_GPU, CPU = (
    b"EGL_NV_device_cuda EGL_EXT_device_drm",
    b"EGL_EXT_device_drm",
    b"EGL_MESA_device_software",
)


@pytest.mark.parametrize("variable", context.LOCAL_RANKS)
@pytest.mark.parametrize(
    ("devices", "chosen"),
    [([NVIDIA] * 3 + [MESA_ON_A_GPU] * 3 + [CPU], [0, 1, 2, 0, 1]), ([MESA_ON_A_GPU, CPU], [0] * 5), ([CPU], [0] * 5)],
)
def test_ranks_take_turns_among_the_first_drivers_devices(monkeypatch, variable, devices, chosen):
    monkeypatch.delenv("LOCAL_RANK", raising=False)
    monkeypatch.setattr(context, "_egl_device_extensions", lambda: devices)
    for rank, index in enumerate(chosen):
        monkeypatch.setenv(variable, str(rank))
        assert context._device_index() == index


def test_a_late_rank_draws_on_this_machines_own_devices(monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "7")
    gl = context.new_context()
    assert gl.version_code >= 330
    assert all(extensions.startswith(b"EGL_") for extensions in context._egl_device_extensions())
    gl.release()
