"""The PF-IFF paper as published."""

from pumpdiag.analysis.methods.published.diagnosis import judge as judge
from pumpdiag.analysis.methods.published.model import PublishedPrepared, PublishedTraining
from pumpdiag.analysis.methods.published.patterns import documents as documents
from pumpdiag.analysis.methods.published.patterns import feature_space as feature_space
from pumpdiag.analysis.methods.published.preparation import lend as lend
from pumpdiag.analysis.methods.published.preparation import look_back as look_back
from pumpdiag.analysis.methods.published.preparation import prepare as prepare
from pumpdiag.analysis.methods.published.preparation import summarise as summarise
from pumpdiag.analysis.methods.published.preparation import unsuited_tags as unsuited_tags
from pumpdiag.analysis.methods.published.training import train as train

VERSION = 1
USES_SISTERS = False
PREPARED, TRAINING = PublishedPrepared, PublishedTraining
