"""Find a corpus's topics. Grouping like documents and naming the groups are separate steps."""
