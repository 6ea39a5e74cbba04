Benavoli et al., 2017: >-
  Benavoli, A., Corani, G., Demšar, J. and Zaffalon, M. (2017). Time for a change: a tutorial
  for comparing multiple classifiers through Bayesian analysis. Journal of Machine Learning
  Research 18(77).
Demšar, 2006: >-
  Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. Journal of
  Machine Learning Research 7, 1-30.
Efron and Tibshirani, 1993: >-
  Efron, B. and Tibshirani, R. J. (1993). An Introduction to the Bootstrap. Chapman & Hall.
Friedman, 1937: >-
  Friedman, M. (1937). The use of ranks to avoid the assumption of normality implicit in the
  analysis of variance. Journal of the American Statistical Association 32, 675-701.
Holm, 1979: >-
  Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal
  of Statistics 6, 65-70.
Kendall, 1945: >-
  Kendall, M. G. (1945). The treatment of ties in ranking problems. Biometrika 33, 239-251.
Lahdelma and Salminen, 2001: >-
  Lahdelma, R. and Salminen, P. (2001). SMAA-2: stochastic multicriteria acceptability analysis
  for group decision making. Operations Research 49, 444-454.
Politis and Romano, 1992: >-
  Politis, D. N. and Romano, J. P. (1992). A circular block-resampling procedure for stationary
  data. In LePage, R. and Billard, L. (eds.), Exploring the Limits of Bootstrap, 263-270. Wiley.
Skillings and Mack, 1981: >-
  Skillings, J. H. and Mack, G. A. (1981). On the use of a Friedman-type statistic in balanced
  and unbalanced block designs. Technometrics 23, 171-177.
Strobl et al., 2011: >-
  Strobl, C., Wickelmaier, F. and Zeileis, A. (2011). Accounting for individual differences in
  Bradley-Terry models by means of recursive partitioning. Journal of Educational and Behavioral
  Statistics 36, 135-153.
Wilcoxon, 1945: >-
  Wilcoxon, F. (1945). Individual comparisons by ranking methods. Biometrics Bulletin 1, 80-83.
Hodges and Lehmann, 1963: >-
  Hodges, J. L. and Lehmann, E. L. (1963). Estimates of location based on rank tests. Annals of
  Mathematical Statistics 34(2), 598-611.
Hung and Fithian, 2019: >-
  Hung, K. and Fithian, W. (2019). Rank verification for exponential families. Annals of Statistics
  47(2), 758-782.
Nadeau and Bengio, 2003: >-
  Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine Learning 52,
  239-281.
Westfall and Young, 1993: >-
  Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing. Wiley.
Bradley and Terry, 1952: >-
  Bradley, R. A. and Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The method
  of paired comparisons. Biometrika 39, 324-345.
