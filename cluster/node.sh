#!/usr/bin/env bash
# What `ray up` runs on a node: `install EXTRAS`, and then `head STORE` or `worker`.
set -euo pipefail
project=~/noisesweep
venv=$project/.venv

install() {
  python3 -m venv "$venv"
  "$venv/bin/python" -m pip install -q -c "$project/constraints.txt" -e "$project[$1]"
  {
    echo "export PATH=$venv/bin:\$PATH"
    "$venv/bin/python" -c 'from sweep.privacy import exports; print(exports())'
  } >"$project/environment.sh"
  # Ray's launcher reads this file before each command.
  grep -qs "$project/environment.sh" ~/.bashrc || echo "source $project/environment.sh" >>~/.bashrc
}

start() {
  source "$project/environment.sh"
  ulimit -n "$(ulimit -Hn)"
  # The address by which the launcher knows this node. Ray would guess from the default route.
  read -r _ _ address _ <<<"$SSH_CONNECTION"
  export RAY_worker_niceness=0  # or other programs on the host would starve the workers
  ray stop
  # Documents go through the store, so Ray's object store need not take a third of the memory.
  ray start --node-ip-address "$address" --object-store-memory $((512 * 2 ** 20)) "$@"
}

head() {
  # Jobs inherit these.
  export NOISESWEEP_ADDRESS=auto NOISESWEEP_STORE=$1 NOISESWEEP_TRACKING_URI=http://127.0.0.1:5000
  start --head --port 6379 --num-cpus 0 --num-gpus 0 --dashboard-host 127.0.0.1 \
    --autoscaling-config ~/ray_bootstrap_config.yaml
  # As a job, the server has its log in the dashboard, and ends with the cluster.
  ray job submit --no-wait --submission-id mlflow -- \
    MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false mlflow server --host 127.0.0.1 --port 5000 --workers 1 \
    --app-name noisesweep --uvicorn-opts=--no-proxy-headers \
    --backend-store-uri "sqlite:///$project/mlflow.db" --artifacts-destination "$project/mlartifacts"
  timeout 300 bash -c 'until : 2>/dev/null >/dev/tcp/127.0.0.1/5000; do sleep 1; done'
}

worker() {
  start --address "$RAY_HEAD_IP:6379"
}

"$@"
