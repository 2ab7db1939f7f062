"""Models that are saved on request, each an MLflow model in a folder of its own."""
