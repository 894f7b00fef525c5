"""Builds and checks what is carried to an air-gapped computer. Runs on Linux."""
