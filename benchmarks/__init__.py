"""Speed, faithfulness and calibration, measured beside the peers: `python -m benchmarks`."""
