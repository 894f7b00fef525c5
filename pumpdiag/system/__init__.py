"""The computer's own services: files, threads and memory. It knows nothing of pumps."""
