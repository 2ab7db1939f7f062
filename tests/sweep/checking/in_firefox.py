"""Label a folder's check.html in Firefox, and print what was seen. Run it with no route out."""

import json
import sys
from pathlib import Path

from marionette_driver import Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette


def label(firefox, folder):
    def press(keys):
        firefox.find_element("id", "text").send_keys(keys)

    def look():
        return [firefox.find_element("id", name).text for name in ("counts", "text")]

    first, page = firefox.current_window_handle, folder / "check.html"
    firefox.navigate(page.as_uri())
    press(f"12{Keys.ARROW_RIGHT}")
    firefox.refresh()
    yield "reloaded", look()

    firefox.switch_to_window(firefox.open(type="tab")["handle"])
    firefox.navigate(page.as_uri())
    press("2")
    firefox.switch_to_window(first)
    Wait(firefox, timeout=30).until(lambda _: look()[0].startswith("3 of"))
    yield "after the other tab", look()

    press("1")
    (folder / "longer.html").replace(page)
    firefox.refresh()
    yield "written anew", look()

    firefox.find_element("id", "save").click()
    Wait(firefox, timeout=30).until(lambda _: any(x.stat().st_size for x in folder.glob("*.csv")))


if __name__ == "__main__":
    program, folder = sys.argv[1], Path(sys.argv[2])
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    prefs["security.fileuri.strict_origin_policy"] = True  # as users have it; drivers turn it off
    firefox = Marionette(bin=program, headless=True, prefs=prefs, gecko_log=str(folder / "log"))
    try:
        firefox.start_session()
        print(json.dumps(dict(label(firefox, folder))))
    finally:
        firefox.cleanup()
