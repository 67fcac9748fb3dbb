"""Reading the cells of the tables that operators bring, on any line."""
