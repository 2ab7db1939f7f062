from sweep.privacy import private

with private():
    from ray.autoscaler.v2.schema import ClusterStatus, LaunchRequest, Stats

    from sweep.engine.waiting import awaited

NOW = 1_000_000
# The status and the log are as Ray's autoscaler writes them when EC2 refuses a launch.
LOG = (
    "INFO node_provider.py:478 -- Failed to launch 1 nodes of type gpu: Node Launch Exception "
    "(MaxSpotInstanceCountExceeded): Max spot instance count exceeded\n"
)


def failed(seconds_ago):
    state = LaunchRequest.Status.FAILED
    return LaunchRequest("g6.2xlarge", "gpu", 1, state, 0, NOW - seconds_ago, "")


def pending(kind, count):
    return LaunchRequest("2xlarge", kind, count, LaunchRequest.Status.PENDING, NOW)


def status(**launches):
    return ClusterStatus(**launches, stats=Stats(request_ts_s=NOW))


def test_a_launch_that_a_quota_refuses_is_explained_once_and_its_next_try_is_no_start():
    refusal, start = awaited(
        status(
            failed_launches=[failed(10), failed(5)],
            pending_launches=[pending("gpu", 1), pending("cpu", 2)],
        ),
        LOG,
    )
    assert refusal.startswith("The autoscaler cannot start a gpu node")
    assert "Max spot instance count exceeded. Your AWS account's quota is too low" in refusal
    assert start == "The autoscaler is starting 2 nodes."


def test_without_the_log_a_refusal_says_where_to_look():
    [refusal] = awaited(status(failed_launches=[failed(5)]), "")
    assert "ray monitor" in refusal and "quota" not in refusal


def test_a_launch_that_failed_an_hour_ago_is_not_mentioned():
    assert awaited(status(failed_launches=[failed(3600)]), LOG) == []
