"""Why something holds in a state, or why not, in terms of the rules as their author wrote them."""
