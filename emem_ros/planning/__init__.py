"""Tasks, and the choice between acting, looking and asking."""
