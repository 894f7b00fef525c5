"""The engineer's work. These classes are the project format: see `project.schema`."""
