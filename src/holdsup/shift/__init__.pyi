from .base import Quantifier as Quantifier
from .checks import NotIdentifiableError as NotIdentifiableError
from .counting import ACC as ACC, CC as CC, PACC as PACC, PCC as PCC
from .curves import ByClass as ByClass, LeaderChange as LeaderChange, ShiftCurves as ShiftCurves
from .evaluation import apply_protocol as apply_protocol
from .histograms import DyS as DyS, HDy as HDy
from .likelihood import EMQ as EMQ, KDEy as KDEy
from .lineup import QUANTIFIERS as QUANTIFIERS
from .measures import (
    MEASURES as MEASURES,
    ae as ae,
    kld as kld,
    nae as nae,
    nkld as nkld,
    nmd as nmd,
    nrae as nrae,
    rae as rae,
    se as se,
)
from .protocols import (
    APP as APP,
    NPP as NPP,
    PPP as PPP,
    PROTOCOLS as PROTOCOLS,
    UPP as UPP,
    EvenShift as EvenShift,
    class_counts as class_counts,
)
from .trial import ShiftOptions as ShiftOptions
