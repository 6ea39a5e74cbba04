- id: accuracy
  description: Share of correct predictions
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [acc, accuracy_score, top1, top1_accuracy, top1_acc, acc@1, acc1, accuracy@1, percent_correct]
- id: balanced_accuracy
  description: Mean recall over the classes
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [bacc, balacc, balanced_acc, balanced_accuracy_score]
- id: top5_accuracy
  description: Share of cases whose class is among the top few
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [top5, top5_acc]
- id: error_rate
  description: Share of wrong predictions
  group: classification
  polarity: lower_is_better
  range: [0, 1]
  aliases: [zero_one_loss, misclassification_rate, classification_error, top1_err, top1_error, percent_incorrect]
- id: auc
  description: Area under the ROC curve
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [auroc, roc_auc, roc_auc_score, auc_roc, roc_auc_ovr, roc_auc_ovo, roc_auc_ovr_weighted, roc_auc_ovo_weighted, area_under_roc, weighted_avg_area_under_roc]
  baseline: 0.5
- id: average_precision
  description: Area under the precision-recall curve
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [ap, auprc, aupr, pr_auc, average_precision_score, area_under_prc]
- id: precision
  description: Share of predicted positives that are positive
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [ppv, precision_score, precision_macro, precision_micro, precision_weighted, precision_samples, macro_precision, ir_precision]
- id: recall
  description: Share of positives that are found
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [sensitivity, tpr, recall_score, recall_macro, recall_micro, recall_weighted, recall_samples, macro_recall, ir_recall, true_positive_rate]
- id: specificity
  description: Share of negatives that are found
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [tnr, true_negative_rate]
- id: npv
  description: Share of predicted negatives that are negative
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [negative_predictive_value]
- id: fpr
  description: Share of negatives called positive
  group: classification
  polarity: lower_is_better
  range: [0, 1]
  aliases: [false_positive_rate]
- id: fnr
  description: Share of positives called negative
  group: classification
  polarity: lower_is_better
  range: [0, 1]
  aliases: [false_negative_rate]
- id: f1
  description: Harmonic mean of precision and recall
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [f1_score, f_measure, f1_macro, macro_f1, f1_micro, micro_f1, f1_weighted, weighted_f1, f1_samples, weighted_avg_f_measure]
- id: mcc
  description: Matthews correlation
  group: classification
  polarity: higher_is_better
  range: [-1, 1]
  aliases: [matthews_corrcoef, matthews_correlation]
  baseline: 0
- id: kappa
  description: Cohen's agreement beyond chance
  group: classification
  polarity: higher_is_better
  range: [-1, 1]
  aliases: [cohen_kappa, cohen_kappa_score, kappa_statistic]
  baseline: 0
- id: jaccard
  description: Intersection over union
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [iou, miou, jaccard_score, jaccard_macro, jaccard_weighted, jaccard_micro, jaccard_samples]
- id: dice
  description: Dice overlap
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [dsc, dice_score]
- id: log_loss
  description: Mean negative log probability of the true class
  group: classification
  polarity: lower_is_better
  range: [0, null]
  aliases: [cross_entropy]
- id: brier
  description: Mean squared error of probabilities
  group: classification
  polarity: lower_is_better
  range: [0, 1]
  aliases: [brier_score, brier_score_loss]
- id: ece
  description: Gap between probability and frequency, over bins
  group: classification
  polarity: lower_is_better
  range: [0, 1]
  aliases: [calibration_error, expected_calibration_error]
- id: hamming_loss
  description: Share of wrong labels
  group: classification
  polarity: lower_is_better
  range: [0, 1]
- id: mae
  description: Mean absolute error
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [mean_absolute_error]
- id: mse
  description: Mean squared error
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [mean_squared_error]
- id: rmse
  description: Root mean squared error
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [root_mean_squared_error]
- id: medae
  description: Median absolute error
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [median_absolute_error]
- id: rmsle
  description: Root mean squared error of log(1 + y)
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [root_mean_squared_log_error]
- id: mape
  description: Mean absolute error relative to the truth
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [mean_absolute_percentage_error]
- id: wape
  description: Sum of absolute errors over the sum of absolute true values
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [wmape]
- id: max_error
  description: Largest absolute error
  group: regression
  polarity: lower_is_better
  range: [0, null]
- id: r2
  description: Share of variance explained
  group: regression
  polarity: higher_is_better
  range: [null, 1]
  aliases: [r2_score, r_squared, rsq]
  baseline: 0
- id: explained_variance
  description: R² that forgives a constant bias
  group: regression
  polarity: higher_is_better
  range: [null, 1]
  aliases: [explained_variance_score]
  baseline: 0
- id: pearson
  description: Linear correlation with the truth
  group: regression
  polarity: higher_is_better
  range: [-1, 1]
  aliases: [pearson_r, correlation_coefficient]
  baseline: 0
