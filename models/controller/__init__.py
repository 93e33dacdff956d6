"""Training for the controller: the network that turns spectra into tracks."""
