"""A model's grades for what an agent said."""
