"""The store on S3, against moto on loopback."""

import boto3
import numpy as np
import pyarrow as pa
import pytest
from moto.server import ThreadedMotoServer

from sweep.data.vectors import stored
from sweep.privacy import environment
from sweep.store.store import Store
from trainables.vectors import WordVectors


@pytest.fixture(scope="module")
def s3():
    """Gives a store, and the list to which each request's method and path are added."""
    server, requests = ThreadedMotoServer("127.0.0.1", 0, verbose=False), []
    server.start()
    serve = server._server.app

    def recording(request, respond):
        requests.append((request["REQUEST_METHOD"], request["PATH_INFO"]))
        return serve(request, respond)

    server._server.app = recording
    variables = {
        "AWS_ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()),
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with environment(variables):
        boto3.client("s3").create_bucket(Bucket="results")
        yield Store("s3://results/store?region=us-east-1"), requests
    server.stop()


def test_a_small_write_is_one_request(s3):
    store, requests = s3
    requests.clear()
    store.scores.table("key").write_table(table := pa.table({"id": [1, 2]}))
    assert requests == [("PUT", "/results/store/scores/key.parquet")]
    assert store.scores.table("key").read_table() == table


def test_a_write_that_is_broken_off_leaves_no_file(s3):
    file = s3[0].root / "half"
    with pytest.raises(KeyboardInterrupt), file.writing() as stream:
        stream.write(b"the first half")
        raise KeyboardInterrupt
    assert not file.exists()


def test_a_node_fetches_word_vectors_once_for_all_its_workers(s3):
    store, requests = s3
    matrix = np.arange(6, dtype=np.float32).reshape(2, 3)
    stored.save(store, "key", WordVectors(pa.array(["a", "b"], pa.large_string()), matrix))
    requests.clear()
    for _ in range(3):
        assert (stored.load(store, "key").matrix == matrix).all()
    assert requests.count(("GET", "/results/store/vectors/key.float32")) == 1
