"""No option drops a repeated value in silence."""

import pytest
from typer.main import get_command

from sweep.cli.app import app
from tests.support import parsed, printed

SINGLE = [
    (name, option.opts[0])
    for name, command in get_command(app).commands.items()
    for option in command.params
    if option.param_type_name == "option" and not (option.multiple or option.is_flag)
]


def test_every_option_that_takes_one_value_refuses_two():
    commands = get_command(app).commands
    assert {("run", "--out"), ("audit", "--annotator")} <= {*SINGLE}
    for name, option in SINGLE:
        with pytest.raises(Exception, match=f"{option} takes one value, and was given 2 times"):
            commands[name].make_context(name, [option, "1", option, "2"])


def test_one_key_cannot_have_two_values():
    options = ["--label-map", "a=b", "--label-map", "a=c"]
    assert '--label-map gives "a" 2 values' in printed("audit", "a.csv", *options, status=2)
    _, found = parsed("noisesweep audit a.csv --label-map a=b --label-map c=b --json --json")
    assert list(found["label_map"]) == ["a=b", "c=b"]
