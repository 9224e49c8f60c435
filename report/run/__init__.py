"""The first stage: run the experiments that are out of date, into build/results."""
