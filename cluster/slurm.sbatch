#!/usr/bin/env bash
# One noisesweep command on all nodes of a Slurm job: see docs/cluster.md. With noisesweep's
# environment active, and in a folder that all nodes share:
#
#   sbatch --nodes 4 cluster/slurm.sbatch run study.yaml
#
# Options that you give to sbatch replace those below. For GPUs, add --gres=gpu:1.
#SBATCH --job-name=noisesweep
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=4:00:00
# The run stops in good order a minute before the time limit, and outlives the loss of a worker.
#SBATCH --signal=B:USR1@60
#SBATCH --no-kill
exec python -P -m sweep.engine.slurm "$@"
