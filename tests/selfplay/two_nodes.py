"""A Ray cluster on loopback, in a process of its own. It reads `join` or `kill`, and answers when it is done."""

import os
import sys

from ray._common.usage.usage_lib import usage_stats_enabled
from ray._private.node import Node
from ray._private.services import get_node_ip_address
from ray.cluster_utils import Cluster

SMALL = {"num_cpus": 1, "object_store_memory": 80_000_000, "resources": {"TPU": 0}, "node_ip_address": "127.0.0.1"}
# Quick to miss a node, and with workers that other tests do not starve.
SYSTEM = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500, "worker_niceness": 0}


def main():
    assert get_node_ip_address() == "127.0.0.1"
    assert not usage_stats_enabled()
    # Even with usage reporting off, the dashboard's process asks the clouds' metadata addresses where it is running.
    Node.start_api_server = lambda *arguments, **options: None
    os.environ["SWI_HOME_DIR"] = os.environ["LIBSWIPL_PATH"] = "/nonexistent"  # the nodes have no Prolog
    cluster = Cluster(enable_token_auth=True)
    try:
        cluster.add_node(**SMALL, no_monitor=True, include_log_monitor=False, _system_config=SYSTEM)
        print(cluster.address, flush=True)
        for command in sys.stdin:
            if command == "join\n":
                cluster.add_node(**SMALL)
            else:
                cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
            print("done", flush=True)
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    main()
