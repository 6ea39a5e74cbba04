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
DeLong et al., 1988: >-
  DeLong, E. R., DeLong, D. M. and Clarke-Pearson, D. L. (1988). Comparing the areas under two or
  more correlated receiver operating characteristic curves: a nonparametric approach. Biometrics
  44, 837-845.
Donner and Zou, 2012: >-
  Donner, A. and Zou, G. Y. (2012). Closed-form confidence intervals for functions of the normal
  mean and standard deviation. Statistical Methods in Medical Research 21, 347-359.
Harrell et al., 1982: >-
  Harrell, F. E., Califf, R. M., Pryor, D. B., Lee, K. L. and Rosati, R. A. (1982). Evaluating the
  yield of medical tests. JAMA 247, 2543-2546.
Hartung and Knapp, 2001: >-
  Hartung, J. and Knapp, G. (2001). On tests of the overall treatment effect in meta-analysis with
  normally distributed responses. Statistics in Medicine 20, 1771-1782.
Higgins et al., 2009: >-
  Higgins, J. P. T., Thompson, S. G. and Spiegelhalter, D. J. (2009). A re-evaluation of
  random-effects meta-analysis. Journal of the Royal Statistical Society A 172, 137-159.
Kramer, 1956: >-
  Kramer, C. Y. (1956). Extension of multiple range tests to group means with unequal numbers of
  replications. Biometrics 12, 307-310.
Vickers and Elkin, 2006: >-
  Vickers, A. J. and Elkin, E. B. (2006). Decision curve analysis: a novel method for evaluating
  prediction models. Medical Decision Making 26, 565-574.
Bosse et al., 2023: >-
  Bosse, N. I., Abbott, S., Cori, A., van Leeuwen, E., Bracher, J. and Funk, S. (2023). Scoring
  epidemiological forecasts on transformed scales. PLOS Computational Biology 19, e1011393.
Bracher et al., 2021: >-
  Bracher, J., Ray, E. L., Gneiting, T. and Reich, N. G. (2021). Evaluating epidemic forecasts in an
  interval format. PLOS Computational Biology 17, e1008618.
Hyndman and Koehler, 2006: >-
  Hyndman, R. J. and Koehler, A. B. (2006). Another look at measures of forecast accuracy.
  International Journal of Forecasting 22, 679-688.
Lazarus et al., 2018: >-
  Lazarus, E., Lewis, D. J., Stock, J. H. and Watson, M. W. (2018). HAR inference: recommendations
  for practice. Journal of Business and Economic Statistics 36, 541-559.
Shaffer (1986): >-
  Shaffer, J. P. (1986). Modified sequentially rejective multiple test procedures. Journal of the
  American Statistical Association 81, 826-831.
