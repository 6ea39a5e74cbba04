from .along import AlongDisplay as AlongDisplay
from .by_class import BiasDisplay as BiasDisplay, DiagonalDisplay as DiagonalDisplay
from .coverage import CoverageDisplay as CoverageDisplay
from .critical_difference import CriticalDifferenceDisplay as CriticalDifferenceDisplay
from .curves import (
    CalibrationDisplay as CalibrationDisplay,
    PrevalenceSweepDisplay as PrevalenceSweepDisplay,
    RocDisplay as RocDisplay,
)
from .differences import PairedDifferenceDisplay as PairedDifferenceDisplay
from .intervals import IntervalDisplay as IntervalDisplay
from .leads import LeadDisplay as LeadDisplay
from .matrices import (
    AgreementDisplay as AgreementDisplay,
    GlyphDisplay as GlyphDisplay,
    RankDeviationDisplay as RankDeviationDisplay,
    RankHeatmapDisplay as RankHeatmapDisplay,
    WinMatrixDisplay as WinMatrixDisplay,
)
from .pareto import ParetoDisplay as ParetoDisplay
from .parts import ScorePartsDisplay as ScorePartsDisplay
from .ranking import (
    PerformanceProfileDisplay as PerformanceProfileDisplay,
    RankingDisplay as RankingDisplay,
)
from .robustness import (
    BayesianDisplay as BayesianDisplay,
    ChoiceAgreementDisplay as ChoiceAgreementDisplay,
    SmaaDisplay as SmaaDisplay,
    SpecificationCurveDisplay as SpecificationCurveDisplay,
    VarianceSplitDisplay as VarianceSplitDisplay,
    WeightChangeDisplay as WeightChangeDisplay,
)
from .shift import (
    ErrorByShiftDisplay as ErrorByShiftDisplay,
    ShiftCurvesDisplay as ShiftCurvesDisplay,
)
from .sites import SiteForestDisplay as SiteForestDisplay
from .tree import BradleyTerryTreeDisplay as BradleyTerryTreeDisplay
from .validation import (
    DecisionCurveDisplay as DecisionCurveDisplay,
    SiteCalibrationDisplay as SiteCalibrationDisplay,
)
from .values import ValueDisplay as ValueDisplay
