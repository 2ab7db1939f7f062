from sweep.privacy import private

with private():
    from ray.autoscaler.v2.schema import ClusterStatus, LaunchRequest

    from sweep.engine.waiting import awaited


def test_a_launch_that_a_quota_refuses_is_explained_once():
    why = "MaxSpotInstanceCountExceeded:\nMax spot instance count exceeded."
    failed = LaunchRequest("g6.2xlarge", "gpu", 1, LaunchRequest.Status.FAILED, 0, 1, why)
    pending = LaunchRequest("r7i.2xlarge", "cpu", 2, LaunchRequest.Status.PENDING, 0)
    refusal, start = awaited(
        ClusterStatus(failed_launches=[failed] * 2, pending_launches=[pending])
    )
    assert refusal.startswith(
        "The autoscaler cannot start a gpu node: MaxSpotInstanceCountExceeded"
    )
    assert "quota is too low" in refusal
    assert start == "The autoscaler is starting 2 nodes."
    assert awaited(ClusterStatus()) == []
