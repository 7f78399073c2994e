"""Checks the page that a tab shows with axe-core, in light and dark, at desktop and phone width.

    page.goto(address)
    check_accessibility(page)               # fails with every problem that it found
    check_accessibility(page, "exposure")   # with SCREENSHOTS=FOLDER, also saves exposure-dark-phone.png and the like

The page is not loaded again, so an open dialog or a filled form is checked as it stands.
"""

import os
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.requirements import require

_AXE = Path(__file__).parents[1] / "node" / "node_modules" / "axe-core" / "axe.min.js"
SIZES = {"desktop": {"width": 1280, "height": 900}, "phone": {"width": 375, "height": 740}}
SCHEMES = ["light", "dark"]

# The admin follows the system's scheme by a script, and fades between colours.
_SETTLE = """async scheme => {
    if (document.documentElement.matches('.light, .dark') || window.Alpine) {
        document.documentElement.classList.toggle('dark', scheme === 'dark');
        document.documentElement.classList.toggle('light', scheme === 'light');
    }
    await document.fonts.ready;
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
    for (const each of document.getAnimations()) {
        if (each.effect.getComputedTiming().endTime !== Infinity) each.finish();
    }
}"""
# Only contrast depends on the scheme. Rules that never rate a finding as serious are not worth their time.
_FINDINGS = """async contrastOnly => {
    const mild = axe._audit.rules.filter(rule => ['minor', 'moderate'].includes(rule.impact));
    const options = contrastOnly
        ? {runOnly: ['color-contrast', 'link-in-text-block']}
        : {rules: Object.fromEntries(mild.map(rule => [rule.id, {enabled: false}]))};
    const {violations} = await axe.run(document, {...options, resultTypes: ['violations'], preload: false});
    return violations.filter(each => ['serious', 'critical'].includes(each.impact)).flatMap(each =>
        each.nodes.slice(0, 4).map(node => `${each.id}: ${node.html.replace(/\\s+/g, ' ').slice(0, 240)}`
            + ` (${(node.any[0] ?? node.all[0] ?? node.none[0])?.message})`));
}"""
_OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
_REQUESTED = "performance.getEntriesByType('resource').map(each => each.name)"


@cache
def _axe_source():
    require(_AXE.exists(), "needs axe-core: install npm, then run make node-servers")
    return _AXE.read_text(encoding="utf-8")


def accessibility_problems(page, name=""):
    """Serious and critical findings, sideways overflow and requests to another origin, each with where it shows."""
    if not page.evaluate("'axe' in window"):
        # Evaluated rather than added as a script, which the pages' content security policy would refuse.
        page.evaluate(f"() => {{ {_axe_source()} }}")
    problems, size_before = {}, page.viewport_size
    for width, size in SIZES.items():
        page.set_viewport_size(size)
        for scheme in SCHEMES:
            page.emulate_media(color_scheme=scheme)
            page.evaluate(_SETTLE, scheme)
            found = page.evaluate(_FINDINGS, scheme != SCHEMES[0])
            if (extra := page.evaluate(_OVERFLOW)) > 0:
                found.append(f"the page scrolls {extra} px sideways")
            for problem in found:
                problems.setdefault(problem, f"{scheme}, {width}")
            if name and (folder := os.environ.get("SCREENSHOTS")):
                page.screenshot(path=Path(folder, f"{name}-{scheme}-{width}.png"), full_page=True)
    page.set_viewport_size(size_before)
    page.emulate_media(color_scheme=SCHEMES[0])
    page.evaluate(_SETTLE, SCHEMES[0])
    here = urlsplit(page.url).netloc
    outside = [url for url in page.evaluate(_REQUESTED) if url.startswith("http") and urlsplit(url).netloc != here]
    return [f"[{where}] {problem}" for problem, where in problems.items()] + [f"requested {url}" for url in outside]


def check_accessibility(page, name=""):
    problems = accessibility_problems(page, name)
    assert not problems, "\n".join([page.url, *problems])