- id: spearman
  description: Rank correlation with the truth
  group: regression
  polarity: higher_is_better
  range: [-1, 1]
  aliases: [spearman_r, spearman_rho]
  baseline: 0
- id: bias
  description: Mean of prediction less truth
  group: regression
  polarity: target_value
  range: [null, null]
  aliases: [mean_error]
  target: 0
- id: calibration_slope
  description: Slope of outcome on prediction
  group: regression
  polarity: target_value
  range: [null, null]
  target: 1
- id: calibration_intercept
  description: Shift of the log odds that would make probabilities right on average
  group: classification
  polarity: target_value
  range: [null, null]
  aliases: [calibration_in_the_large, citl]
  target: 0
- id: oe_ratio
  description: Events that were observed, over those that were expected
  group: classification
  polarity: target_value
  range: [0, null]
  aliases: [oe, observed_expected_ratio]
  target: 1
- id: net_benefit
  description: True calls less weighted false calls, per case
  group: classification
  polarity: higher_is_better
  range: [null, 1]
- id: ari
  description: Rand index adjusted for chance
  group: clustering
  polarity: higher_is_better
  range: [-1, 1]
  aliases: [adjusted_rand_index, adjusted_rand_score]
  baseline: 0
- id: nmi
  description: Normalized mutual information
  group: clustering
  polarity: higher_is_better
  range: [0, 1]
  aliases: [normalized_mutual_info_score, normalized_mutual_information]
- id: ami
  description: Mutual information adjusted for chance
  group: clustering
  polarity: higher_is_better
  range: [-1, 1]
  aliases: [adjusted_mutual_info_score]
  baseline: 0
- id: v_measure
  description: Harmonic mean of homogeneity and completeness
  group: clustering
  polarity: higher_is_better
  range: [0, 1]
  aliases: [v_measure_score]
- id: silhouette
  description: Mean silhouette width
  group: clustering
  polarity: higher_is_better
  range: [-1, 1]
  aliases: [silhouette_score, asw]
- id: davies_bouldin
  description: Spread within clusters over distance between them
  group: clustering
  polarity: lower_is_better
  range: [0, null]
  aliases: [davies_bouldin_score]
- id: calinski_harabasz
  description: Variance between clusters over variance within
  group: clustering
  polarity: higher_is_better
  range: [0, null]
  aliases: [calinski_harabasz_score]
- id: wis
  description: Weighted interval score
  group: forecasting
  polarity: lower_is_better
  range: [0, null]
  aliases: [weighted_interval_score]
- id: crps
  description: Continuous ranked probability score
  group: forecasting
  polarity: lower_is_better
  range: [0, null]
- id: pinball
  description: Mean quantile loss
  group: forecasting
  polarity: lower_is_better
  range: [0, null]
  aliases: [pinball_loss, quantile_loss, mean_pinball_loss]
- id: interval_score
  description: Interval width plus a penalty for misses
  group: forecasting
  polarity: lower_is_better
  range: [0, null]
  aliases: [winkler]
- id: mase
  description: Absolute error over that of a naive forecast
  group: forecasting
  polarity: lower_is_better
  range: [0, null]
  baseline: 1
- id: rmsse
  description: Root mean squared error over that of a naive forecast
  group: forecasting
  polarity: lower_is_better
  range: [0, null]
- id: smape
  description: Symmetric absolute percentage error
  group: forecasting
  polarity: lower_is_better
  range: [0, 2]
- id: coverage_50
  description: Share of outcomes inside the 50% interval
  group: forecasting
  polarity: target_value
  range: [0, 1]
  aliases: [interval_coverage_50]
  target: 0.5
- id: coverage_90
  description: Share of outcomes inside the 90% interval
  group: forecasting
  polarity: target_value
  range: [0, 1]
  aliases: [interval_coverage_90]
  target: 0.9
- id: coverage_95
  description: Share of outcomes inside the 95% interval
  group: forecasting
  polarity: target_value
  range: [0, 1]
  aliases: [interval_coverage_95]
  target: 0.95
- id: ae
  description: Absolute error of prevalence, mean over classes
  group: quantification
  polarity: lower_is_better
  range: [0, null]
  aliases: [absolute_error]
- id: se
  description: Squared error of prevalence, mean over classes
  group: quantification
  polarity: lower_is_better
  range: [0, null]
  aliases: [squared_error]
- id: rae
  description: Absolute error relative to the true prevalence
  group: quantification
  polarity: lower_is_better
  range: [0, null]
  aliases: [mrae, relative_absolute_error]
- id: nae
  description: Absolute error over its largest possible value
  group: quantification
  polarity: lower_is_better
  range: [0, 1]
  aliases: [mnae]
