"""A search for slow cases beside the headline workloads."""
