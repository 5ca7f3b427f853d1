"""The encoder, on ONNX Runtime or torch, and its part-of-speech head."""
