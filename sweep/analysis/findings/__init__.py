"""What a study found on one dataset, as typed values. `sweep.report.sentences` words them."""
