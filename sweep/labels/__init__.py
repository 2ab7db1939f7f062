"""The labels of a user's file: signs of trouble, suspects, and the rows that a person checks."""
