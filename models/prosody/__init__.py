"""The prosody predictor's data, networks, training and evaluation."""
