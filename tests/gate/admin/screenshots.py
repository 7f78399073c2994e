"""Makes the pictures of docs/guide-administrator.md: `python -m tests.gate.admin.screenshots`."""

from tests.gate.admin.serving import served_scene
from tests.support.browser import launched_chromium
from tests.support.inbox import sign_in
from tests.support.live import LiveGate
from tests.support.paths import ROOT

IMAGES = ROOT / "docs/images"


def picture(page, gate, name, path, height):
    page.set_viewport_size({"width": 1024, "height": height})
    page.goto(f"{gate.url}/admin/{path}")
    page.evaluate("document.fonts.ready")
    page.screenshot(path=IMAGES / f"admin-{name}.png")


if __name__ == "__main__":
    with launched_chromium() as chromium:
        page = chromium.new_page()
        with LiveGate({}) as gate:
            sign_in(page, gate)
            picture(page, gate, "first-steps", "", 450)
        with served_scene() as gate:
            sign_in(page, gate, "ada")
            picture(page, gate, "home", "", 1070)
            picture(page, gate, "conversation", "gate/conversation/3/change/", 820)
            picture(page, gate, "log", "gate/decision/?tool=mail/*&since=7d", 560)
