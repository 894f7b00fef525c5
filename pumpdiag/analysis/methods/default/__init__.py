"""The default method: departures from healthy running, their patterns, and alarms from them."""

from pumpdiag.analysis.methods.default.diagnosis import judge as judge
from pumpdiag.analysis.methods.default.lessons import lend as lend
from pumpdiag.analysis.methods.default.model import DefaultPrepared, DefaultTraining
from pumpdiag.analysis.methods.default.patterns import documents as documents
from pumpdiag.analysis.methods.default.patterns import feature_space as feature_space
from pumpdiag.analysis.methods.default.preparation import look_back as look_back
from pumpdiag.analysis.methods.default.preparation import prepare as prepare
from pumpdiag.analysis.methods.default.preparation import summarise as summarise
from pumpdiag.analysis.methods.default.preparation import unsuited_tags as unsuited_tags
from pumpdiag.analysis.methods.default.training import train as train

VERSION = 11
USES_SISTERS = True
PREPARED, TRAINING = DefaultPrepared, DefaultTraining
