"""The match model: fitting it and scoring pairs with it."""
