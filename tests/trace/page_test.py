"""The page of `claro report --html`, in headless Chromium."""

import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import Browser
from machine import CLARO
from tracing import STORED, SUBJECT, Tracing

KERNEL = '=scale,"all"'
COUNT_RECTANGLES = """{
  const prototype = CanvasRenderingContext2D.prototype, real = prototype.fillRect;
  let count = 0;
  prototype.fillRect = function(...place) { ++count; real.apply(this, place); };
  L.draw();
  prototype.fillRect = real;
  return count;
}"""


class Page(Tracing):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser(Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))))
        cls.addClassCleanup(cls.browser.close)

    def open(self, trace: object = STORED) -> None:
        self.execute(CLARO, "report", "--html", str(self.folder / "page.html"), str(trace))
        self.browser.open(self.folder / "page.html")

    def tearDown(self) -> None:
        self.assertEqual(self.browser.heard("Runtime.exceptionThrown"), [])
        requests = [each["request"]["url"] for each in self.browser.heard("Network.requestWillBeSent")]
        self.assertEqual(requests, [(self.folder / "page.html").as_uri()])

    def place_of(self, name: str) -> Any:
        return self.browser.value(f"""{{
          const event = T.best(each => T.nameOf(each) === {name!r}), box = L.canvas.getBoundingClientRect();
          return [box.x + L.painter.x(T.start[event] + T.duration[event] / 2),
                  box.y + L.painter.y(T.laneOf(event).row) + 7];
        }}""")

    def details(self) -> str:
        return str(self.browser.value("byId('details').textContent"))

    def test_a_click_shows_an_event_its_occupancy_and_its_call(self) -> None:
        self.open()
        x, y = self.place_of(KERNEL)
        self.assertEqual(self.browser.value(f"""[...L.canvas.getContext("2d").getImageData(
            {x} - L.canvas.getBoundingClientRect().x, {y} - L.canvas.getBoundingClientRect().y, 1, 1).data]"""),
                         [0x4f, 0xcf, 0xa5, 255])
        self.assertEqual(self.browser.value("L.painter.arrows.length"), 4)
        self.browser.click(x, y)
        self.assertRegex(self.details(), "Duration200 µs.*50%limited by work-group size.*Better local size64")
        self.assertEqual(self.browser.value("document.querySelectorAll('#details canvas').length"), 3)
        self.browser.value("document.querySelector('#details .link').click()")
        self.assertRegex(self.details(), r"^clEnqueueNDRangeKernel.*global_work_size\[1048576\]")

    def test_children_lead_to_their_parents(self) -> None:
        self.open()
        self.browser.click(*self.place_of("leaf"))
        self.assertIn("Parenttree", self.details())

    def test_the_wheel_zooms_around_the_pointer(self) -> None:
        self.open()
        x, y = self.place_of(KERNEL)
        whole = self.browser.value("L.view.to - L.view.from")
        self.browser.mouse("mouseWheel", x, y, deltaX=0, deltaY=-300)
        self.browser.value("0")
        self.assertLess(self.browser.value("L.view.to - L.view.from"), whole / 2)
        self.assertAlmostEqual(self.place_of(KERNEL)[0], x, delta=3)
        self.browser.press("0")
        self.assertAlmostEqual(self.browser.value("L.view.to - L.view.from"), whole)

    def test_search_and_hostile_names(self) -> None:
        self.open()
        self.browser.press("/")
        self.browser.ask("Input.insertText", text="<IMG src")
        self.browser.press("Enter")
        self.assertEqual(self.browser.value("byId('matches').textContent"), "1 match")
        self.assertIn("the program has no kernel '</script><img src=x", self.details())
        self.browser.value("document.querySelectorAll('#tabs button').forEach(tab => tab.click())")
        self.assertEqual(self.browser.value("[document.images.length, 'hacked' in window]"), [0, False])

    def test_tables_sort(self) -> None:
        self.open()
        names = "[...document.querySelectorAll('tbody td:first-child')].map(cell => cell.textContent)"
        self.assertEqual(self.browser.value(names), [KERNEL, "tree", "leaf"])
        for expected in [[KERNEL, "leaf", "tree"], ["tree", "leaf", KERNEL]]:
            self.browser.value("document.querySelector('th').click()")
            self.assertEqual(self.browser.value(names), expected)
        self.browser.value("document.querySelector('tbody tr').click()")
        self.assertRegex(self.details(), "^treeKernel")

    def test_a_frame_of_many_events_draws_only_as_many_as_there_are_pixels(self) -> None:
        self.trace(SUBJECT, "endure", "50")
        self.open(self.file)
        self.assertGreater(self.browser.value("T.count"), 100_000)
        self.assertLess(self.browser.value(COUNT_RECTANGLES), 10_000)
        self.assertEqual(self.browser.value("L.search('clFinish')"), 50)

    def test_a_trace_without_events(self) -> None:
        self.trace("true")
        self.open(self.file)
        self.assertEqual(self.browser.value("byId('command').textContent"), "true")


if __name__ == "__main__":
    unittest.main()
