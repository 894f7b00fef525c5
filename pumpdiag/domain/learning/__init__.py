"""The results of the wizard's steps. They can always be computed again."""
