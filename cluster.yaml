# A cluster on AWS: see docs/cluster.md. The stack in cluster/aws-stack.yaml prints the four
# values to fill in. Every key that Ray would otherwise give a default is set here.
provider:
  region: FILL-IN-REGION
  type: aws
  cache_stopped_nodes: false  # a stopped node's disk goes on being billed

head_start_ray_commands:
  - bash ~/noisesweep/cluster/node.sh head s3://FILL-IN-BUCKET/store

available_node_types:
  head:
    node_config: &node
      ImageId: FILL-IN-IMAGE
      SecurityGroupIds: [FILL-IN-SECURITY-GROUP]
      InstanceType: m7i.large
      IamInstanceProfile: {Name: noisesweep-head}
      MetadataOptions: {HttpTokens: required}
      BlockDeviceMappings:
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 150, VolumeType: gp3, Encrypted: true}}
    resources: {CPU: 0}
  cpu:
    min_workers: 0
    max_workers: 16
    node_config: &worker
      <<: *node
      InstanceType: r7i.2xlarge  # 8 GB for each CPU, which an SVM on a million documents asks for
      IamInstanceProfile: {Name: noisesweep-worker}
      InstanceMarketOptions: {MarketType: spot}
    resources: {cpu-node: 1}  # work that needs no GPU asks for this
  gpu:
    min_workers: 0
    max_workers: 4
    node_config:
      <<: *worker
      InstanceType: g6.2xlarge
    resources: {}

cluster_name: noisesweep
head_node_type: head
max_workers: 20
idle_timeout_minutes: 5
auth: {ssh_user: ubuntu}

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
  - sudo apt-get -qq update && sudo apt-get -qq -o DPkg::Lock::Timeout=600 install python3-venv
  - bash ~/noisesweep/cluster/node.sh install spelling,transformer,datasets,aws
head_setup_commands: []
worker_start_ray_commands:
  - bash ~/noisesweep/cluster/node.sh worker
