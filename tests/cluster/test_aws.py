"""cluster.yaml and its stack, against moto on loopback."""

import re

import boto3
import pytest
import yaml
from moto.server import ThreadedMotoServer

from sweep.privacy import environment, private
from tests.cluster.files import CHECKOUT, filled_in
from trainables.model import Needs

with private():
    from ray.autoscaler._private.aws.node_provider import AWSNodeProvider
    from ray.autoscaler._private.util import prepare_config, validate_config

    from sweep.engine.resources import request, slots_for, startable

OFFICE = "203.0.113.7/32"


@pytest.fixture(scope="module")
def aws(tmp_path_factory):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    variables = {
        "AWS_ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()),
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_DEFAULT_REGION": "eu-west-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "HOME": str(tmp_path_factory.mktemp("home")),  # Ray saves a new SSH key there
    }
    with environment(variables):
        yield
    server.stop()


@pytest.fixture(scope="module")
def config(aws):
    """As `ray up` has it when it starts the head."""
    image = boto3.client("ec2").describe_images()["Images"][0]["ImageId"]
    boto3.client("ssm").put_parameter(Name="/image", Value=image, Type="String")
    template = (CHECKOUT / "cluster/aws-stack.yaml").read_text()
    stack = boto3.resource("cloudformation").create_stack(
        StackName="noisesweep",
        TemplateBody=re.sub("/aws/service/.*", "/image", template),  # moto lacks that image
        Capabilities=["CAPABILITY_NAMED_IAM"],
        Parameters=[{"ParameterKey": "SshFrom", "ParameterValue": OFFICE}],
    )
    made = {each["OutputKey"].lower(): each["OutputValue"] for each in stack.outputs}
    text = filled_in("cluster.yaml", security_group=made.pop("securitygroup"), **made)
    config = AWSNodeProvider.fillout_available_node_types_resources(
        prepare_config(yaml.safe_load(text))
    )
    validate_config(config)
    return AWSNodeProvider.bootstrap_config(config)


def test_no_command_is_one_of_rays_defaults(config):
    commands = [each for key in config if key.endswith("commands") for each in config[key]]
    assert commands
    assert [each for each in commands if "node.sh" not in each and "apt-get" not in each] == []
    assert all((CHECKOUT / source).exists() for source in config["file_mounts"].values())


def test_the_head_runs_no_trials_and_workers_scale_from_zero(config):
    head, cpu, gpu = (config["available_node_types"][name] for name in ("head", "cpu", "gpu"))
    assert head["resources"]["CPU"] == 0
    assert (cpu["min_workers"], gpu["min_workers"]) == (0, 0)
    assert ("GPU" in cpu["resources"], "cpu-node" in cpu["resources"]) == (False, True)
    assert ("GPU" in gpu["resources"], "cpu-node" in gpu["resources"]) == (True, False)


def test_the_engine_plans_for_all_workers_before_any_is_up(config):
    nodes = startable(config)
    needs = [Needs(1, memory_gb=1), Needs(1, memory_gb=6), Needs(1, memory_gb=4, gpu=0.25)]
    assert [slots_for(request(each, nodes, ""), nodes) for each in needs] == [16 * 8, 16 * 7, 4 * 4]


@pytest.mark.parametrize("name, role", [("head", "head"), ("cpu", "worker"), ("gpu", "worker")])
def test_a_node_has_our_role_is_open_to_one_address_and_ends_for_good(config, name, role):
    provider, ec2 = AWSNodeProvider(config["provider"], "noisesweep"), boto3.resource("ec2")
    [id] = provider.create_node(config["available_node_types"][name]["node_config"], {}, 1)
    node = ec2.Instance(id)
    assert node.iam_instance_profile["Arn"].endswith(f"/noisesweep-{role}")
    assert (node.instance_lifecycle == "spot") == (role == "worker")
    [group] = node.security_groups
    rules = ec2.SecurityGroup(group["GroupId"]).ip_permissions
    opened = [(rule["ToPort"], each["CidrIp"]) for rule in rules for each in rule["IpRanges"]]
    assert opened == [(22, OFFICE)]

    provider.terminate_node(id)
    assert ec2.Instance(id).state["Name"] == "terminated"
