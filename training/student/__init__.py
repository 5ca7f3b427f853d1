"""Distil the default encoder and its heads into the small encoder of the profile `turbo`."""
