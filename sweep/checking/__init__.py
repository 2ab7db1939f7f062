"""What `audit` and `repair` share: the random sample, answers, forms and the labelling page."""
