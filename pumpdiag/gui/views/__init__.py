"""The pages of a project, other than the charts and the wizard."""
