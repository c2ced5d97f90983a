"""Evidence packs: their claims and digests, and their verification."""
