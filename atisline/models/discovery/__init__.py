"""Learning from unlabelled sentences: core phrases, concepts, proposed acts and guessed labels."""
