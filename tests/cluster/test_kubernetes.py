"""What can be known of the RayJob and its image without Kubernetes."""

import gzip
import re
from importlib.metadata import version

import jsonschema
import yaml

from sweep.privacy import exports
from tests.cluster.files import CHECKOUT, filled_in
from tests.support import parsed

JOB = yaml.safe_load(filled_in("cluster/rayjob.yaml", image="noisesweep", claim="data"))


def closed(schema):
    """Kubernetes refuses a key that the schema lacks, which JSON Schema would allow."""
    if not isinstance(schema, dict):
        return schema
    closing = {"additionalProperties": False} if "properties" in schema else {}
    return closing | {key: closed(value) for key, value in schema.items()}


def test_the_manifest_fits_kuberays_schema(real_data):
    text = gzip.decompress(real_data("../specs/ray.io_rayjobs.yaml.gz").read_bytes())
    versions = yaml.load(text, yaml.CSafeLoader)["spec"]["versions"]
    [schema] = [each["schema"]["openAPIV3Schema"] for each in versions if each["name"] == "v1"]
    validator = jsonschema.Draft4Validator(closed(schema))
    validator.validate(JOB)
    assert not validator.is_valid(JOB | {"spec": JOB["spec"] | {"entryPoint": ""}})


def test_the_manifest_and_the_image_are_in_step_with_the_code():
    assert parsed(JOB["spec"]["entrypoint"])[0] == "run"
    assert JOB["spec"]["rayClusterSpec"]["rayVersion"] == version("ray")
    dockerfile = (CHECKOUT / "cluster/Dockerfile").read_text()
    copied = " ".join(re.findall(r"COPY (.+) \S+", dockerfile)).split()
    assert all((CHECKOUT / name).exists() for name in copied)
    assert {*re.findall(r"[A-Z_]+=\w+", dockerfile)} < {*exports().split()}
