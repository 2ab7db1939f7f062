"""What a study found on one dataset, as typed values. `sweep.report.study.sentences` words them."""
