#!/usr/bin/env bash
# One task of the job array: shard.sbatch GPUHOST DIR SHARDS GPUHOST-OPTIONS
#SBATCH --ntasks=1
set -euo pipefail
gpuhost=$1 dir=$2 shards=$3
shift 3

# Slurm names this task's GPU in CUDA_VISIBLE_DEVICES, which makes it device 0. With exec, the
# SIGTERM at the time limit reaches gpuhost, which then saves the cases that it has finished.
exec "$gpuhost" "$@" --host:shard "$SLURM_ARRAY_TASK_ID/$shards" \
  --host:json "$dir/shards/$SLURM_ARRAY_TASK_ID.json"