- id: nrae
  description: Relative error over its largest possible value
  group: quantification
  polarity: lower_is_better
  range: [0, 1]
  aliases: [mnrae]
- id: kld
  description: Kullback-Leibler divergence from the true prevalence
  group: quantification
  polarity: lower_is_better
  range: [0, null]
  aliases: [mkld, kl_divergence]
- id: nkld
  description: Kullback-Leibler divergence mapped to 0 to 1
  group: quantification
  polarity: lower_is_better
  range: [0, 1]
  aliases: [mnkld]
- id: nmd
  description: Normalized match distance, for ordered classes
  group: quantification
  polarity: lower_is_better
  range: [0, 1]
- id: ndcg
  description: Normalized discounted cumulative gain
  group: retrieval
  polarity: higher_is_better
  range: [0, 1]
  aliases: [ndcg_score, ndcg@k]
- id: mrr
  description: Mean reciprocal rank of the first hit
  group: retrieval
  polarity: higher_is_better
  range: [0, 1]
  aliases: [mean_reciprocal_rank, mrr@k, recip_rank]
- id: map
  description: Mean average precision
  group: retrieval
  polarity: higher_is_better
  range: [0, 1]
  aliases: [mean_average_precision, map@k, ap@k]
- id: hit_rate
  description: Share of queries with a hit near the top
  group: retrieval
  polarity: higher_is_better
  range: [0, 1]
  aliases: [hits@k, hit@k, hit_rate@k, success@k]
- id: kendall_tau
  description: Agreement of a predicted ranking
  group: retrieval
  polarity: higher_is_better
  range: [-1, 1]
  aliases: [kendall_tau_score, tau_x]
  baseline: 0
- id: exact_match
  aliases: [em]
  description: Share of answers that match exactly
  group: language
  polarity: higher_is_better
  range: [0, 1]
- id: bleu
  description: N-gram precision against references
  group: language
  polarity: higher_is_better
  range: [0, 1]
- id: chrf
  description: F-score of character n-grams
  group: language
  polarity: higher_is_better
  range: [0, 1]
  aliases: [chrf++]
- id: ter
  description: Edits that a translation needs, for each word of the reference
  group: language
  polarity: lower_is_better
  range: [0, null]
- id: rouge
  description: N-gram recall against references
  group: language
  polarity: higher_is_better
  range: [0, 1]
  aliases: [rouge1, rouge2, rouge_l]
- id: wer
  description: Word edits per reference word
  group: language
  polarity: lower_is_better
  range: [0, null]
  aliases: [word_error_rate]
- id: perplexity
  description: Exponential of the mean log loss per token
  group: language
  polarity: lower_is_better
  range: [1, null]
  aliases: [ppl]
  normalization: log_min_max
- id: runtime
  description: Time taken
  group: cost
  polarity: lower_is_better
  range: [0, null]
  aliases: [time, duration, duration_sec, elapsed, seconds, wall_time, time_s, runtime_s, real_time, cpu_time, total_time]
  normalization: log_min_max
- id: fit_time
  description: Time to fit
  group: cost
  polarity: lower_is_better
  range: [0, null]
  aliases: [epoch_time, train_time, training_time, fit_seconds, time_train, elapsed_time_training, usercpu_time_training]
  normalization: log_min_max
- id: predict_time
  description: Time to predict
  group: cost
  polarity: lower_is_better
  range: [0, null]
  aliases: [score_time, inference_time, latency, latency_ms, infer_time, time_infer, elapsed_time_testing, usercpu_time_testing]
  normalization: log_min_max
- id: memory
  description: Peak memory
  group: cost
  polarity: lower_is_better
  range: [0, null]
  aliases: [peak_memory, peak_memory_mb, memory_mb, max_rss, mem, vram, gpu_memory]
  normalization: log_min_max
- id: model_size
  description: Size of the fitted model
  group: cost
  polarity: lower_is_better
  range: [0, null]
  aliases: [n_parameters, n_params, params, parameters, param_count, num_params, num_parameters]
  normalization: log_min_max
- id: throughput
  description: Cases handled per unit of time
  aliases: [rtfx, fps, samples_per_second, steps_per_second, tokens_per_second, items_per_second]
  group: cost
  polarity: higher_is_better
  range: [0, null]
  normalization: log_min_max
- id: top_k_accuracy
  description: Share of cases whose class is among the top k
  group: classification
  polarity: higher_is_better
  range: [0, 1]
  aliases: [top_k_accuracy_score, accuracy@k, acc@k, top@k]
- id: top_k_error
  description: Share of cases whose class is not among the top k
  group: classification
  polarity: lower_is_better
  range: [0, 1]
  aliases: [err@k, error@k]
- id: loss
  description: A loss, of whatever kind the input has
  group: other
  polarity: lower_is_better
  range: [null, null]
