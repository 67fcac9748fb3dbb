"""Work outside calls that spans the parts: check-ups, discovery, evaluation and simulation."""
