"""The cluster's benchmarks: all, or those named. They start it as the system tests do."""

import sys

import failover
import fanout
import load

BENCHMARKS = {"failover": failover.run, "fanout": fanout.run, "load": load.run}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\ncluster {name}")
        BENCHMARKS[name]()
