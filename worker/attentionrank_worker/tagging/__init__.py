"""The settings of a watch, and the bridge from them to the extractor."""
