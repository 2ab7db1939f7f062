"""What a study found on one dataset, as typed values. `report/sentences` words them."""
