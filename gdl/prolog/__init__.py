"""GDL on SWI-Prolog: an interpreter and a grounder, each in a child process."""
