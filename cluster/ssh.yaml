# A cluster of your own hosts: see docs/cluster.md. Fill in the addresses, the login and the store.
provider:
  head_ip: FILL-IN-HEAD
  worker_ips: [FILL-IN-WORKERS]
  type: local

auth:
  ssh_user: FILL-IN-USER
  ssh_private_key: FILL-IN-KEY

# An s3:// URI, or a folder that every host has mounted at the same path.
head_start_ray_commands:
  - bash ~/noisesweep/cluster/node.sh head 'FILL-IN-STORE'

cluster_name: noisesweep

# Not the whole checkout, or the laptop's .venv and results would go to every node.
file_mounts:
  ~/noisesweep/noise: noise
  ~/noisesweep/trainables: trainables
  ~/noisesweep/sweep: sweep
  ~/noisesweep/cluster: cluster
  ~/noisesweep/README.md: README.md
  ~/noisesweep/pyproject.toml: pyproject.toml
  ~/noisesweep/constraints.txt: constraints.txt
rsync_exclude: ["**/__pycache__"]

setup_commands:
  - bash ~/noisesweep/cluster/node.sh install spelling,transformer,datasets
worker_start_ray_commands:
  - bash ~/noisesweep/cluster/node.sh worker
