"""Using a page's controls as a person does. Playwright's `select_option` and `fill` send no pointer events."""

import os
import shutil

from playwright.sync_api import expect


def launch_chromium(playwright):
    """It paints without a GPU, since emulating one costs more than all the rest."""
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    flags = ["--disable-gpu", "--disable-gpu-rasterization", "--disable-software-rasterizer"]
    return playwright.chromium.launch(executable_path=program, args=flags)


def choose(menu, value, press="click"):
    """Opens a menu with the pointer, and walks to the option of that value with the keys."""
    expect(menu.page.locator("[aria-busy=true]")).to_have_count(0)
    getattr(menu, press)()
    expect(menu.and_(menu.page.locator(":open"))).to_have_count(1, timeout=10_000)
    steps = menu.evaluate(
        "(menu, value) => [...menu.options].findIndex(one => one.value === value) - menu.selectedIndex", value
    )
    for _ in range(abs(steps)):
        menu.page.keyboard.press("ArrowDown" if steps > 0 else "ArrowUp")
    menu.page.keyboard.press("Enter")
    expect(menu).to_have_value(value)


def type_into(box, text, press="click"):
    """Puts the cursor into a box with the pointer, and types over what is there."""
    getattr(box, press)()
    expect(box).to_be_focused(timeout=10_000)
    box.page.keyboard.press("ControlOrMeta+a")
    box.page.keyboard.type(text)