- id: metric_error
  description: Distance of a dataset's own metric from its best value
  group: other
  polarity: lower_is_better
  range: [0, null]
- id: nll
  description: Negative log-likelihood
  group: classification
  polarity: lower_is_better
  range: [null, null]
  aliases: [negative_log_likelihood]
- id: positive_likelihood_ratio
  description: Sensitivity over the false positive rate
  group: classification
  polarity: higher_is_better
  range: [0, null]
- id: negative_likelihood_ratio
  description: False negative rate over specificity
  group: classification
  polarity: lower_is_better
  range: [0, null]
- id: d2
  description: Share of a loss that is explained
  group: regression
  polarity: higher_is_better
  range: [null, 1]
  aliases: [d2_absolute_error_score, d2_brier_score, d2_log_loss_score, d2_pinball_score, d2_tweedie_score]
- id: msle
  description: Mean squared error of log(1 + y)
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [mean_squared_log_error]
- id: poisson_deviance
  description: Mean Poisson deviance
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [mean_poisson_deviance]
- id: gamma_deviance
  description: Mean gamma deviance
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [mean_gamma_deviance]
- id: rrse
  description: Root squared error over that of the mean
  group: regression
  polarity: lower_is_better
  range: [0, null]
  aliases: [root_relative_squared_error]
- id: c_index
  description: Share of pairs whose events come in the predicted order
  group: regression
  polarity: higher_is_better
  range: [0, 1]
  aliases: [concordance_index, c_statistic, harrell_c]
  baseline: 0.5
- id: homogeneity
  description: How far each cluster holds one class
  group: clustering
  polarity: higher_is_better
  range: [0, 1]
  aliases: [homogeneity_score]
- id: completeness
  description: How far each class is in one cluster
  group: clustering
  polarity: higher_is_better
  range: [0, 1]
  aliases: [completeness_score]
- id: fowlkes_mallows
  description: Geometric mean of pairwise precision and recall
  group: clustering
  polarity: higher_is_better
  range: [0, 1]
  aliases: [fowlkes_mallows_score]
- id: rand_index
  description: Share of pairs on which two clusterings agree
  group: clustering
  polarity: higher_is_better
  range: [0, 1]
  aliases: [rand_score]
- id: mutual_information
  description: Information that clusters give about classes
  group: clustering
  polarity: higher_is_better
  range: [0, null]
  aliases: [mutual_info_score]
- id: recall@k
  description: Share of relevant items that are among the top k
  group: retrieval
  polarity: higher_is_better
  range: [0, 1]
  aliases: [r@k]
- id: precision@k
  description: Share of the top k that is relevant
  group: retrieval
  polarity: higher_is_better
  range: [0, 1]
  aliases: [p@k, rprec]
- id: pass@k
  description: Share of problems solved within k attempts
  group: language
  polarity: higher_is_better
  range: [0, 1]
  aliases: [pass_rate]
- id: acc_norm
  description: Accuracy with choices scored per unit of length
  group: language
  polarity: higher_is_better
  range: [0, 1]
- id: resolved
  description: Share of tasks resolved
  group: language
  polarity: higher_is_better
  range: [0, 1]
  aliases: [resolve_rate, resolved_rate, success_rate]
- id: win_rate
  description: Share of comparisons won
  group: language
  polarity: higher_is_better
  range: [0, 1]
  aliases: [lc_win_rate]
- id: cer
  description: Character edits per reference character
  group: language
  polarity: lower_is_better
  range: [0, null]
  aliases: [character_error_rate]
- id: fid
  description: Distance between real and generated images, by Inception features
  group: vision
  polarity: lower_is_better
  range: [0, null]
- id: psnr
  description: Peak signal-to-noise ratio
  group: vision
  polarity: higher_is_better
  range: [null, null]
- id: ssim
  description: Structural similarity
  group: vision
  polarity: higher_is_better
  range: [-1, 1]
- id: lpips
  description: Perceptual distance
  group: vision
  polarity: lower_is_better
  range: [0, null]
- id: flops
  description: Arithmetic for one case
  group: cost
  polarity: lower_is_better
  range: [0, null]
  aliases: [gflops, macs, gmacs]
  normalization: log_min_max
- id: price
  description: Money spent
  group: cost
  polarity: lower_is_better
  range: [0, null]
  aliases: [cost, total_cost, cost_usd]
  normalization: log_min_max
- id: total_tokens
  description: Tokens read and written
  group: cost
  polarity: lower_is_better
  range: [0, null]
  aliases: [input_tokens, output_tokens, prompt_tokens, completion_tokens, tokens_used]
  normalization: log_min_max
- id: reward
  description: Sum of the rewards in an episode
  group: other
  polarity: higher_is_better
  aliases: [ret, episode_reward, episode_return, episodic_return]
