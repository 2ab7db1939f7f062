"""Saved models name `sweep.saved.model` as their MLflow loader, so that module must stay here."""
