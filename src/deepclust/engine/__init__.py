"""How a fit runs: the plan, its steps, and the way of new rows through the fitted stages."""
