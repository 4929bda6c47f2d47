"""What a methods paragraph says of each step, and the works that it cites."""

_TUNED = "Its settings were tuned by Bayesian optimisation on inner folds (Zhang and Zhou 2023)."
_SVM = "The classifier was a support vector machine (Cortes and Vapnik 1995)."
_FOREST = "The classifier was a random forest (Breiman 2001)."
_XGBOOST = "The classifier was a set of gradient-boosted trees (Chen and Guestrin 2016)."

STEPS = {
    "fcbf": "Features were binned (Fayyad and Irani 1993) and selected by the fast correlation-based filter "
    "(Yu and Liu 2003).",
    "anova": "Features were ranked by a moderated F statistic (Smyth 2004), with q-values for the false discovery rate "
    "(Benjamini and Hochberg 1995).",
    "lasso": "An elastic-net logistic regression was fitted (Friedman and others 2010), with its penalty chosen on "
    "inner folds unless the recipe sets it.",
    "stable": "Features were selected by integrated path stability selection (Melikechi and Miller 2024).",
    "spca": "Features were selected by sparse principal components (Zou and others 2006).",
    "gspca": "Features were selected by the first sparse principal component (Zou and others 2006) of each group of "
    "them (Zeng and others 2020).",
    "pcorr": "Of each pair of features with a high partial correlation, the weaker was dropped (Zhang and Zhou 2023).",
    "bp": "Features were dropped in turn where a neural network did better without them (Zhang and Zhou 2023).",
    "pca": "Features were projected on their principal components.",
    "kpca": "Features were projected on their kernel principal components (Schölkopf and others 1998).",
    "lda": "Features were projected on regularised linear discriminants (Fisher 1936).",
    "kda": "Features were projected on kernel discriminants (Fisher 1936; Zeng and others 2020).",
    "tsp": "The classifier was a vote of top-scoring pairs of features, each compared within one sample "
    "(Geman and others 2004; Tan and others 2005).",
    "scorecard": "The classifier was an additive scorecard, with a few bins for each feature and whole points.",
    "logistic": "The classifier was a logistic regression with a ridge penalty.",
    "nb": "The classifier was naive Bayes.",
    "knn": "The classifier was a vote of the nearest neighbours.",
    "c45": "The classifier was a C4.5 decision tree (Quinlan 1993).",
    "svm": _SVM,
    "rf": _FOREST,
    "xgboost": _XGBOOST,
    "bo-svm": f"{_SVM} {_TUNED}",
    "bo-rf": f"{_FOREST} {_TUNED}",
    "bo-xgboost": f"{_XGBOOST} {_TUNED}",
    "bagging": "The classifier was bagged naive Bayes (Breiman 1996).",
    "adaboost": "The classifier was boosted naive Bayes (Freund and Schapire 1997).",
    "stacking": "The classifier was a stack of a support vector machine, nearest neighbours, a decision tree and a "
    "random forest (Xiong and others 2021).",
    "auto": "The classifier was a blend of several recipes, weighted by their scores on inner folds.",
}

REFERENCES = {
    "Bell and McCaffrey 2002": "Bell, McCaffrey (2002). Bias reduction in standard errors for linear regression with "
    "multi-stage samples. Survey Methodology 28, 169.",
    "Benjamini and Hochberg 1995": "Benjamini, Hochberg (1995). Controlling the false discovery rate. Journal of the "
    "Royal Statistical Society B 57, 289.",
    "Breiman 1996": "Breiman (1996). Bagging predictors. Machine Learning 24, 123.",
    "Breiman 2001": "Breiman (2001). Random forests. Machine Learning 45, 5.",
    "Chen and Guestrin 2016": "Chen, Guestrin (2016). XGBoost: a scalable tree boosting system. KDD 2016, 785.",
    "Cortes and Vapnik 1995": "Cortes, Vapnik (1995). Support-vector networks. Machine Learning 20, 273.",
    "DeLong and others 1988": "DeLong, DeLong, Clarke-Pearson (1988). Comparing the areas under two or more correlated "
    "receiver operating characteristic curves. Biometrics 44, 837.",
    "Fayyad and Irani 1993": "Fayyad, Irani (1993). Multi-interval discretization of continuous-valued attributes for "
    "classification learning. IJCAI 1993, 1022.",
    "Fisher 1936": "Fisher (1936). The use of multiple measurements in taxonomic problems. Annals of Eugenics 7, 179.",
    "Freund and Schapire 1997": "Freund, Schapire (1997). A decision-theoretic generalization of on-line learning and "
    "an application to boosting. Journal of Computer and System Sciences 55, 119.",
    "Friedman and others 2010": "Friedman, Hastie, Tibshirani (2010). Regularization paths for generalized linear "
    "models via coordinate descent. Journal of Statistical Software 33, 1.",
    "Geman and others 2004": "Geman, d'Avignon, Naiman, Winslow (2004). Classifying gene expression profiles from "
    "pairwise mRNA comparisons. Statistical Applications in Genetics and Molecular Biology 3, 19.",
    "Harrell and others 1982": "Harrell, Califf, Pryor, Lee, Rosati (1982). Evaluating the yield of medical tests. "
    "JAMA 247, 2543.",
    "Holm 1979": "Holm (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics 6, 65.",
    "Kaplan and Meier 1958": "Kaplan, Meier (1958). Nonparametric estimation from incomplete observations. Journal of "
    "the American Statistical Association 53, 457.",
    "Mantel 1966": "Mantel (1966). Evaluation of survival data and two new rank order statistics arising in its "
    "consideration. Cancer Chemotherapy Reports 50, 163.",
    "Melikechi and Miller 2024": "Melikechi, Miller (2024). Integrated path stability selection. arXiv:2403.15877.",
    "Obuchowski 1997": "Obuchowski (1997). Nonparametric analysis of clustered ROC curve data. Biometrics 53, 567.",
    "Quinlan 1993": "Quinlan (1993). C4.5: programs for machine learning. Morgan Kaufmann.",
    "Schölkopf and others 1998": "Schölkopf, Smola, Müller (1998). Nonlinear component analysis as a kernel eigenvalue "
    "problem. Neural Computation 10, 1299.",
    "Smyth 2004": "Smyth (2004). Linear models and empirical Bayes methods for assessing differential expression in "
    "microarray experiments. Statistical Applications in Genetics and Molecular Biology 3, 3.",
    "Tan and others 2005": "Tan, Naiman, Xu, Winslow, Geman (2005). Simple decision rules for classifying human "
    "cancers from gene expression profiles. Bioinformatics 21, 3896.",
    "Xiong and others 2021": "Xiong, Ye, Wu (2021). Cancer classification with a cost-sensitive naive Bayes stacking "
    "ensemble. doi:10.1155/2021/5556992.",
    "Yu and Liu 2003": "Yu, Liu (2003). Feature selection for high-dimensional data: a fast correlation-based filter "
    "solution. ICML 2003, 856.",
    "Zeng and others 2020": "Zeng, Li and others (2020). A financial distress prediction model based on sparse "
    "algorithm and support vector machine. doi:10.1155/2020/5625271.",
    "Zhang and Zhou 2023": "Zhang, Zhou (2023). Forecasting credit risk of SMEs in supply chain finance using Bayesian "
    "optimization and XGBoost. doi:10.1155/2023/5609996.",
    "Zou and others 2006": "Zou, Hastie, Tibshirani (2006). Sparse principal component analysis. Journal of "
    "Computational and Graphical Statistics 15, 265.",
}
