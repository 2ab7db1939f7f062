"""`noisesweep ui` in a real browser, and whom its server answers."""

import os
import signal
import socket
import subprocess
import sys
import urllib.request

import pytest

from sweep.tracking.run import Conclusion, Curve
from sweep.tracking.server import is_own_user
from sweep.tracking.view import Summary
from tests.support import COMMAND
from tests.sweep.reading import mlflow_runs, scores

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
LINES = """() => document.querySelector('.js-plotly-plot').data.map(x => [x.name, [x.x, x.y]])"""
NOBODY = 65534


def test_ui_opens_on_curves_and_scores_and_stops_with_the_command(copied, browser):
    table = scores(copied / "out").query("noise == 'historical' and evaluation == 'clean'")
    means = table.groupby(["model", "level"])["accuracy"].mean()
    command = [*COMMAND, "ui", copied / "out", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ui:
        try:
            url = ui.stdout.readline().split()[3]
            server = url.partition("/#")[0]
            assert server.startswith("http://127.0.0.1:")
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.set_default_timeout(120_000)
            page.goto(url)
            page.wait_for_function("document.querySelector('.js-plotly-plot')?.data?.[2]?.y?.[1]")
            lines = dict(page.evaluate(LINES))
            assert set(lines) == set(table["model"])
            for model, (levels, accuracies) in lines.items():
                assert dict(zip(levels, accuracies, strict=True)) == pytest.approx({**means[model]})
            for shown in ("historical 0.5: clean accuracy", f"{means['fasttext', 0]:.3f}"):
                assert page.get_by_text(shown).first.bounding_box()["y"] < 768

            page.goto(url.replace("results-", "cells-").replace("CHART", "TABLE"))
            page.get_by_text("tickets · svm · historical 0 · seed 0").wait_for()
            assert {"model", "level", "clean/accuracy"} <= set(page.inner_text("body").split())

            _, study, cells = mlflow_runs(copied / "out")
            info, answer = study.info, study.data.tags["mlflow.note.content"].split(": ", 1)[1]
            page.goto(
                f"{server}/#/experiments/{info.experiment_id}/runs/{info.run_id}/artifacts/report.html"
            )
            page.frame_locator("iframe").get_by_text(answer[:40]).first.wait_for()
            assert {x.inputs.dataset_inputs[0].dataset.name for x in [study, *cells]} == {"tickets"}
            assert all(x.data.metrics["level"] == float(x.data.params["level"]) for x in cells)

            with pytest.raises(OSError, match="403"):
                DIRECT.open(f"{server}/ajax-api/3.0/mlflow/assistant/config")
            if os.getuid() == 0:
                with connected_as(NOBODY, ("127.0.0.1", int(server.rpartition(":")[2]))) as other:
                    other.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
                    assert other.recv(100).startswith(b"HTTP/1.1 403")
        finally:
            ui.send_signal(signal.SIGTERM)
    assert ui.returncode == 130
    with pytest.raises(OSError):
        DIRECT.open(server)


def connected_as(user, address):
    own = os.geteuid()
    os.seteuid(user)
    try:
        return socket.create_connection(address)
    finally:
        os.seteuid(own)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_connection_that_its_client_has_closed_is_nobodys():
    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket.create_connection(server.getsockname()) as client:
            ends = client.getsockname(), server.getsockname()
            assert is_own_user(*ends)
        assert not is_own_user(*ends)


def test_a_missing_level_keeps_its_place_and_users_names_stay_text():
    noise = "../a`b"
    curves = [Curve(noise, "s", "whole", {0: 0.9, 0.1: 0.8, 0.2: 0.7})]
    curves += [Curve(noise, "s", "gap", {0: 0.9, 0.2: 0.5})]
    conclusion = Conclusion((), sentences=["<b>[a](b) *c*"], curves=curves)
    summary = Summary("run", conclusion, "study", 0)
    steps = [(x.step, str(x.value)) for x in summary.runs[1].metrics if x.name == "a b: s"]
    assert steps == [(0, "0.9"), (1, "nan"), (2, "0.5")]
    assert summary.description("1").endswith(r": &lt;b&gt;\[a\](b) \*c\*")
