from .dummy import (
    DummyLabelRanker as DummyLabelRanker,
    DummyPartialLabelRanker as DummyPartialLabelRanker,
)
from .explanation import (
    Explanation as Explanation,
    Predictability as Predictability,
    explain_rankings as explain_rankings,
)
from .features import Feature as Feature, Features as Features
from .forest import (
    RandomForestLabelRanker as RandomForestLabelRanker,
    RandomForestPartialLabelRanker as RandomForestPartialLabelRanker,
)
from .neighbors import (
    KNeighborsLabelRanker as KNeighborsLabelRanker,
    KNeighborsPartialLabelRanker as KNeighborsPartialLabelRanker,
)
from .recommendation import Recommendation as Recommendation, recommend as recommend
from .tree import (
    DecisionTreeLabelRanker as DecisionTreeLabelRanker,
    DecisionTreePartialLabelRanker as DecisionTreePartialLabelRanker,
)
from .worth_tree import (
    BradleyTerryTree as BradleyTerryTree,
    bradley_terry_tree as bradley_terry_tree,
)
