"""Get examples from an owner: which documents to ask about, and how good the topics then are."""
