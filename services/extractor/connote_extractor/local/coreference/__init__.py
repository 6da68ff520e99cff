"""Who is meant by each noun and pronoun, and who has each part or garment."""
