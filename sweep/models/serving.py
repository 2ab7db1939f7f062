"""The files beside a saved model's data, by which MLflow serves it and pip installs its code."""

import json
import platform
from importlib.metadata import version

import yaml

from sweep.models.wheel import own_wheel
from sweep.store.keys import key_of_bytes

SCORES = "scores"  # the parameter of `predict` that asks for scores as well as labels

_EXAMPLE = ["The parcel is a week late.", "Please send the invoice again."]  # never a user's text


def serving_files(needs_transformers: bool, is_pickled: bool) -> dict[str, bytes]:
    """Give the files by their paths in the model's folder."""
    name, code = own_wheel()
    # MLflow reuses an environment whose requirements read the same, so the path has a hash.
    wheel = f"wheels/{key_of_bytes(code)[:12]}/{name}"
    needs = [f"./{wheel}{'[transformer]' * needs_transformers}"]
    if is_pickled:  # another version may not read it
        needs.append(f"scikit-learn=={version('scikit-learn')}")
    python = platform.python_version()
    model = {
        "flavors": {
            "python_function": {
                "loader_module": "sweep.saved.model",
                "data": "data",
                "python_version": python,
                "env": {"virtualenv": "python_env.yaml", "conda": "conda.yaml"},
            }
        },
        # The inputs have no schema, since MLflow would refuse all but one of the forms we take.
        "signature": {
            "inputs": None,
            "outputs": None,
            "params": json.dumps(
                [{"name": SCORES, "type": "boolean", "default": False, "shape": None}]
            ),
        },
        "saved_input_example_info": {
            "artifact_path": "input_example.json",
            "serving_input_path": "serving_input_example.json",
            "type": "json_object",
        },
    }
    texts = {
        "requirements.txt": "".join(f"{each}\n" for each in needs),
        "python_env.yaml": yaml.safe_dump(
            {"python": python, "dependencies": ["-r requirements.txt"]}
        ),
        "conda.yaml": yaml.safe_dump({"dependencies": [f"python={python}", "pip", {"pip": needs}]}),
        "input_example.json": json.dumps(_EXAMPLE),
        "serving_input_example.json": json.dumps({"inputs": _EXAMPLE}),
        "MLmodel": yaml.safe_dump(model),
    }
    return {wheel: code} | {name: text.encode() for name, text in texts.items()}
