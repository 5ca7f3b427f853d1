"""Get examples for a watch from people, files and language models, and judge its topics by them."""
