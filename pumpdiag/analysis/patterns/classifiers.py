"""Fitting the SVM, neural network or logistic regression, and keeping it as plain arrays."""

import warnings
from functools import cached_property

import numpy as np

from pumpdiag.analysis.patterns.inference import similarities
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.model import Detector, Kernel, Layer
from pumpdiag.domain.records.settings import ClassifierKind

MOST_WINDOWS = 4000
"""The SVM's kernel matrix grows with the square of this: 128 MB."""
_KERNEL_ROWS = 256
_HIDDEN_UNITS = 24
_ITERATIONS = 100


class Trainer:
    """Fits any number of detectors to one set of windows. SVMs share one kernel matrix."""

    def __init__(self, features: Floats, kind: ClassifierKind, seed: int) -> None:
        self._features, self._kind, self._seed = features, kind, seed

    def fit(self, shows_mode: Mask, weights: Floats | None = None) -> Detector:
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning

        if shows_mode.all() or not shows_mode.any():
            nothing = np.zeros(self._features.shape[1])
            return Detector(layers=(_layer(nothing, np.where(shows_mode[:1], 1, -1)),))
        fit = {
            "svm": self._svm,
            "neural_network": self._neural_network,
            "logistic_regression": self._logistic_regression,
        }[self._kind]
        with (
            warnings.catch_warnings(),
            config_context(assume_finite=True, skip_parameter_validation=True),
        ):
            # The cap on iterations is deliberate; the ROC curves show how good the fit is.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return fit(shows_mode, weights)

    def release(self) -> None:
        """Give back the kernel matrix's memory. A later fit works it out again."""
        vars(self).pop("_kernel_matrix", None)

    @cached_property
    def _kernel(self) -> Kernel:
        variance = float(self._features.var()) or 1.0
        return Kernel(support=self._features, gamma=1 / (self._features.shape[1] * variance))

    @cached_property
    def _kernel_matrix(self) -> Floats:
        matrix = np.empty((len(self._features),) * 2)
        for first in range(0, len(matrix), _KERNEL_ROWS):
            rows = slice(first, first + _KERNEL_ROWS)
            matrix[rows] = similarities(self._features[rows], self._kernel)
        return matrix

    def _svm(self, shows_mode: Mask, weights: Floats | None) -> Detector:
        from sklearn.svm import SVC

        svm = SVC(kernel="precomputed", random_state=self._seed)
        svm.fit(self._kernel_matrix, shows_mode, weights)
        return Detector(
            kernel=self._kernel.replace(support=self._features[svm.support_]),
            layers=(_layer(svm.dual_coef_[0], svm.intercept_),),
        )

    def _neural_network(self, shows_mode: Mask, weights: Floats | None) -> Detector:
        from sklearn.neural_network import MLPClassifier

        network = MLPClassifier(
            (_HIDDEN_UNITS,), solver="lbfgs", alpha=1, max_iter=_ITERATIONS, random_state=self._seed
        ).fit(self._features, shows_mode, weights)
        return Detector(layers=tuple(map(_layer, network.coefs_, network.intercepts_)))

    def _logistic_regression(self, shows_mode: Mask, weights: Floats | None) -> Detector:
        from sklearn.linear_model import LogisticRegression

        fitted = LogisticRegression(max_iter=_ITERATIONS).fit(self._features, shows_mode, weights)
        return Detector(layers=(_layer(fitted.coef_[0], fitted.intercept_),))


def _layer(weights: Floats, bias: Floats) -> Layer:
    return Layer(
        weights=weights.astype(np.float32).reshape(-1, len(bias)), bias=bias.astype(np.float32)
    )
