"""Clustering, PF-IFF, the review and the classifiers, which both methods share."""
