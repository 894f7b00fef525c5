"""The wizard's steps and the diagnosis, whatever the method."""
