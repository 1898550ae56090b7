#!/usr/bin/env bash
# Run a command beside a throw-away Slurm of one node, which is stopped afterwards:
#
#     sudo apt-get install slurm-wlm munge
#     sudo scripts/one-node-slurm.sh make repro TASK=tworoom_w ARGS='--cluster slurm'
#
# It uses its own configuration, key and ports, inside a network namespace that has only loopback.
# Its daemons and jobs are in a process namespace too, so they all end when this script does.
set -euo pipefail
[ $# -gt 0 ] || { echo "usage: $0 COMMAND..." >&2; exit 2; }
[ "$(id -u)" = 0 ] || { echo "$0: Slurm's daemons need root" >&2; exit 2; }
for tool in munged slurmctld slurmd unshare ip; do
    command -v $tool > /dev/null || { echo "$0: $tool is missing; install slurm-wlm, munge and iproute2" >&2; exit 2; }
done
if [ -z "${IN_SLURM_NAMESPACE:-}" ]; then
    IN_SLURM_NAMESPACE=1 exec unshare --net --pid --kill-child --mount-proc "$0" "$@"
fi
ip link set lo up
# glibc resolves no IPv4 address, not even loopback's own, until the host has a second one.
ip address add 127.0.0.2/8 dev lo

state=$(mktemp -d)
chmod 755 "$state"
export SLURM_CONF=$state/slurm.conf
trap 'rm -rf "$state"' EXIT

cat > "$SLURM_CONF" <<CONF
ClusterName=dwm
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=all Nodes=ALL Default=YES State=UP
CONF

# submitit asks sacct how its jobs are, and sacct needs an accounting database. squeue knows too.
mkdir "$state/bin"
cat > "$state/bin/sacct" <<'SACCT'
#!/bin/sh
echo 'JobID|State|NodeList'
squeue --states=all --noheader --format='%i|%T|%N'
SACCT
chmod +x "$state/bin/sacct"
export PATH=$state/bin:$PATH

(umask 077; head -c 128 /dev/urandom > "$state/munge.key")
munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
    --pid-file="$state/munged.pid" --seed-file="$state/munge.seed" 2> "$state/munged.log" &
for _ in $(seq 50); do [ -S "$state/munge.socket" ] || sleep 0.1; done
slurmctld -D 2> "$state/slurmctld.log" &
slurmd -D 2> "$state/slurmd.log" &

for _ in $(seq 30); do
    if [ "$(sinfo --noheader --format=%T 2> /dev/null)" = idle ]; then
        "$@"
        exit
    fi
    sleep 1
done
tail "$state"/*.log >&2
echo "$0: Slurm did not start" >&2
exit 1
