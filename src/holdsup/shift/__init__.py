"""Estimating class prevalence under prior shift: quantifiers, protocols and error measures."""

from holdsup.shift.base import Quantifier
from holdsup.shift.checks import NotIdentifiableError
from holdsup.shift.counting import ACC, CC, PACC, PCC
from holdsup.shift.curves import ByClass, LeaderChange, ShiftCurves
from holdsup.shift.evaluation import apply_protocol
from holdsup.shift.histograms import DyS, HDy
from holdsup.shift.likelihood import EMQ, KDEy
from holdsup.shift.lineup import QUANTIFIERS
from holdsup.shift.measures import MEASURES, ae, kld, nae, nkld, nmd, nrae, rae, se
from holdsup.shift.protocols import APP, NPP, PPP, PROTOCOLS, UPP, EvenShift, class_counts
from holdsup.shift.study import ShiftOptions, ShiftStudy, study_estimators, study_probabilities

__all__ = [
    "ACC",
    "APP",
    "CC",
    "EMQ",
    "MEASURES",
    "NPP",
    "PACC",
    "PCC",
    "PPP",
    "PROTOCOLS",
    "QUANTIFIERS",
    "UPP",
    "ByClass",
    "DyS",
    "EvenShift",
    "HDy",
    "KDEy",
    "LeaderChange",
    "NotIdentifiableError",
    "Quantifier",
    "ShiftCurves",
    "ShiftOptions",
    "ShiftStudy",
    "ae",
    "apply_protocol",
    "class_counts",
    "kld",
    "nae",
    "nkld",
    "nmd",
    "nrae",
    "rae",
    "se",
    "study_estimators",
    "study_probabilities",
]
