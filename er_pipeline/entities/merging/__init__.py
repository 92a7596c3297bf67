"""How golden values are chosen: the candidates, the rules, and the columns that stay together."""
