"""What a fitted model is asked: conditions, predictions, probabilities and batches."""
