"""Keep a Ray cluster until stdin closes. Prints its address and the second node's process id."""

import os
import sys
from pathlib import Path

from ray.cluster_utils import Cluster

cluster = Cluster()
for name, options in (("first", {"include_dashboard": False, "no_monitor": True}), ("second", {})):
    Path(name).mkdir()
    os.environ["TMPDIR"] = str(Path(name).absolute())  # where its jobs keep their files
    node = cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", **options)
print(cluster.address, node.all_processes["raylet"][0].process.pid, flush=True)
sys.stdin.read()
cluster.shutdown()
